#include "runtime/calls/pieces.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PIECE_BYTES = 1 << 20 };

static void add_bytes(wt_pieces *list, const char *text, size_t length) {
    list->at[list->count++] = (struct wt_piece){text, length};
    list->bytes += length + sizeof "1048576";
}

void wt_add_piece(wt_pieces *list, const char *text) {
    add_bytes(list, text, strlen(text));
}

wt_status wt_take_piece(wt_pieces *list, const char *name, const char *text) {
    const size_t length = text ? strnlen(text, MAX_PIECE_BYTES + 1) : 0;
    if (text && !length)
        return wt_refuse("%s is empty", name);
    if (length > MAX_PIECE_BYTES)
        return wt_refuse("%s is longer than the limit of 1 MiB", name);
    add_bytes(list, text ?: "", length);
    return WT_OK;
}

static void write_pieces(const wt_pieces *list, char *text) {
    for (const struct wt_piece *each = list->at; each < list->at + list->count; each++) {
        size_t digits = 1;
        for (size_t rest = each->length; rest >= 10; rest /= 10)
            digits++;
        for (size_t k = digits, rest = each->length; k--; rest /= 10)
            text[k] = (char)('0' + rest % 10);
        text[digits] = ':';
        text = mempcpy(text + digits + 1, each->text, each->length);
    }
    *text = '\0';
}

wt_status wt_run_with_pieces(wt_handle *handle, wt_call *call, const wt_pieces *list) {
    char room[8192];
    char *text = WT_RARELY(list->bytes > sizeof room) ? malloc(list->bytes) : room;
    if (!text)
        return wt_out_of_memory();
    write_pieces(list, text);
    call->signature.code[WT_TEXT_MAP] = text;
    call->signature.has_code = true;
    const wt_status status = wt_run_call(handle, call);
    call->signature.code[WT_TEXT_MAP] = NULL;
    if (text != room)
        free(text);
    return status;
}

/* How a list of texts, such as columns' names and expressions, reaches the generator: as one text in which each piece
 * is its length in bytes, a colon and those bytes. gen/names.lua takes it apart. */
#pragma once

#include "runtime/calls/call.h"

enum { WT_MAX_PIECES = 3 * WT_MAX_COLUMNS + 2 + 5 * WT_MAX_AGGREGATIONS };

/* The texts are borrowed. */
typedef struct wt_pieces {
    size_t count, bytes; /* `bytes` is enough for them all */
    struct wt_piece {
        const char *text;
        size_t length;
    } at[WT_MAX_PIECES];
} wt_pieces;

static inline void wt_start_pieces(wt_pieces *list) {
    list->count = 0;
    list->bytes = 1;
}

/* A short text of our own, which may be empty. */
void wt_add_piece(wt_pieces *list, const char *text);

/* A text of the user's, which messages call `name`. NULL is an empty piece. */
wt_status wt_take_piece(wt_pieces *list, const char *name, const char *text);

/* As wt_run_call, with the pieces as the problem's WT_TEXT_MAP. */
wt_status wt_run_with_pieces(wt_handle *handle, wt_call *call, const wt_pieces *list);

/* Documents as plain text, for a terminal. */
#include "tune/report/format.h"
#include "tune/report/functions.h"

#include <string.h>

bool next_span(const char **text, span *taken) {
    const char *next = *text;
    *taken = (span){0};
    if (*next == *STYLE_START) {
        const size_t length = strcspn(++next, STYLE_TEXT);
        snprintf(taken->style, sizeof taken->style, "%.*s", (int)length, next);
        next += length + 1;
    } else if (!*next) {
        return false;
    }
    taken->text = next;
    taken->length = strcspn(next, STYLE_START STYLE_END);
    *text = next + taken->length + (next[taken->length] == *STYLE_END);
    return true;
}

static void write_spans(FILE *out, const char *text) {
    for (span each; next_span(&text, &each);)
        fwrite(each.text, 1, each.length, out);
}

/* In characters, so the further bytes of one do not count. */
static int width_of(const char *text) {
    int width = 0;
    for (span each; next_span(&text, &each);)
        for (size_t k = 0; k < each.length; k++)
            width += (each.text[k] & 0xc0) != 0x80;
    return width;
}

static void write_text(FILE *out, text_kind kind, const char *text) {
    if (kind == TEXT_UNFOLD)
        return;
    write_spans(out, text);
    fputs("\n\n", out);
}

static void write_table(FILE *out, const table *rows) {
    int widths[rows->columns];
    bool numeric[rows->columns];
    for (int column = 0; column < rows->columns; column++) {
        numeric[column] = table_is_numeric(rows, column);
        widths[column] = 0;
        for (int row = 0; row <= rows->rows; row++)
            if (width_of(table_text(rows, row, column)) > widths[column])
                widths[column] = width_of(table_text(rows, row, column));
    }
    for (int row = 0; row <= rows->rows; row++)
        for (int column = 0; column < rows->columns; column++) {
            const char *text = table_text(rows, row, column);
            const int gap = widths[column] - width_of(text);
            fprintf(out, "%*s", numeric[column] ? gap : 0, "");
            write_spans(out, text);
            if (column + 1 < rows->columns)
                fprintf(out, "%*s", 2 + (numeric[column] ? 0 : gap), "");
            else
                fputc('\n', out);
        }
    fputc('\n', out);
}

const format plain_format = {.text = write_text, .table = write_table};

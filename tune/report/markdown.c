/* Documents as GitHub's Markdown. */
#include "tune/report/format.h"

#include <ctype.h>
#include <string.h>

/* An underscore inside a word is no emphasis, and a colon or a dot matters only where it would start a link. */
static bool needs_escape(const char *text, size_t at, size_t length) {
    const unsigned char before = at ? text[at - 1] : ' ', after = at + 1 < length ? text[at + 1] : ' ';
    switch (text[at]) {
    case '_':
        return !isalnum(before) || !isalnum(after);
    case ':':
        return after != ' ';
    case '.':
        return at >= 3 && strncasecmp(text + at - 3, "www", 3) == 0;
    default:
        return strchr("\\`*[]<>&|~#$@", text[at]);
    }
}

static void write_spans(FILE *out, const char *text) {
    for (span each; next_span(&text, &each);) {
        const bool bold = strcmp(each.style, "strong") == 0 || strcmp(each.style, "bad") == 0;
        const bool code = strcmp(each.style, "code") == 0 && each.length && strcspn(each.text, "`|") >= each.length;
        const char *mark = code ? "`" : bold ? "**" : "";
        fputs(mark, out);
        for (size_t k = 0; k < each.length; k++)
            fprintf(out, !code && needs_escape(each.text, k, each.length) ? "\\%c" : "%c", each.text[k]);
        fputs(mark, out);
    }
}

static void write_text(FILE *out, text_kind kind, const char *text) {
    static const char *const starts[TEXT_KIND_COUNT] = {"# ",        "## ", "### ", "", "> ", "<details><summary>",
                                                        "</details>"};
    fprintf(out, "\n%s", starts[kind]);
    if (kind == TEXT_FOLD)
        write_html_escaped(out, text, strlen(text));
    else
        write_spans(out, text);
    fputs(kind == TEXT_FOLD ? "</summary>\n" : "\n", out);
}

static void write_row(FILE *out, const table *rows, int row) {
    for (int column = 0; column < rows->columns; column++) {
        fputs("| ", out);
        write_spans(out, table_text(rows, row, column));
        fputc(' ', out);
    }
    fputs("|\n", out);
}

static void write_table(FILE *out, const table *rows) {
    fputc('\n', out);
    write_row(out, rows, 0);
    for (int column = 0; column < rows->columns; column++)
        fputs(table_is_numeric(rows, column) ? "|--:" : "|---", out);
    fputs("|\n", out);
    for (int row = 1; row <= rows->rows; row++)
        write_row(out, rows, row);
}

static void write_headlines(FILE *out, const table *rows) {
    fputc('\n', out);
    for (int row = 1; row <= rows->rows; row++) {
        fputs("- **", out);
        write_spans(out, table_text(rows, row, 0));
        fputs("** ", out);
        write_spans(out, table_text(rows, row, 1));
        fputc('\n', out);
    }
}

static void write_links(FILE *out, const table *rows) {
    fputc('\n', out);
    for (int row = 1; row <= rows->rows; row++) {
        fputs("- [", out);
        write_spans(out, table_text(rows, row, 0));
        fputs("](", out);
        for (const unsigned char *next = (const unsigned char *)table_text(rows, row, 1); *next; next++)
            fprintf(out, isalnum(*next) || strchr("-_.", *next) ? "%c" : "%%%02X", *next);
        fputs("/README.md)\n", out);
    }
}

static void write_figure(FILE *out, const figure *chart) {
    fputs("\n![", out);
    write_spans(out, chart->description);
    fprintf(out, "](%s)\n", chart->path);
}

const format markdown_format = {write_text, write_table, write_headlines, write_links, write_figure};

/* Documents as one HTML page that needs no other file and runs no script. */
#include "tune/report/files.h"
#include "tune/report/format.h"

#include <string.h>

void write_html_escaped(FILE *out, const char *text, size_t length) {
    for (size_t k = 0; k < length; k++)
        fprintf(out, strchr("<>&\"'`", text[k]) ? "&#%d;" : "%c", text[k]);
}

static void write_spans(FILE *out, const char *text) {
    for (span each; next_span(&text, &each);) {
        if (*each.style)
            fprintf(out, "<span class=\"%s\">", each.style);
        write_html_escaped(out, each.text, each.length);
        if (*each.style)
            fputs("</span>", out);
    }
}

static void write_between(FILE *out, const char *start, const char *text, const char *end) {
    fputs(start, out);
    write_spans(out, text);
    fputs(end, out);
}

static void write_text(FILE *out, text_kind kind, const char *text) {
    static const char *const tags[TEXT_KIND_COUNT][2] = {{"<h1>", "</h1>\n"},
                                                         {"<h2>", "</h2>\n"},
                                                         {"<h3>", "</h3>\n"},
                                                         {"<p>", "</p>\n"},
                                                         {"<p class=\"warning\">", "</p>\n"},
                                                         {"<details><summary>", "</summary>\n"},
                                                         {"</details>", "\n"}};
    write_between(out, tags[kind][0], text, tags[kind][1]);
}

static void write_table(FILE *out, const table *rows) {
    bool numeric[rows->columns];
    for (int column = 0; column < rows->columns; column++)
        numeric[column] = table_is_numeric(rows, column);
    fputs("<div class=\"table\"><table>\n", out);
    for (int row = 0; row <= rows->rows; row++) {
        fputs("<tr>", out);
        for (int column = 0; column < rows->columns; column++) {
            fprintf(out, "<%s%s>", row ? "td" : "th", numeric[column] ? " class=\"figure\"" : "");
            write_between(out, "", table_text(rows, row, column), row ? "</td>" : "</th>");
        }
        fputs("</tr>\n", out);
    }
    fputs("</table></div>\n", out);
}

static void write_headlines(FILE *out, const table *rows) {
    fputs("<ul class=\"headlines\">\n", out);
    for (int row = 1; row <= rows->rows; row++) {
        write_between(out, "<li><b>", table_text(rows, row, 0), "</b> ");
        write_between(out, "", table_text(rows, row, 1), "</li>\n");
    }
    fputs("</ul>\n", out);
}

static void write_figure(FILE *out, const figure *chart) {
    write_between(out, "<figure role=\"img\" aria-label=\"", chart->description, "\">\n");
    fprintf(out, "%s</figure>\n", chart->svg);
}

const format html_format = {
    .text = write_text, .table = write_table, .headlines = write_headlines, .figure = write_figure};

/* The next <h1> or <h2>. Text is escaped, so only a tag can match. */
static const char *next_heading(const char *html) {
    while ((html = strstr(html, "<h")) && html[2] != '1' && html[2] != '2')
        html++;
    return html;
}

enum { TAG_LENGTH = sizeof "<h1>" - 1 };

static int heading_length(const char *heading) {
    return (int)(strstr(heading, "</h") - heading) - TAG_LENGTH;
}

void write_html_page(FILE *out, const char *body) {
    const char *first = next_heading(body), *heading;
    fprintf(out,
            REPORT_MARK "\n<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                        "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                        "<title>%.*s</title>\n<style>\n%s</style>\n<nav>\n",
            heading_length(first), first + TAG_LENGTH, report_file("page.css"));
    int number = 0;
    for (heading = first; heading; heading = next_heading(heading + 1))
        fprintf(out, "<a class=\"level%c\" href=\"#part%d\">%.*s</a>\n", heading[2], ++number, heading_length(heading),
                heading + TAG_LENGTH);
    fputs("</nav>\n<main>\n", out);
    for (number = 0; (heading = next_heading(body)); body = heading + TAG_LENGTH)
        fprintf(out, "%.*s<h%c id=\"part%d\">", (int)(heading - body), body, heading[2], ++number);
    fprintf(out, "%s</main>\n</html>\n", body);
}

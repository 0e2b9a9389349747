/* A document is a file of queries under parts/. Each query gives one block, or none if it has no rows. The name of
 * its first column says what kind:
 *
 *     title, heading, subheading, paragraph, warning, fold, unfold    a text of that kind for each row
 *     headline, link                                                  as in format.h
 *     chart                                                           as in chart.h
 *     include                 the part of that name, for each row. It sees the other columns as :parameters.
 *     any other               a table, spread as table.h says, without the columns that are all NULL
 */
#pragma once

#include "tune/report/format.h"

typedef struct page {
    const format *format;
    FILE *out;
} page;

typedef struct chart_file {
    struct chart_file *next;
    char look[16], path[64];
    int number; /* among those of its look */
    char *svg;
} chart_file;

typedef struct document {
    sqlite3 *results;
    const page *pages; /* while it is being written */
    int page_count;
    chart_file *charts;                  /* those drawn, the last first */
    char why_no_charts[WT_MESSAGE_SIZE]; /* empty while gnuplot works */
} document;

/* Writes parts/`part`.sql to all the pages. */
wt_status document_write(document *, const char *part, const page *pages, int page_count);
void document_release(document *);

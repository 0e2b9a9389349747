/* The ways to write a document down. Text is escaped here and nowhere else. */
#pragma once

#include "tune/report/table.h"

#include <stdio.h>

/* Both files of a report start with this, which is how it knows that it may replace them. */
#define REPORT_MARK "<!-- Written by tune report, which replaces any edit. -->"

typedef enum {
    TEXT_TITLE,
    TEXT_HEADING,
    TEXT_SUBHEADING,
    TEXT_PARAGRAPH,
    TEXT_WARNING,
    TEXT_FOLD, /* the label of what is hidden until it is asked for, up to TEXT_UNFOLD */
    TEXT_UNFOLD,
    TEXT_KIND_COUNT
} text_kind;

typedef struct figure {
    const char *path; /* from the report's folder */
    const char *description, *svg;
} figure;

/* A format leaves out the blocks that it has no function for. */
typedef struct format {
    void (*text)(FILE *, text_kind, const char *text);
    void (*table)(FILE *, const table *);
    void (*headlines)(FILE *, const table *); /* a figure and its caption in each row */
    void (*links)(FILE *, const table *);     /* a text and the folder of another report in each row */
    void (*figure)(FILE *, const figure *);
} format;

extern const format markdown_format, html_format, plain_format;

/* Writes the whole page around what html_format wrote. */
void write_html_page(FILE *out, const char *body);

/* Also right for SVG. */
void write_html_escaped(FILE *out, const char *text, size_t length);

/* Text comes in spans, each with one style or none. */
typedef struct span {
    char style[16];
    const char *text;
    size_t length;
} span;

/* Takes the first span off `*text`. Returns false at the end. */
bool next_span(const char **text, span *taken);

/* Runs gnuplot. No name from a file goes into a script: a token stands for it, and is replaced in the SVG. */
#pragma once

#include "tune/report/table.h"

/* Of text and axes. */
#define INK_COLOUR "#768390"

/* Every chart starts so, which is how a report knows that it may replace one. */
#define CHART_MARK                                                                                                     \
    "<svg fill=\"none\" stroke=\"currentColor\" stroke-linejoin=\"round\" font-size=\"11\" "                           \
    "font-family=\"system-ui,Helvetica,Arial,sans-serif\" "

/* A format for the token of the cell at a row and a column. */
#define CELL_TOKEN "CELL%dx%dx"

/* The script sets the SVG terminal. The caller frees `*svg`, which is also fit to stand inside an HTML page. */
wt_status run_gnuplot(const char *script, const table *cells, char **svg);

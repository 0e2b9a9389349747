/* What can be made of results, once results_derive has run. */
#pragma once

#include "tune/report/results.h"

typedef struct report_files {
    const char *folder; /* for README.md and its charts */
    const char *html;   /* the page's path */
    bool summary;       /* the scores and the comparison, without each GPU's own report */
} report_files;

/* Replaces only files that a report wrote, and writes nothing of the CPU stand-in under a folder named results. */
wt_status report_write(sqlite3 *results, const report_files *files);

/* The scores and the changes, on stdout. */
wt_status report_print(sqlite3 *results, bool as_json);

/* The scores of a benchmark's file, given as its text, on stdout. */
wt_status report_print_scores(const char *benchmark);

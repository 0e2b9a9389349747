/* What a report is made from: results of any origin, in one SQLite database in memory. data/schema.sql has its tables.
 *
 * A source is what the user named: a folder, a file or their database. A run is one GPU's part of a source. */
#pragma once

#include "runtime/store/database.h"

/* `tolerance` is the fraction by which a time may differ between runs without counting as a change. */
wt_status results_open(double tolerance, sqlite3 **results);

/* Folders and files. A bad one gives WT_BAD_ARGUMENT. Those that stand directly in the folder `out` get a link. */
wt_status results_add_paths(sqlite3 *results, char *const *paths, int count, const char *out);
wt_status results_add_database(sqlite3 *results, const char *path);

/* The text of a benchmark's file, as a source of its own. */
wt_status results_add_benchmark(sqlite3 *results, const char *name, const char *text);

/* Works out the scores and the changes, once all is added. */
wt_status results_derive(sqlite3 *results);

/* JSON output. SQLite writes it, so that text is always escaped. */
#pragma once

#include "runtime/base/error.h"

#include <sqlite3.h>

/* Prints the first column of each row of a query, a line each. `format` is sqlite3_mprintf's: %Q quotes a string.
 * With no `database` an empty one serves, as in
 *
 *     print_json(NULL, "SELECT json_object('policy', %Q, 'threads', %d)", policy, threads) */
wt_status print_json(sqlite3 *database, const char *format, ...);

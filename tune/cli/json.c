/* Prints what a query of SQLite's JSON functions gives. */
#include "tune/cli/json.h"

#include <stdarg.h>
#include <stdio.h>

static int print_row(void *context, int count, char **values, char **names) {
    (void)context, (void)count, (void)names;
    puts(values[0] ? values[0] : "null");
    return 0;
}

wt_status print_json(sqlite3 *database, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *query = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    sqlite3 *own = NULL;
    if (!database) {
        sqlite3_open(":memory:", &own);
        database = own;
    }
    wt_status status = WT_OK;
    if (!query || sqlite3_exec(database, query, print_row, NULL, NULL) != SQLITE_OK)
        status = wt_fail(WT_STORE_ERROR, "cannot write JSON: %s", query ? sqlite3_errmsg(database) : "out of memory");
    sqlite3_close(own);
    sqlite3_free(query);
    return status;
}

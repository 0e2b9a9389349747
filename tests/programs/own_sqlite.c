/* Gives a program an SQLite of its own, which it exports, and a transaction that must last through the program. With
 * HOST_SQLITE_FAILS set, every later connection of that SQLite is refused. */
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>

static sqlite3 *database;

static int refuse(void) {
    return SQLITE_ERROR;
}

__attribute__((constructor)) static void start(void) {
    sqlite3_open(":memory:", &database);
    sqlite3_exec(database, "BEGIN; CREATE TABLE own(word); INSERT INTO own VALUES('kept')", NULL, NULL, NULL);
    if (getenv("HOST_SQLITE_FAILS"))
        sqlite3_auto_extension((void (*)(void))refuse);
}

static int print_row(void *unused, int count, char **values, char **names) {
    (void)unused, (void)count, (void)names;
    return printf("the host has %s its SQLite\n", values[0]) < 0;
}

__attribute__((destructor)) static void end(void) {
    sqlite3_exec(database, "COMMIT; SELECT word FROM own", print_row, NULL, NULL);
    sqlite3_close(database);
    sqlite3_shutdown();
}

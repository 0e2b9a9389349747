/* Notes the problems that calls had no tuned policy for. */
#include "runtime/store/database.h"
#include "runtime/store/store.h"

/* A program that makes up new code for every call must not fill the disk. */
enum { MAX_OBSERVED = 10000 };

_Static_assert(WT_TEXT_COUNT == 8, "the table `observed` has a column for each piece of a user's code");

static wt_status note(sqlite3 *database, const wt_device *device, const wt_problem *problem) {
    int64_t id = 0;
    WT_TRY(wt_add_device(database, device, &id));
    const char *const *code = problem->code;
    return wt_execute(database,
                      "INSERT INTO observed SELECT ?1, ?2, ?3, ?4, 1, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12"
                      " WHERE (SELECT count(*) FROM observed WHERE pending) < ?13"
                      " ON CONFLICT DO UPDATE SET pending = 1 WHERE NOT pending",
                      "lttitttttttti", id, problem->family, problem->text, problem->size_class, code[0], code[1],
                      code[2], code[3], code[4], code[5], code[6], code[7], MAX_OBSERVED);
}

void wt_note_problem(const wt_store *store, const wt_device *device, const wt_problem *problem) {
    if (!store->database || store->read_only)
        return;
    sqlite3 *database = NULL;
    wt_status status = wt_open_database(store->database, SQLITE_OPEN_READWRITE, 0, &database);
    if (status == WT_OK && !database)
        status = wt_open_database(store->database, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, 0, &database);
    if (status == WT_OK)
        status = wt_execute(database, "BEGIN IMMEDIATE", "");
    if (status == WT_OK)
        status = wt_end_transaction(database, note(database, device, problem));
    if (status != WT_OK)
        wt_log("the problem is not noted for `tune --observed`: %s", wt_message());
    sqlite3_close(database);
}

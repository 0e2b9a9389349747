/* Opens the database for `tune`, and writes its rows. */
#include "tune/records/private.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A lock is reported soon at the start, and waited out once there are measurements to lose. */
enum { OPENING_WAIT_MS = 4000, WRITING_WAIT_MS = 120000 };

wt_status records_wrap(sqlite3 *database, records **made) {
    if (!database) {
        WT_TRY(wt_open_database(":memory:", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, 0, &database));
        sqlite3_exec(database, "PRAGMA temp_store = MEMORY", NULL, NULL, NULL); /* so it needs no file at all */
    }
    *made = calloc(1, sizeof **made);
    if (!*made) {
        sqlite3_close(database);
        return wt_out_of_memory();
    }
    wt_wait_for_locks(database, WRITING_WAIT_MS);
    (*made)->database = database;
    return WT_OK;
}

wt_status records_open(const char *path, records_mode mode, records **opened) {
    *opened = NULL;
    if (!path)
        return wt_fail(WT_STORE_ERROR, "there is nowhere to keep the database, since HOME is not set: name a file with "
                                       "--database or WARPTUNE_DB");
    sqlite3 *database = NULL;
    WT_TRY(wt_open_database(path, SQLITE_OPEN_READWRITE | (mode == RECORDS_WRITE ? SQLITE_OPEN_CREATE : 0),
                            OPENING_WAIT_MS, &database));
    return records_wrap(database, opened);
}

wt_status records_open_named(const wt_options *options, records_mode mode, records **opened) {
    *opened = NULL;
    wt_store store;
    WT_TRY(wt_store_init(&store, options));
    const wt_status status = records_open(store.database, mode, opened);
    wt_store_release(&store);
    return status;
}

void records_close(records *self) {
    if (self)
        sqlite3_close(self->database);
    free(self);
}

sqlite3 *records_connection(records *self) {
    return self->database;
}

wt_status records_begin(records *self) {
    if (self->depth == 0)
        WT_TRY(wt_execute(self->database, "BEGIN IMMEDIATE", ""));
    self->depth++;
    return WT_OK;
}

wt_status records_end(records *self, wt_status status) {
    if (self->depth == 0)
        return status;
    return --self->depth ? status : wt_end_transaction(self->database, status);
}

/* Starts a write about a device. It needs a records_end only if it succeeds. */
static wt_status begin_for(records *self, const wt_device *device, int64_t *id) {
    WT_TRY(records_begin(self));
    const wt_status status = wt_add_device(self->database, device, id);
    return status == WT_OK ? WT_OK : records_end(self, status);
}

wt_status records_put_device(records *self, const wt_device *device, int driver_version, int nvrtc_version) {
    int64_t id = 0;
    WT_TRY(begin_for(self, device, &id));
    return records_end(self, wt_execute(self->database,
                                        "UPDATE devices SET driver = ?2, nvrtc = ?3, warptune = ?4 WHERE id = ?1",
                                        "liit", id, driver_version, nvrtc_version, WT_VERSION));
}

void keep_printable(char *text) {
    for (; *text; text++)
        if (*text < ' ' || *text > '~')
            *text = '?';
}

/* Indented lines are where a compiler quotes a user's code, which no export may hold. */
static void shorten(const char reason[WT_RECORD_SIZE], char line[WT_RECORD_SIZE]) {
    char *end = line;
    for (const char *next = reason; *next; next += strspn(next, "\r\n")) {
        const size_t length = strcspn(next, "\r\n");
        if (length && *next != ' ' && *next != '\t')
            end = mempcpy(stpcpy(end, end == line ? "" : " "), next, length);
        next += length;
    }
    *end = 0;
    keep_printable(line);
}

/* To the ten-thousandth, which keeps exports short. What is no measurement becomes 0. */
static double rounded(double value) {
    return value > 0 && value < 1e11 ? (double)(int64_t)(value * 1e4 + 0.5) / 1e4 : 0;
}

wt_status records_put_trial(records *self, const wt_device *device, const trial_record *trial) {
    char kernel[WT_HASH_TEXT_SIZE], reason[WT_RECORD_SIZE];
    wt_hash_text(trial->kernel, kernel);
    shorten(trial->reason, reason);
    int64_t id = 0;
    WT_TRY(begin_for(self, device, &id));
    const record_key *key = &trial->key;
    return records_end(
        self, wt_execute(self->database, "REPLACE INTO trials VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                         "lttitttrrirti", id, key->family, key->problem, key->size_class, trial->policy, kernel,
                         trial_outcome_names[trial->outcome], rounded(trial->cold_us), rounded(trial->stream_us),
                         trial->samples, rounded(trial->noise), reason, (int)trial->stale));
}

wt_status records_put_policy(records *self, const wt_device *device, const policy_record *policy) {
    int64_t id = 0;
    WT_TRY(begin_for(self, device, &id));
    const record_key *key = &policy->key;
    return records_end(
        self, wt_execute(self->database, "REPLACE INTO policies VALUES(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                         "lttitrrrrrrrltl", id, key->family, key->problem, key->size_class, policy->policy,
                         rounded(policy->cold_us), rounded(policy->stream_us), rounded(policy->noise),
                         rounded(policy->default_cold_us), rounded(policy->default_stream_us),
                         rounded(policy->floor_cold_us), rounded(policy->floor_stream_us), (int64_t)policy->bytes,
                         policy->cases, policy->tuned_at ? policy->tuned_at : (int64_t)time(NULL)));
}

wt_status records_forget_observed(records *self, const char *family, bool tuned_too, int64_t *count) {
    WT_TRY(wt_execute(self->database,
                      "DELETE FROM observed WHERE family = ifnull(?1, family) AND (?2 OR NOT " WT_OBSERVED_IS_TUNED ")",
                      "ti", family, (int)tuned_too));
    *count += sqlite3_changes(self->database);
    return WT_OK;
}

#define OF_FAMILY "device = (SELECT id FROM devices WHERE (name, arch, sm_count) = (?1, ?2, ?3)) AND family = ?4"
#define EDITION "substr(problem, instr(problem, 'edition=h') + length('edition='), length(?5))"

wt_status records_drop_old_editions(records *self, const wt_device *device, const char *family, const char *edition) {
    return wt_execute(
        self->database,
        "WITH tried AS (SELECT " EDITION " AS edition, count(*) AS size FROM trials WHERE " OF_FAMILY " GROUP BY 1),"
        " tuned AS (SELECT " EDITION " AS edition, max(tuned_at) AS date FROM policies WHERE " OF_FAMILY " GROUP BY 1),"
        " ranked AS (SELECT edition, row_number() OVER (PARTITION BY date IS NULL ORDER BY date DESC, size DESC) AS place"
        "  FROM tried LEFT JOIN tuned USING (edition) WHERE edition != ?5)"
        "DELETE FROM trials WHERE " OF_FAMILY " AND " EDITION " IN (SELECT edition FROM ranked WHERE place > ?6)",
        "tiitti", device->name, device->arch, device->sm_count, family, edition, KEPT_EDITIONS);
}

typedef struct judgement {
    const wt_device *device;
    const wt_problem *problem;
} judgement;

/* The SQL function kernel_now(policy): the hash of the kernel that it gives, or '' if it gives none. */
static void kernel_now(sqlite3_context *call, int count, sqlite3_value **values) {
    (void)count;
    const judgement *about = sqlite3_user_data(call);
    const char *policy = (const char *)sqlite3_value_text(values[0]);
    char hash[WT_HASH_TEXT_SIZE] = "";
    wt_kernel kernel;
    if (policy && wt_generate(about->problem, about->device, policy, &kernel) == WT_OK) {
        wt_hash_text(kernel.hash, hash);
        free(kernel.source);
    }
    sqlite3_result_text(call, hash, -1, SQLITE_TRANSIENT);
}

#define TRIALS_OF_PROBLEM OF_FAMILY " AND problem = ?5"

wt_status records_mark_stale(records *self, const wt_device *device, const wt_problem *problem) {
    judgement about = {device, problem};
    sqlite3_create_function(self->database, "kernel_now", 1, SQLITE_UTF8, &about, kernel_now, NULL, NULL);
    /* Generating is slow, so it works on a table of this connection's own, and locks no one out. */
    const wt_status status =
        wt_execute(self->database,
                   "DROP TABLE IF EXISTS temp.tried; CREATE TEMP TABLE tried(policy PRIMARY KEY, kernel);"
                   "INSERT INTO tried(policy) SELECT DISTINCT policy FROM trials WHERE " TRIALS_OF_PROBLEM ";"
                   "UPDATE tried SET kernel = kernel_now(policy);"
                   "UPDATE trials SET stale = NOT stale WHERE " TRIALS_OF_PROBLEM
                   " AND stale = (kernel = (SELECT kernel FROM tried WHERE tried.policy = trials.policy))",
                   "tiitt", device->name, device->arch, device->sm_count, problem->family, problem->text);
    sqlite3_create_function(self->database, "kernel_now", 1, SQLITE_UTF8, NULL, NULL, NULL, NULL);
    return status;
}

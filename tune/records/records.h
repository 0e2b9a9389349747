/* The tuning database as `tune` sees it: devices, trials, policies and observed problems.
 *
 * Failures leave their message in wt_message(). Each write is one transaction, unless it is between records_begin and
 * records_end. One thread at a time may use a `records`. Times are in microseconds, and 0 where none was measured. */
#pragma once

#include "runtime/base/error.h"
#include "runtime/plan/generator.h"
#include "runtime/store/database.h"
#include "runtime/store/store.h"

#include <stdio.h>

typedef struct records records;

typedef enum {
    RECORDS_READ,  /* changes no file; a database that does not exist reads as empty */
    RECORDS_WRITE, /* creates the database and its folder, and fails at once if it could not be written later */
} records_mode;

/* `path` is wt_store's `database`; NULL fails and says how to name one. So does a database that is locked for long,
 * junk or from a newer release, with WT_STORE_ERROR. */
wt_status records_open(const char *path, records_mode mode, records **opened);

/* Likewise, for the database that the options, the environment or the XDG folders name. */
wt_status records_open_named(const wt_options *options, records_mode mode, records **opened);

/* Loads exports into a database in memory, which can also be written. With no files it is empty. */
wt_status records_load(const char *const *files, size_t file_count, records **loaded);
void records_close(records *);

/* For queries of the tables, which runtime/store/database.c defines. */
struct sqlite3 *records_connection(records *);

/* Groups writes, which then cost one sync of the file. Others wait meanwhile, so measure nothing in between.
 * records_end commits if `status` is WT_OK, rolls back if not, and returns the first failure. */
wt_status records_begin(records *);
wt_status records_end(records *, wt_status status);

/* ---- Rows. */

typedef struct device_record {
    wt_device device;
    int driver_version, nvrtc_version; /* 13000 for 13.0; 0 if it was never tuned on */
    char warptune_version[32];
} device_record;

/* What a row is about. */
typedef struct record_key {
    char family[32];
    char problem[WT_RECORD_SIZE];
    int size_class;
} record_key;

record_key record_key_of(const wt_problem *);

/* The problem of a key, without any user's code. It borrows from the key. */
wt_problem record_problem(const record_key *);

typedef enum {
    TRIAL_OK,
    TRIAL_WRONG,
    TRIAL_COMPILE_FAILED,
    TRIAL_LAUNCH_FAILED,
    TRIAL_TRAPPED,
    TRIAL_TIMED_OUT,
    TRIAL_OUTCOME_COUNT
} trial_outcome;

/* "ok", "wrong", "compile failed" and so on. */
extern const char *const trial_outcome_names[TRIAL_OUTCOME_COUNT];

/* Whether a failure's reason blames the machine, such as a lack of memory, and so says nothing of the policy. NULL does
 * not. */
bool is_mishap(const char *reason);

/* Whether a failure shows that the kernel is unsafe, and so keeps it out of later runs. After any other, it is tried
 * again. */
bool is_lasting_failure(trial_outcome, const char *reason);

/* The outcome of that name, or TRIAL_OUTCOME_COUNT. NULL names none. */
trial_outcome trial_outcome_named(const char *name);

typedef struct trial_record {
    record_key key;
    char policy[WT_RECORD_SIZE];
    wt_hash kernel;
    trial_outcome outcome;
    char reason[WT_RECORD_SIZE]; /* why it failed; kept as one line, less the lines that are indented */
    double cold_us, stream_us;
    int samples;
    double noise; /* of cold_us, as a fraction of it */
    bool stale;   /* the policy now gives another kernel, or none */
} trial_record;

/* A winner, with what a report says of it. Where several cases share the problem, it has their geometric means. */
typedef struct policy_record {
    record_key key;
    char policy[WT_RECORD_SIZE];
    double cold_us, stream_us, noise;
    double default_cold_us, default_stream_us; /* the family's default policy */
    double floor_cold_us, floor_stream_us;
    uint64_t bytes;             /* read and written by one call of 2^size_class items */
    char cases[WT_RECORD_SIZE]; /* the names of the cases it was tuned on, between commas; may be empty */
    int64_t tuned_at;           /* Unix time; records_put_policy takes 0 for now */
} policy_record;

typedef struct observed_record {
    record_key key;
    wt_device device;
    char *code[WT_TEXT_COUNT]; /* NULL where there is none */
} observed_record;

/* The problem with its code. It borrows from the record. */
wt_problem observed_problem(const observed_record *);

/* ---- Writing. A row replaces the one with the same key. */

/* Notes the versions that a device is being tuned with; warptune's own is this build's. */
wt_status records_put_device(records *, const wt_device *, int driver_version, int nvrtc_version);

/* A trial's key includes its policy and its kernel. */
wt_status records_put_trial(records *, const wt_device *, const trial_record *);
wt_status records_put_policy(records *, const wt_device *, const policy_record *);

/* Generates each policy that was tried for `problem`, at any size, and marks its trials as stale or not. Call it
 * before resuming from them. */
wt_status records_mark_stale(records *, const wt_device *, const wt_problem *problem);

/* Each edit of a folder makes a new edition, with trials of its own. This deletes those of all but `edition` and the
 * KEPT_EDITIONS others that were tuned last. Runs that stored no winner have no date, so as many of those stay too, the
 * largest first. Winners always stay. */
enum { KEPT_EDITIONS = 8 };
wt_status records_drop_old_editions(records *, const wt_device *, const char *family, const char *edition);

/* ---- Reading. Each gives an array that the caller frees, sorted by family, problem, size class and policy. */

/* A field that is NULL or 0 matches all. So does a NULL filter. */
typedef struct record_filter {
    const char *family, *problem;
    int size_class;
} record_filter;

/* Those that were tuned on, sorted by name. */
wt_status records_devices(records *, device_record **devices, size_t *count);
wt_status records_trials(records *, const wt_device *, const record_filter *, trial_record **trials, size_t *count);
wt_status records_policies(records *, const wt_device *, const record_filter *, policy_record **policies,
                           size_t *count);

/* What calls had no tuned policy for. A NULL device matches all. */
wt_status records_observed(records *, const wt_device *, observed_record **observed, size_t *count);

/* Likewise, with those that were cleared since. */
wt_status records_ever_observed(records *, const wt_device *, observed_record **observed, size_t *count);
void records_free_observed(observed_record *observed, size_t count);

/* Marks the observed problems that match as no longer waiting; their code stays, for `tune compile`. A NULL device
 * matches all. */
wt_status records_clear_observed(records *, const wt_device *, const record_filter *);

/* Deletes a family's observed problems, or with NULL all, and adds to `*count`. Unless `tuned_too`, code that a stored
 * policy is for stays. */
wt_status records_forget_observed(records *, const char *family, bool tuned_too, int64_t *count);

/* ---- Exports, as docs/formats.md describes them. */

#define EXPORT_START "{\"format\":\"" WT_EXPORT_FORMAT "\""

typedef struct export_options {
    bool policies_only;
    const char *const *families; /* ended by NULL; NULL for all */
    const char *device;          /* a part of the name, in any letter case; NULL for all */
} export_options;

/* Writes nothing unless all of it could be read, and an import would take it. `out` is the caller's to flush. */
wt_status records_export(records *, const export_options *, FILE *out);

/* The caller frees `*text`. */
wt_status records_export_text(records *, const export_options *, char **text);

/* The rows that a file held, and how many of them changed the database. */
typedef struct import_counts {
    int64_t policies, trials, new_policies, new_trials;
} import_counts;

/* Merges all the files or none, and adds to `*counts`. "-" is stdin. A bad file gives WT_BAD_ARGUMENT. */
wt_status records_import(records *, const char *const *files, size_t file_count, import_counts *counts);

/* Merges the exports that calls take policies from: those on the store's policy path, and the shipped ones. One that
 * is bad is passed over with a warning. */
void records_add_exports(records *, const wt_store *store);

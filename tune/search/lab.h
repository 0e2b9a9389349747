/* The worker's side of the GPU: it keeps one target's jobs uploaded, and checks and times policies on them.
 *
 * Everything here runs under the watchdog while a candidate is on the GPU: SIGALRM then ends the process. */
#pragma once

#include "tune/measure/gpu.h"
#include "tune/measure/timer.h"
#include "tune/search/board.h"
#include "tune/search/targets.h"

enum { MAX_FINALISTS = 12 };

typedef struct lab_settings {
    gpu_choice gpu;
    bool portable;
    double timeout; /* seconds that a candidate may take for one check or sample */
    input_file input;
} lab_settings;

/* A job that is kept for checking candidates. */
typedef struct check_job {
    job *work;
    int case_index;
    bool offset;
    uint64_t last_use;
} check_job;

enum { MAX_CHECK_JOBS = 192 };

typedef struct laboratory {
    lab_settings settings;
    wt_options options;
    wt_store store;
    wt_device device;
    timer *clock;
    struct floor_probe *floor;
    wt_handle *handles[MAX_FINALISTS]; /* one for each policy that is timed side by side */
    target subject;
    job *jobs[SIZE_LIMIT][TARGET_MAX_CASES];
    check_job checks[MAX_CHECK_JOBS];
    uint64_t uses;
    struct {
        bool known;
        uint64_t bytes[2];
    } traffic[SIZE_LIMIT][TARGET_MAX_CASES]; /* read and written */
    bool on_trial;                           /* a candidate is running, so a failure is its fault */
} laboratory;

/* ---- lab.c: jobs and handles. */

wt_status lab_open(laboratory *);

/* Takes the target over, and lets go of the jobs of any other. */
wt_status lab_turn_to(laboratory *, target *);

/* Defines one case of the target. Its items are the user's, if there are any. */
wt_status lab_make_job(laboratory *, int case_index, bool offset, uint64_t count, job **made);

/* A job at another count or offset may be another problem, whose kernel would say nothing of this one's, and would have
 * to be compiled first. */
bool lab_runs_own_kernel(const laboratory *, const job *, const char *policy);

/* Uploads the target's cases at one size, unless that is done. */
wt_status lab_load(laboratory *, int size);

/* Frees what lab_load made, at every size. */
void lab_unload(laboratory *);

/* Has handles[k] use `policy`. */
wt_status lab_force(laboratory *, int k, const char *policy);

/* Starts or restarts the watchdog. */
void lab_start_trial(laboratory *);

/* Stops the watchdog, and passes on `status`. */
wt_status lab_end_trial(laboratory *, wt_status status);

/* After a failure, the handles' scratch may hold anything. */
void lab_drop_handles(laboratory *);

/* ---- lab_checks.c. A wrong result gives JOB_WRONG. */

/* At awkward counts and offsets, as far as those run the policy's own kernel. It is `thorough` if most counts do. It
 * takes milliseconds. */
wt_status lab_check(laboratory *, const char *policy, const wt_geometry *, bool *thorough);

/* At a size that is being tuned. It takes as long as the CPU reference does. */
wt_status lab_verify(laboratory *, const char *policy, int size);

/* Whether a call of this size accepts the policy, and its scratch stays within scratch_allowance. */
wt_status lab_can_afford(laboratory *, const char *policy, int size, bool *affords);

/* ---- lab_timing.c. Times and bytes are geometric means over the target's cases. */

/* Times a policy, and stops early if it is well behind `best_cold`, unless that is 0. */
wt_status lab_screen(laboratory *, const char *policy, int size, double best_cold, timing *);

/* What a race or a proof made of one policy. The first policy of either is the default, if that works. */
typedef struct lab_result {
    timing time;
    bool promising; /* it gained enough on the first policy to be worth a proof; after a proof, it passed */
} lab_result;

/* Times policies in turns, for about so many seconds. */
wt_status lab_race(laboratory *, const char (*policies)[WT_RECORD_SIZE], int count, int size, double seconds,
                   lab_result *results);

/* Times policies in turns on one job, until each one's gain over the first is proven or too small, or for some tens of
 * milliseconds each. */
wt_status lab_duel(laboratory *, const char *const *policies, int count, job *, timing *timings);

/* The bytes that a call must move and, unless `floor` is NULL, the time of a plain kernel that moves them. */
wt_status lab_floor(laboratory *, int size, uint64_t *bytes, timing *floor);

/* ---- lab_proof.c */

/* Finds the policies that have a proven gain over the first: on every case, bursty ones too, both at the top of the
 * size class and at a ragged count low in it, off alignment. The times are those at the top, and hold only for the
 * first policy and those that pass. */
wt_status lab_prove(laboratory *, const char (*policies)[WT_RECORD_SIZE], int count, int size, lab_result *results);

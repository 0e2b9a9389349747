/* The search of one target, and what its stages share. Times of day are in seconds from the start of the run. */
#pragma once

#include "tune/cli/pool.h"
#include "tune/search/health.h"
#include "tune/search/run.h"
#include "tune/search/strategy.h"
#include "tune/search/worker.h"

/* What lasts from one target to the next. */
typedef struct tuner {
    const run_settings *settings;
    wt_store store;
    records *database;
    records *winners; /* of this run alone, in memory */
    wt_device device;
    worker gpu;
    compile_pool *pool;
    int pool_size;
    gpu_health health;
    double start_microseconds;
    double budget;   /* infinite for none */
    bool is_hurried; /* a target has only a few seconds */
    int target_index, target_count, cut_short_count;
    struct search *current, *next; /* either may be NULL */
} tuner;

static inline double tuner_now(const tuner *self) {
    return (timer_now_microseconds() - self->start_microseconds) * 1e-6;
}

/* A queue holds a proposal for each compiler, and so many more. */
enum { SPARE_QUEUED = 4 };

typedef struct queued_policy {
    int policy;
    bool compiled;
    double since;
} queued_policy;

typedef struct kernel_facts {
    wt_hash hash; /* zero until the policy is generated */
    wt_geometry geometry;
    bool compiled, screened;
    bool well_checked; /* at awkward counts, in this run */
} kernel_facts;

/* What the finals made of one size. The policies are indices into the space. */
typedef struct size_result {
    int fallback;  /* the family's default */
    int incumbent; /* what a call would get today */
    bool defended; /* it was tuned for this problem and device, so among proven gains it keeps its place unless it is
                      beaten */
    int finalists[MAX_FINALISTS], finalist_count;
    int winner;
    timing floor;
    uint64_t bytes;
} size_result;

typedef struct search {
    tuner *owner;
    int index; /* of its target in the run */
    target subject;
    wt_problem problem;
    double start, end;
    policy_space space;
    scoreboard board;
    kernel_facts *kernels; /* one for each point; they move when the space grows */
    int kernel_count;
    size_result results[SIZE_LIMIT];
    strategy *strategy;
    queued_policy queue[POOL_MAX_SIZE + SPARE_QUEUED];
    int queued;
    bool proposing, exhausted; /* there is time for more proposals; the strategy has no more */
    double compile_seconds;    /* what its kernels have lately taken */
    trial_record *unsaved;
    size_t unsaved_count;
    double saved_at;
    bool is_cut_short;   /* the budget left out its largest sizes */
    bool matched;        /* some policy matches --policies */
    int tried, recalled; /* policies measured now, and known from earlier runs */
} search;

/* ---- waiting.c */

void tuner_catch_signals(void);

/* Unless the worker has replied, it takes one step for the compile pool, or waits a moment. It fails with
 * RUN_INTERRUPTED, and with RUN_OUT_OF_TIME when the budget is overdrawn. */
wt_status tuner_wait(tuner *, bool for_worker, bool *replied);

/* Waits for the worker's reply. A failure that is no candidate's fault is returned. */
wt_status tuner_receive(tuner *, worker_reply *);

/* ---- trials.c */

wt_problem search_problem(const search *, int size);

/* A request about this target. */
worker_request search_request(const search *, worker_task, size_set sizes);
void request_policy(const search *, worker_request *, int policy);

/* Follows whatever may have added points to the space. */
void search_grow(search *);

/* The index of a stored policy, which an unlisted variant gains a point for; NO_POLICY if it is not in the space. */
int search_find(search *, const char *policy);

/* The size that a policy's failure is recorded at. */
int first_wanted_size(const search *, int policy);

/* The caller frees `kernel->source`. */
wt_status search_generate(search *, int policy, wt_kernel *kernel);

static inline bool search_share_kernel(const search *self, int a, int b) {
    return wt_hash_equal(self->kernels[a].hash, self->kernels[b].hash);
}

/* Whether the target is a user's family or call, whose default may be far from the best. */
static inline bool search_is_users(const search *self) {
    return !target_workload(&self->subject)->expect;
}

/* Put a result on the board, and among the trials that search_save is to store. */
void search_record(search *, int policy, int size, timing);
void search_fail(search *, int policy, int size, trial_outcome, const char *reason);
wt_status search_save(search *);

/* ---- queue.c */

/* The search that should make the next proposal, or NULL if none should now. */
search *queue_to_fill(const tuner *);
wt_status queue_propose(search *);

/* Takes a kernel from the pool, which must have one ready. */
wt_status queue_collect(tuner *);

/* Removes a proposal, and gives its policy. */
int queue_take(search *, int place);

/* Ends the proposals, and gives up on those that wait. */
void queue_close(search *);

/* ---- The stages. */

/* search.c: runs all the stages of the run's current target, to end at about `end`. It leaves the next target's search,
 * if it could prepare one, in the tuner. */
wt_status search_target(tuner *, const target_list *, double end);
void search_destroy(search *);

/* screen.c: makes the strategy; and once the worker has loaded the data, checks and times its proposals until `end`. */
wt_status screen_prepare(search *);
wt_status screen_candidates(search *, double end);

/* finals.c: times the best again, and sets each size's winner. */
wt_status hold_finals(search *);

/* standings.c */
void print_standings(const search *);
void show_progress(const search *);

/* What is known of each policy of a space, and how they rank. */
#pragma once

#include "tune/records/records.h"
#include "tune/search/space.h"

enum { ANY_VARIANT = -1 };

/* One policy at one size. Times are in microseconds, and 0 where none was measured. */
typedef struct timing {
    double cold, stream;
    double noise; /* of one cold sample, as a fraction */
    double doubt; /* the standard error of the score, as a fraction */
    int samples;
    bool raced; /* in the finals of this run */
} timing;

typedef struct board_entry {
    timing timings[SIZE_LIMIT];
    size_set timed;
    size_set skipped; /* where the worker would not time it */
    bool unbound;     /* it is to be tried at the sizes that it does not suit, too */
    trial_outcome outcome;
    char *reason;
} board_entry;

typedef struct scoreboard {
    policy_space *space;
    size_set sizes;       /* those that are being tuned */
    board_entry *entries; /* one for each point; they move when the space grows */
    int capacity;
    struct stream_ratios {
        double sum_of_logs, count;
    } ratios[SIZE_LIMIT]; /* of stream time to cold time, where both were measured */
    double best_cold[SIZE_LIMIT];
} scoreboard;

/* A listed space is only read, and may have several boards. One with an unlisted variant has a single board. */
void board_init(scoreboard *, const policy_space *, size_set sizes);
void board_release(scoreboard *);

/* The policy's index, with a new point and entry if an unlisted variant has it; NO_POLICY if it is not in the space. */
int board_discover(scoreboard *, const int *levels);
int board_discover_text(scoreboard *, const char *policy);

void board_record(scoreboard *, int policy, int size, timing);

/* A policy that fails anywhere is out at every size. */
void board_fail(scoreboard *, int policy, trial_outcome, const char *reason);

/* Takes in a stored trial, unless it is stale or of a policy that is not in the space. */
void board_take_trial(scoreboard *, const trial_record *);

/* The sizes at which a policy has yet to be timed. */
size_set board_wanted(const scoreboard *, int policy);

/* The sizes that it would also be wanted at if it were unbound. */
size_set board_withheld(const scoreboard *, int policy);

/* Users pay both times, so the score is their geometric mean. Lower is better. */
double timing_score(timing);

/* Lower is better. Infinite for a policy that failed or was not timed. */
typedef double board_measure(const scoreboard *, int policy, int size);

/* Where only the cold time is known, the stream time is taken to be in the usual proportion to it. */
board_measure board_score;
board_measure board_cold_time;

/* Writes up to `limit` of the policies that were timed, the best first, and returns how many. */
int board_rank(const scoreboard *, board_measure *, int size, int variant, int *ranked, int limit);

/* The first by score, or NO_POLICY. */
int board_best(const scoreboard *, int size, int variant);

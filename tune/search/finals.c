/* The second stage: at each size the best few are timed again in turns. One of them takes the default's place only
 * if its gain is proven, and the winner is checked at that size. */
#include "tune/search/search.h"

#include "tune/cli/progress.h"
#include "tune/search/verdict.h"

#include <math.h>
#include <sys/param.h>

enum { MOST_RANKED = 5, MOST_CHALLENGERS = 3, ALWAYS_VERIFIED_SIZE = 20, STEADY_SIZE = 24 };

static const double RACING_SHARE = 0.4; /* of the time that is left; proofs, verifying and the floor get the rest */
static const double PROVING_OVERDRAFT = 0.25;     /* of the target's time, which later targets make up for */
static const double SECONDS_AN_ENTRY = 0.012;     /* three rounds of one policy on one case */
static const double USUAL_SECONDS_AN_ITEM = 5e-9; /* of verifying, on all cores */
static const double LARGE_GAIN = 1.05;
static const double VARIANT_MARGIN = 1.1; /* within which a variant's best is a finalist */
static const double UNSTEADY_NOISE = 0.1;

static double time_left(const search *self) {
    return self->end - tuner_now(self->owner);
}

static wt_status ask(search *self, const worker_request *request, worker_reply *reply) {
    show_progress(self);
    WT_TRY(worker_send(&self->owner->gpu, request));
    return tuner_receive(self->owner, reply);
}

static void admit(search *self, int size, int policy) {
    size_result *result = &self->results[size];
    if (policy == NO_POLICY || result->finalist_count == MAX_FINALISTS ||
        isinf(board_score(&self->board, policy, size)))
        return;
    for (int k = 0; k < result->finalist_count; k++)
        if (result->finalists[k] == policy)
            return;
    result->finalists[result->finalist_count++] = policy;
}

/* The sizes are decided from the largest down, so of the neighbours only the larger has a winner yet. */
static int neighbours_winner(const search *self, int size) {
    const int larger = size_after(self->board.sizes, size);
    return larger < SIZE_LIMIT ? self->results[larger].winner : NO_POLICY;
}

/* Stream times from the screening were taken beside busy compilers, so some are admitted on their cold time alone. */
static void pick_finalists(search *self, int size, double seconds) {
    const scoreboard *board = &self->board;
    const double affordable = (seconds / SECONDS_AN_ENTRY / self->subject.case_count - 2) / 2;
    const int limit = (int)fmin(fmax(affordable, 1), MOST_RANKED);
    int by_score[MOST_RANKED], by_cold[MOST_RANKED];
    const int count = board_rank(board, board_score, size, ANY_VARIANT, by_score, limit);
    board_rank(board, board_cold_time, size, ANY_VARIANT, by_cold, limit);
    self->results[size].finalist_count = 0;
    admit(self, size, self->results[size].fallback);
    admit(self, size, self->results[size].incumbent);
    admit(self, size, neighbours_winner(self, size));
    for (int variant = 0; count && variant < self->space.variant_count; variant++) {
        const int best = board_best(board, size, variant);
        if (best != NO_POLICY &&
            board_score(board, best, size) < board_score(board, by_score[0], size) * VARIANT_MARGIN)
            admit(self, size, best);
    }
    for (int k = 0; k < count; k++) {
        admit(self, size, by_score[k]);
        admit(self, size, by_cold[k]);
    }
}

/* Runs one policy alone, and holds any failure against it. */
static wt_status try_alone(search *self, worker_task task, int size, int policy, bool *failed) {
    worker_request request = search_request(self, task, size_bit(size));
    worker_reply reply;
    request_policy(self, &request, policy);
    WT_TRY(ask(self, &request, &reply));
    if (reply.outcome != TRIAL_OK)
        search_fail(self, policy, size, reply.outcome, reply.message);
    *failed |= reply.outcome != TRIAL_OK;
    return WT_OK;
}

/* Takes the policy that is most worth storing out of a list. */
static int take_preferred(const search *self, int size, int *policies, int *count) {
    const size_result *result = &self->results[size];
    const int neighbour = neighbours_winner(self, size);
    finalist finalists[MAX_FINALISTS];
    for (int k = 0; k < *count; k++)
        finalists[k] = (finalist){self->board.entries[policies[k]].timings[size],
                                  policies[k] == result->incumbent && result->defended,
                                  neighbour != NO_POLICY && search_share_kernel(self, policies[k], neighbour)};
    const int place = choose_finalist(finalists, *count), preferred = policies[place];
    policies[place] = policies[--*count];
    return preferred;
}

/* The finalists that get a proof, in order of preference. The incumbent needs no time to be left, so that a hurried run
 * does not undo a thorough one. Nor does the first, if it is a user's own or its gain looks large. */
static int pick_challengers(const search *self, int size, const lab_result *raced, int *challengers) {
    const size_result *result = &self->results[size];
    const double now = tuner_now(self->owner), budget = self->owner->budget;
    const bool in_time = now < fmin(self->end + (self->end - self->start) * PROVING_OVERDRAFT, budget);
    int promising[MAX_FINALISTS], left = 0, count = 0;
    for (int k = 0; k < result->finalist_count; k++)
        if (raced[k].promising)
            promising[left++] = result->finalists[k];
    while (left) {
        const int policy = take_preferred(self, size, promising, &left);
        const double gain = board_score(&self->board, result->fallback, size) / board_score(&self->board, policy, size);
        const int limit = in_time ? MOST_CHALLENGERS : search_is_users(self) || (gain > LARGE_GAIN && now < budget);
        if (count < limit || policy == result->incumbent)
            challengers[count++] = policy;
    }
    return count;
}

/* The winner is the first challenger whose gain is proven, or else the default. If the proof breaks off there is none,
 * and what is stored stays. */
static wt_status prove(search *self, int size, const lab_result *raced) {
    size_result *result = &self->results[size];
    int challengers[MAX_FINALISTS];
    const int count = pick_challengers(self, size, raced, challengers);
    worker_request request = search_request(self, TASK_PROVE, size_bit(size));
    worker_reply reply = {0};
    request_policy(self, &request, result->fallback);
    for (int k = 0; k < count; k++)
        request_policy(self, &request, challengers[k]);
    const wt_status status = count ? ask(self, &request, &reply) : WT_OK;
    if (status != WT_OK && status != WT_OUT_OF_MEMORY)
        return status;
    if (status != WT_OK || reply.outcome != TRIAL_OK) {
        progress_warn("the proof at 2^%d items broke off, so what is stored stays: %s", size, reply.message);
        return WT_OK;
    }
    result->winner = result->fallback;
    for (int k = 0; k < count && result->winner == result->fallback; k++) {
        if (!reply.by_policy[1 + k].promising)
            continue;
        result->winner = challengers[k];
        search_record(self, result->winner, size, reply.by_policy[1 + k].time);
        search_record(self, result->fallback, size, reply.by_policy[0].time);
    }
    return WT_OK;
}

/* Where the default does not work, any policy that does is a gain. */
static wt_status choose_winner(search *self, int size, const lab_result *raced) {
    size_result *result = &self->results[size];
    for (int k = 0; k < result->finalist_count; k++)
        search_record(self, result->finalists[k], size, raced[k].time);
    if (result->finalists[0] == result->fallback)
        return prove(self, size, raced);
    result->winner = take_preferred(self, size, result->finalists, &result->finalist_count);
    return WT_OK;
}

/* Whether the default and the incumbent each ran, or failed by its own fault. A busy GPU can make the default time out,
 * but an incumbent that may hang should not stay. */
static bool had_fair_hearing(const search *self, int size) {
    const board_entry *fallback = &self->board.entries[self->results[size].fallback];
    const board_entry *incumbent = &self->board.entries[self->results[size].incumbent];
    const board_entry *unheard = fallback->outcome == TRIAL_TIMED_OUT || is_mishap(fallback->reason) ? fallback
                                 : is_mishap(incumbent->reason)                                      ? incumbent
                                                                                                     : NULL;
    if (unheard)
        progress_warn("what is stored for 2^%d items stays, since the %s could not be timed: %s", size,
                      unheard == fallback ? "default" : "stored policy", unheard->reason);
    return !unheard;
}

/* If a race fails, those who fail alone are out, and the rest race again. */
static wt_status race(search *self, int size, double seconds) {
    size_result *result = &self->results[size];
    for (bool again = true; again && had_fair_hearing(self, size);) {
        pick_finalists(self, size, seconds);
        if (!result->finalist_count)
            break;
        worker_request request = search_request(self, TASK_RACE, size_bit(size));
        worker_reply reply;
        request.seconds = seconds;
        for (int k = 0; k < result->finalist_count; k++)
            request_policy(self, &request, result->finalists[k]);
        WT_TRY(ask(self, &request, &reply));
        if (reply.outcome == TRIAL_OK)
            return choose_winner(self, size, reply.by_policy);
        again = false;
        for (int k = 0; k < result->finalist_count; k++)
            WT_TRY(try_alone(self, TASK_RACE, size, result->finalists[k], &again));
        if (!again)
            progress_warn("the finalists at 2^%d items fail together, but not alone: %s", size, reply.message);
    }
    return WT_OK;
}

/* Those that have no winner, or one that has since failed at another size. */
static size_set undecided_sizes(search *self) {
    size_set undecided = 0;
    FOR_EACH_SIZE (size, self->board.sizes) {
        int *winner = &self->results[size].winner;
        if (*winner != NO_POLICY && self->board.entries[*winner].outcome != TRIAL_OK)
            *winner = NO_POLICY;
        undecided |= *winner == NO_POLICY ? size_bit(size) : 0;
    }
    return undecided;
}

static wt_status race_all(search *self, size_set sizes) {
    const double seconds = fmax(time_left(self), 0) * RACING_SHARE / __builtin_popcount(sizes);
    for (int size = size_before(sizes, SIZE_LIMIT); size; size = size_before(sizes, size))
        WT_TRY(race(self, size, seconds));
    return WT_OK;
}

/* Goes up through the sizes while there is time for the next, going by the last. A winner that would take
 * the default's place with few checks behind it is verified however long that takes. */
static wt_status verify_winners(search *self, size_set sizes, bool *failed) {
    double seconds_an_item = USUAL_SECONDS_AN_ITEM;
    FOR_EACH_SIZE (size, sizes) {
        const double start = tuner_now(self->owner);
        const int winner = self->results[size].winner;
        if (winner == NO_POLICY)
            continue;
        const bool must = size <= ALWAYS_VERIFIED_SIZE || search_is_users(self) ||
                          (winner != self->results[size].fallback && !self->kernels[winner].well_checked);
        if (!must && ldexp(seconds_an_item, size) > time_left(self) / 2)
            continue;
        WT_TRY(try_alone(self, TASK_VERIFY, size, winner, failed));
        seconds_an_item = ldexp(tuner_now(self->owner) - start, -size);
    }
    return WT_OK;
}

/* The largest sizes first, where the floor says most. Time that is saved goes to later searches, so a target whose
 * share is short gets the floor of one size. */
static wt_status measure_floors(search *self) {
    for (int size = size_before(self->board.sizes, SIZE_LIMIT); size; size = size_before(self->board.sizes, size)) {
        const bool is_due = !self->owner->is_hurried || size_after(self->board.sizes, size) == SIZE_LIMIT;
        const worker_request request =
            search_request(self, is_due && time_left(self) > 0 ? TASK_FLOOR : TASK_TRAFFIC, size_bit(size));
        worker_reply reply = {0};
        const wt_status status = ask(self, &request, &reply);
        if (status != WT_OK && status != WT_OUT_OF_MEMORY)
            return status;
        self->results[size].bytes = reply.bytes;
        self->results[size].floor = status == WT_OK ? reply.by_size[size] : (timing){0};
    }
    return WT_OK;
}

static void warn_if_unsteady(const search *self) {
    const int size = size_before(self->board.sizes, SIZE_LIMIT), winner = self->results[size].winner;
    const double noise = winner == NO_POLICY ? 0 : self->board.entries[winner].timings[size].noise;
    if (size >= STEADY_SIZE && noise > UNSTEADY_NOISE)
        progress_warn("timings vary by %.0f%%; the GPU may be busy with other work", 100 * noise);
}

static wt_status decide(search *self) {
    for (bool failed = true; failed;) {
        const size_set sizes = undecided_sizes(self);
        failed = false;
        WT_TRY(race_all(self, sizes));
        health_check(&self->owner->health);
        WT_TRY(verify_winners(self, sizes, &failed));
    }
    warn_if_unsteady(self);
    return measure_floors(self);
}

wt_status hold_finals(search *self) {
    const wt_status status = decide(self);
    undecided_sizes(self);
    return status;
}

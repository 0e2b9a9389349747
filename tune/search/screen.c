/* The first stage: the strategy proposes, the pool compiles, and the worker checks and times, all at once. */
#include "tune/search/search.h"

#include "tune/cli/progress.h"

#include <stdlib.h>
#include <string.h>

enum { RELATIVES_A_SIZE = 2, LOADING = -2 };

/* About how many calls a short search makes of each case at one size. */
enum { CALLS_A_SIZE = 120 };

/* At most so much is lost when a run is killed. */
static const double SAVE_PERIOD = 0.5;

/* Gives the worker the earliest proposal that has compiled, and leaves it in `running`. */
static wt_status dispatch(search *self, int *running) {
    for (int k = 0; k < self->queued; k++) {
        if (!self->queue[k].compiled)
            continue;
        const int policy = queue_take(self, k--);
        worker_request request = search_request(self, TASK_SCREEN, board_wanted(&self->board, policy));
        if (!request.sizes)
            continue;
        request_policy(self, &request, policy);
        request.geometry = self->kernels[policy].geometry;
        request.unsuited = request.sizes & ~self->space.points[policy].sizes;
        request.exhaustive = self->owner->settings->exhaustive;
        memcpy(request.best_cold, self->board.best_cold, sizeof request.best_cold);
        *running = policy;
        return worker_send(&self->owner->gpu, &request);
    }
    return WT_OK;
}

/* With no `reason`, it is the budget, which the run names once. */
static void keep_sizes(search *self, size_set kept, const char *reason) {
    const size_set dropped = self->subject.sizes & ~kept;
    if (dropped && reason)
        progress_warn("%s %s is not tuned from 2^%d items up: %s", self->subject.key.family, self->subject.key.problem,
                      size_after(dropped, 0), reason);
    self->is_cut_short |= dropped && !reason;
    self->board.sizes = self->subject.sizes &= kept;
}

static wt_status take_loaded(search *self, const worker_reply *reply) {
    if (reply->outcome != TRIAL_OK)
        return wt_fail(WT_INTERNAL_ERROR, "cannot load the data: %s", reply->message);
    if (!reply->sizes && self->owner->target_count == 1)
        return wt_fail(WT_OUT_OF_MEMORY, "%s", reply->message);
    keep_sizes(self, reply->sizes, reply->skipped && !self->owner->settings->wanted.sizes ? NULL : reply->message);
    return WT_OK;
}

/* Leaves out the sizes whose calls are so long that the finals alone would take the target's time. */
static void keep_affordable_sizes(search *self) {
    for (int size = size_after(self->board.sizes, size_after(self->board.sizes, 0)); size < SIZE_LIMIT;
         size = size_after(self->board.sizes, size))
        if (self->board.best_cold[size] * 1e-6 * CALLS_A_SIZE * self->subject.case_count > self->end - self->start &&
            self->board.entries[self->results[size].fallback].timed & size_bit(size))
            keep_sizes(self, size_bit(size) - 1, NULL);
}

static wt_status take_reply(search *self, int policy) {
    worker_reply reply;
    WT_TRY(tuner_receive(self->owner, &reply));
    if (policy == LOADING)
        return take_loaded(self, &reply);
    self->tried += !self->kernels[policy].screened;
    self->kernels[policy].screened = true;
    self->kernels[policy].well_checked = reply.thorough;
    if (reply.outcome != TRIAL_OK) {
        search_fail(self, policy, first_wanted_size(self, policy), reply.outcome, reply.message);
        return WT_OK;
    }
    FOR_EACH_SIZE (size, reply.sizes)
        search_record(self, policy, size, reply.by_size[size]);
    self->board.entries[policy].skipped |= reply.skipped;
    if (!self->owner->settings->wanted.sizes)
        keep_affordable_sizes(self);
    return WT_OK;
}

/* However short the time, the default and the incumbent get a hearing. A size with no policy that works may also take
 * the finals' time. */
static bool has_essentials(const search *self) {
    const bool overdue = tuner_now(self->owner) > self->end;
    FOR_EACH_SIZE (size, self->board.sizes) {
        const size_result *result = &self->results[size];
        if (board_wanted(&self->board, result->fallback) & size_bit(size) ||
            (!overdue && board_best(&self->board, size, ANY_VARIANT) == NO_POLICY) ||
            board_wanted(&self->board, result->incumbent) & size_bit(size))
            return false;
    }
    return true;
}

/* The worker comes first, so that the GPU never waits long. Nothing is proposed that would compile too late. */
static wt_status run_pipeline(search *self, double end) {
    for (int running = LOADING;;) {
        const double now = tuner_now(self->owner);
        self->proposing = now + self->compile_seconds < end || !has_essentials(self);
        const bool in_time = self->proposing || now < end;
        if (in_time && running == NO_POLICY)
            WT_TRY(dispatch(self, &running));
        if (running == NO_POLICY && (!in_time || (!self->queued && (self->exhausted || !self->proposing))))
            return WT_OK;
        if (now > self->saved_at + SAVE_PERIOD)
            WT_TRY(search_save(self));
        show_progress(self);
        bool replied;
        WT_TRY(tuner_wait(self->owner, running != NO_POLICY, &replied));
        if (replied) {
            WT_TRY(take_reply(self, running));
            running = NO_POLICY;
        }
    }
}

static int latest_first(const void *left, const void *right) {
    const int64_t a = ((const policy_record *)left)->tuned_at, b = ((const policy_record *)right)->tuned_at;
    return (a < b) - (a > b);
}

/* What won for the family's other problems is often close to what will win for this one. */
static wt_status start_from_relatives(search *self) {
    const record_filter family = {.family = self->subject.key.family};
    policy_record *stored;
    size_t count;
    int taken[SIZE_LIMIT] = {0};
    WT_TRY(records_policies(self->owner->database, &self->owner->device, &family, &stored, &count));
    if (count)
        qsort(stored, count, sizeof *stored, latest_first);
    for (size_t k = 0; k < count; k++) {
        const int policy = search_find(self, stored[k].policy), size = stored[k].key.size_class;
        if (policy != NO_POLICY && size > 0 && size < SIZE_LIMIT && self->space.points[policy].sizes & size_bit(size) &&
            taken[size]++ < RELATIVES_A_SIZE)
            strategy_start_from(self->strategy, policy);
    }
    free(stored);
    return WT_OK;
}

wt_status screen_prepare(search *self) {
    self->strategy = strategy_create(&self->board, STRATEGY_LOCAL, self->owner->settings->seed);
    self->proposing = true;
    if (!wt_family_of(&self->problem))
        strategy_trust_starts(self->strategy);
    FOR_EACH_SIZE (size, self->board.sizes) {
        strategy_start_from(self->strategy, self->results[size].fallback);
        strategy_start_from(self->strategy, self->results[size].incumbent);
    }
    return start_from_relatives(self);
}

wt_status screen_candidates(search *self, double end) {
    /* The target before this one has had its winners stored since screen_prepare. */
    wt_status status = start_from_relatives(self);
    if (status == WT_OK)
        status = run_pipeline(self, end);
    queue_close(self);
    return status;
}

/* Takes one target from what is stored, through the stages, and back into the database. */
#include "tune/search/search.h"

#include "tune/cli/memory.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

/* The part of a target's time that the finals get, the most seconds that they can use for each size and case, and the
 * part that loading may take, unless the sizes were asked for. */
static const double FINALS_SHARE = 0.4, FINALS_SECONDS = 0.5, LOADING_SHARE = 0.8;

/* A user's own call may be slow, and has a reference to run at its full size. */
static const double OWN_FINALS_SECONDS = 2;

/* With so many suited policies for each size, a hurried search would hardly reach the others, which are slow to list.
 */
enum { PLENTY_SUITED = 64 };

/* A folder's Lua may fail for a few policies alone, which are then out of the space. */
static size_set check_unlisted(void *context, const char *policy) {
    search *self = context;
    const char *pattern = self->owner->settings->policies;
    size_set sizes = size_bit(ANY_SIZE);
    if (pattern && fnmatch(pattern, policy, FNM_CASEFOLD | FNM_EXTMATCH) != 0)
        return 0;
    if (wt_check_policy(&self->problem, &self->owner->device, policy) != WT_OK)
        return 0;
    FOR_EACH_SIZE (size, self->subject.sizes) {
        const wt_problem problem = search_problem(self, size);
        sizes |= wt_check_policy(&problem, &self->owner->device, policy) == WT_OK ? size_bit(size) : 0;
    }
    self->matched = true;
    return sizes;
}

static wt_status offer_unlisted(search *self) {
    char *lines, *rest;
    WT_TRY(wt_unlisted_space(&self->problem, &self->owner->device, &lines));
    for (const char *variant = strtok_r(lines, " ", &rest); variant; variant = strtok_r(NULL, " ", &rest)) {
        const char *parameter = strtok_r(NULL, " ", &rest);
        space_offer(&self->space, variant, parameter, strtok_r(NULL, "\n", &rest));
        self->space.check = check_unlisted;
        self->space.context = self;
    }
    free(lines);
    return WT_OK;
}

/* A mistake in a folder that spoils its default is named at once, whether or not the space is listed. */
static wt_status check_default(const search *self, const char *policy) {
    wt_kernel kernel;
    wt_schedule *schedule;
    WT_TRY(wt_generate_steps(&self->problem, &self->owner->device, policy, &kernel, &schedule));
    free(kernel.source);
    free(schedule);
    return WT_OK;
}

/* Adds to `*count` too. */
static wt_status add_listed(search *self, int size, int *count) {
    const wt_problem problem = search_problem(self, size);
    const int before = self->space.count;
    WT_TRY(space_add_generated(&self->space, &problem, &self->owner->device, self->owner->settings->policies));
    self->matched |= self->space.count > before;
    *count += self->space.count - before;
    return WT_OK;
}

/* The default and the incumbent are in the space whatever the pattern, since a winner must beat them. */
static wt_status build_space(search *self) {
    const tuner *owner = self->owner;
    char defaults[SIZE_LIMIT][WT_RECORD_SIZE];
    wt_choice choices[SIZE_LIMIT];
    int suited = 0;
    FOR_EACH_SIZE (size, self->subject.sizes) {
        const wt_problem problem = search_problem(self, size);
        WT_TRY(wt_default_policy(&problem, &owner->device, defaults[size]));
        WT_TRY(wt_choose(&owner->store, &owner->device, &problem, NULL, NULL, &choices[size]));
        if (target_workload(&self->subject)->folder)
            WT_TRY(check_default(self, defaults[size]));
        WT_TRY(add_listed(self, size, &suited));
        space_add(&self->space, defaults[size], size);
        space_add(&self->space, choices[size].policy, size);
    }
    if (!owner->is_hurried || suited < PLENTY_SUITED * __builtin_popcount(self->subject.sizes))
        WT_TRY(add_listed(self, ANY_SIZE, &suited));
    WT_TRY(offer_unlisted(self));
    space_finish(&self->space);
    board_init(&self->board, &self->space, self->subject.sizes);
    search_grow(self);
    FOR_EACH_SIZE (size, self->subject.sizes)
        self->results[size] = (size_result){.fallback = space_find(&self->space, defaults[size]),
                                            .incumbent = space_find(&self->space, choices[size].policy),
                                            .defended = choices[size].tuned_here,
                                            .winner = NO_POLICY};
    return WT_OK;
}

/* Times that were taken on other data say little about the user's, but a lasting failure is one on any. */
static wt_status recall_trials(search *self) {
    const tuner *owner = self->owner;
    const record_filter filter = {self->subject.key.family, self->subject.key.problem, 0};
    const wt_problem problem = search_problem(self, size_after(self->subject.sizes, 0));
    trial_record *trials;
    size_t count;
    WT_TRY(records_mark_stale(owner->database, &owner->device, &problem));
    WT_TRY(records_trials(owner->database, &owner->device, &filter, &trials, &count));
    for (const trial_record *trial = trials; trial < trials + count && !owner->settings->fresh; trial++) {
        const int policy = search_find(self, trial->policy);
        const bool holds = trial->outcome == TRIAL_OK
                               ? !owner->settings->wanted.input.path && !owner->settings->wanted.recorded
                               : is_lasting_failure(trial->outcome, trial->reason);
        if (policy == NO_POLICY || trial->stale || !holds)
            continue;
        board_take_trial(&self->board, trial);
        self->kernels[policy].hash = trial->kernel;
    }
    for (int policy = 0; policy < self->space.count; policy++) {
        const board_entry *entry = &self->board.entries[policy];
        self->kernels[policy].screened =
            (entry->timed || entry->outcome != TRIAL_OK) && !board_wanted(&self->board, policy);
        self->recalled += self->kernels[policy].screened;
    }
    free(trials);
    return WT_OK;
}

/* A floor that there was no time to measure again is kept. */
static wt_status store_winner(search *self, int size) {
    tuner *owner = self->owner;
    const size_result *result = &self->results[size];
    const timing time = self->board.entries[result->winner].timings[size];
    const board_entry *usual = &self->board.entries[result->fallback];
    const timing fallback = usual->outcome == TRIAL_OK ? usual->timings[size] : (timing){0};
    const record_filter filter = {self->subject.key.family, self->subject.key.problem, size};
    policy_record record = {.key = self->subject.key,
                            .cold_us = time.cold,
                            .stream_us = time.stream,
                            .noise = time.noise,
                            .default_cold_us = fallback.cold,
                            .default_stream_us = fallback.stream,
                            .floor_cold_us = result->floor.cold,
                            .floor_stream_us = result->floor.stream,
                            .bytes = result->bytes};
    record.key.size_class = size;
    snprintf(record.policy, sizeof record.policy, "%s", self->space.points[result->winner].text);
    memcpy(record.cases, self->subject.names, sizeof record.cases);
    policy_record *earlier;
    size_t count;
    WT_TRY(records_policies(owner->database, &owner->device, &filter, &earlier, &count));
    if (count && !record.floor_cold_us && earlier->bytes == record.bytes) {
        record.floor_cold_us = earlier->floor_cold_us;
        record.floor_stream_us = earlier->floor_stream_us;
    }
    free(earlier);
    WT_TRY(records_put_policy(owner->database, &owner->device, &record));
    WT_TRY(records_put_policy(owner->winners, &owner->device, &record));
    return records_clear_observed(owner->database, &owner->device, &filter);
}

static wt_status store_results(search *self) {
    WT_TRY(search_save(self));
    WT_TRY(records_begin(self->owner->database));
    wt_status status = WT_OK;
    FOR_EACH_SIZE (size, self->board.sizes)
        if (status == WT_OK && self->results[size].winner != NO_POLICY)
            status = store_winner(self, size);
    const wt_family *folder = wt_family_of(&self->problem);
    if (status == WT_OK && folder)
        status = records_drop_old_editions(self->owner->database, &self->owner->device, folder->name, folder->edition);
    return records_end(self->owner->database, status);
}

static wt_status prepare(search *self) {
    WT_TRY(build_space(self));
    WT_TRY(recall_trials(self));
    return screen_prepare(self);
}

static search *search_create(tuner *owner, const target_list *targets, int index) {
    search *self = zeroed(1, sizeof *self);
    *self = (search){.owner = owner, .index = index, .subject = targets->items[index]};
    self->problem = target_problem(&self->subject);
    return self;
}

void search_destroy(search *self) {
    if (!self)
        return;
    queue_close(self);
    strategy_destroy(self->strategy);
    free(self->unsaved);
    free(self->kernels);
    board_release(&self->board);
    space_release(&self->space);
    free(self);
}

/* A failure is met again, and reported, when that target's turn comes. */
static void prepare_next(tuner *owner, const target_list *targets) {
    if (owner->target_index + 1 == targets->count)
        return;
    search *next = search_create(owner, targets, owner->target_index + 1);
    if (prepare(next) == WT_OK)
        owner->next = next;
    else
        search_destroy(next);
}

/* The worker loads the data while spaces are listed and the first kernels compile. */
static wt_status run_stages(search *self, const target_list *targets) {
    const double seconds = self->end - self->start;
    const int cells = __builtin_popcount(self->subject.sizes) * self->subject.case_count;
    worker_request load = search_request(self, TASK_LOAD, self->subject.sizes);
    load.seconds = self->owner->settings->wanted.sizes ? seconds : seconds * LOADING_SHARE;
    WT_TRY(worker_send(&self->owner->gpu, &load));
    if (!self->strategy)
        WT_TRY(prepare(self));
    prepare_next(self->owner, targets);
    WT_TRY(screen_candidates(self,
                             self->end - fmin(seconds * FINALS_SHARE,
                                              cells * (search_is_users(self) ? OWN_FINALS_SECONDS : FINALS_SECONDS))));
    WT_TRY(search_save(self));
    return self->board.sizes ? hold_finals(self) : WT_OK;
}

wt_status search_target(tuner *owner, const target_list *targets, double end) {
    search *self = owner->current = owner->next ? owner->next : search_create(owner, targets, owner->target_index);
    owner->next = NULL;
    self->start = tuner_now(owner);
    self->end = end;
    wt_status status = run_stages(self, targets);
    if (status == WT_OK || status == RUN_INTERRUPTED || status == RUN_OUT_OF_TIME) {
        const wt_status stored = store_results(self);
        status = stored == WT_OK ? status : stored;
        if (stored == WT_OK)
            print_standings(self);
    } else if (status != WT_STORE_ERROR) {
        search_save(self);
    }
    owner->cut_short_count += self->is_cut_short;
    search_destroy(self);
    owner->current = NULL;
    return status;
}

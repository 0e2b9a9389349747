/* Sets a run up, shares its budget between the targets, and sums it up. */
#include "tune/search/search.h"

#include "tune/cli/memory.h"
#include "tune/cli/parse.h"
#include "tune/cli/progress.h"
#include "tune/search/splitting.h"

#include <math.h>
#include <sys/param.h>

/* The default budget, which keeps the whole matrix within five minutes. */
static const double SECONDS_A_TARGET = 15, MOST_SECONDS = 280;

/* With less than this for each target, some of the work is left out. */
static const double HURRIED_SECONDS = 4;

/* A wait for the database's lock is named from this part of the budget. */
static const double NOTABLE_WAIT = 0.1;

static wt_status open_gpu(tuner *self) {
    const run_settings *settings = self->settings;
    self->gpu = (worker){.options = settings->library,
                         .settings = {settings->gpu, settings->portable, settings->timeout, settings->wanted.input}};
    worker_reply reply;
    int compiler_version = 0;
    WT_TRY(worker_send(&self->gpu, &(worker_request){.task = TASK_OPEN}));
    WT_TRY(tuner_receive(self, &reply));
    if (reply.outcome != TRIAL_OK)
        return wt_fail(WT_INTERNAL_ERROR, "cannot open the GPU: %s", reply.message);
    self->device = reply.device;
    WT_TRY(wt_compiler_version(&compiler_version));
    health_open(&self->health, reply.pci_domain, reply.pci_bus, reply.pci_device);
    WT_TRY(records_put_device(self->winners, &self->device, reply.driver_version, compiler_version));
    return records_put_device(self->database, &self->device, reply.driver_version, compiler_version);
}

/* So that a run which was cut short goes on with what it did not reach. */
static wt_status put_untuned_first(tuner *self, target_list *targets) {
    for (int k = 0, untuned = 0; k < targets->count; k++) {
        const target subject = targets->items[k];
        const record_filter filter = {subject.key.family, subject.key.problem, 0};
        policy_record *policies;
        size_t count;
        size_set missing = subject.sizes;
        WT_TRY(records_policies(self->database, &self->device, &filter, &policies, &count));
        for (size_t each = 0; each < count; each++)
            missing &= ~size_bit(policies[each].key.size_class);
        free(policies);
        if (!missing)
            continue;
        for (int place = k; place > untuned; place--)
            targets->items[place] = targets->items[place - 1];
        targets->items[untuned++] = subject;
    }
    return WT_OK;
}

/* Each further case adds timing and loading, but no compiling. Each size adds a little of all three, and the largest
 * much loading. */
static double weight(const target *subject) {
    double of_cases = 0.2;
    FOR_EACH_SIZE (size, subject->sizes)
        of_cases += 0.1 + ldexp(0.5, size - WT_GREATEST_SIZE_CLASS);
    const double effort = target_workload(subject) ? target_workload(subject)->effort : 0;
    return fmax(effort, 1) * (0.4 + 0.1 * __builtin_popcount(subject->sizes) + of_cases * subject->case_count);
}

/* Each target gets its share of what is left, so time that one saves or overdraws is spread over the rest. */
static wt_status tune_targets(tuner *self, const target_list *targets) {
    double weights = 0;
    for (int k = 0; k < targets->count; k++)
        weights += weight(&targets->items[k]);
    self->target_count = targets->count;
    for (; self->target_index < targets->count; self->target_index++) {
        const target *subject = &targets->items[self->target_index];
        const double now = tuner_now(self);
        if (now >= self->budget)
            return RUN_OUT_OF_TIME;
        WT_TRY(search_target(self, targets, now + (self->budget - now) * weight(subject) / weights));
        weights -= weight(subject);
    }
    return WT_OK;
}

static wt_status sum_up(tuner *self, wt_status status) {
    policy_record *winners;
    size_t count;
    WT_TRY(records_policies(self->winners, &self->device, NULL, &winners, &count));
    free(winners);
    if (self->settings->json)
        WT_TRY(records_export(self->winners, &(export_options){.policies_only = true}, stdout));
    else if (self->target_count)
        printf("\nStored %lld %s in %s after %.0f s.\n", COUNTED(count, "policy", "policies"), self->store.database,
               tuner_now(self));
    else if (status == WT_OK)
        puts(self->settings->observed ? "No observed problem is waiting to be tuned." : "This shard has no problems.");
    if (status != RUN_INTERRUPTED && wt_seconds_locked_out() > NOTABLE_WAIT * self->budget) {
        wt_set_message(
            "the database %s was locked by another program for %.1f s of the budget: run again when that has finished",
            self->store.database, wt_seconds_locked_out());
        if (status == RUN_OUT_OF_TIME && !count)
            return WT_STORE_ERROR;
        progress_warn("%s", wt_message());
    }
    if (self->cut_short_count)
        progress_warn("the budget was too short for the largest sizes of %lld %s; give a longer --budget, or --sizes",
                      COUNTED(self->cut_short_count, "problem", "problems"));
    if (status == RUN_OUT_OF_TIME && !count)
        return wt_fail(status, "the budget ran out before anything was tuned; run again, or give a longer --budget");
    if (status == RUN_OUT_OF_TIME)
        progress_warn("the budget ran out with %d of %d problems finished; run again to go on", self->target_index,
                      self->target_count);
    else if (status == WT_OK && self->target_count && !count)
        return wt_fail(WT_INTERNAL_ERROR, "no size has a winner, for the reasons above");
    return status == RUN_OUT_OF_TIME ? WT_OK : status;
}

static wt_status tune(tuner *self, target_list *targets) {
    const run_settings *settings = self->settings;
    WT_TRY(open_gpu(self));
    if (settings->observed)
        WT_TRY(targets_of_observed(&settings->wanted, self->database, &self->device, targets));
    targets_keep_shard(targets, settings->shard, settings->shards, settings->observed);
    WT_TRY(put_untuned_first(self, targets));
    if (!settings->budget && !settings->exhaustive)
        self->budget = fmin(SECONDS_A_TARGET * targets->count, MOST_SECONDS);
    self->is_hurried = !settings->exhaustive && self->budget < HURRIED_SECONDS * targets->count;
    if (!settings->json && targets->count)
        printf("Tuning %lld %s on %s (sm_%d, %d SMs).\n", COUNTED(targets->count, "problem", "problems"),
               self->device.name, self->device.arch, self->device.sm_count);
    fflush(stdout);
    return tune_targets(self, targets);
}

/* What needs no GPU comes first, so that a mistake is named at once. */
static wt_status run(tuner *self, target_list *targets) {
    const run_settings *settings = self->settings;
    if (!settings->observed)
        WT_TRY(targets_of_cases(&settings->wanted, targets));
    if (!settings->observed && !settings->wanted.recorded)
        targets_split_by_size(targets);
    WT_TRY(wt_store_init(&self->store, &settings->library));
    WT_TRY(records_open(self->store.database, RECORDS_WRITE, &self->database));
    WT_TRY(records_load(NULL, 0, &self->winners));
    /* The worker's threads must not spin between its parallel loops, since the compilers need those cores. */
    setenv("OMP_WAIT_POLICY", "passive", false);
    /* The worker and this process each need a core. */
    self->pool_size = settings->jobs ? settings->jobs : MIN(MAX(usable_cores() - 2, 2), POOL_MAX_SIZE);
    WT_TRY(pool_create(&settings->library, self->pool_size, &self->pool));
    tuner_catch_signals();
    const wt_status status = tune(self, targets);
    progress_clear();
    return status == WT_OK || status == RUN_OUT_OF_TIME || status == RUN_INTERRUPTED ? sum_up(self, status) : status;
}

wt_status run_tuner(const run_settings *settings) {
    tuner self = {.settings = settings,
                  .start_microseconds = timer_now_microseconds(),
                  .budget = settings->budget ? settings->budget : INFINITY};
    target_list targets = {0};
    const wt_status status = run(&self, &targets);
    search_destroy(self.next);
    child_stop(&self.gpu.process);
    pool_destroy(self.pool);
    records_close(self.winners);
    records_close(self.database);
    wt_store_release(&self.store);
    targets_release(&targets);
    return status;
}

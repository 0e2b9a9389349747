/* Answers the strategy's proposals from a recording. */
#include "tune/search/simulation.h"

#include "tune/cli/memory.h"

#include <math.h>

void recording_init(recording *self, const wt_device *device, const trial_record *trials, size_t count) {
    size_set sizes = 0;
    *self = (recording){0};
    for (const trial_record *trial = trials; trial < trials + count; trial++) {
        space_add(&self->space, trial->policy, trial->key.size_class);
        sizes |= trial->outcome == TRIAL_OK && trial->cold_us > 0 ? size_bit(trial->key.size_class) : 0;
    }
    space_finish(&self->space);
    board_init(&self->truth, &self->space, sizes);
    for (size_t k = 0; k < 2 * count; k++) {
        /* The stale ones go first, so that the fresh ones replace them. */
        trial_record trial = trials[k % count];
        if (trial.stale != (k < count))
            continue;
        trial.stale = false;
        board_take_trial(&self->truth, &trial);
    }
    FOR_EACH_SIZE (size, sizes) {
        wt_problem problem = record_problem(&trials->key);
        char policy[WT_RECORD_SIZE];
        problem.size_class = size;
        const bool known = wt_default_policy(&problem, device, policy) == WT_OK;
        self->defaults[size] = known ? space_find(&self->space, policy) : NO_POLICY;
    }
}

void recording_release(recording *self) {
    board_release(&self->truth);
    space_release(&self->space);
}

static void reveal(const scoreboard *truth, scoreboard *known, int policy) {
    const board_entry *entry = &truth->entries[policy];
    if (entry->outcome != TRIAL_OK)
        board_fail(known, policy, entry->outcome, entry->reason);
    else
        FOR_EACH_SIZE (size, entry->timed)
            board_record(known, policy, size, entry->timings[size]);
}

static double shortfall(const scoreboard *truth, const scoreboard *known) {
    double sum = 0;
    int sizes = 0;
    FOR_EACH_SIZE (size, truth->sizes) {
        const int found = board_best(known, size, ANY_VARIANT), best = board_best(truth, size, ANY_VARIANT);
        if (best == NO_POLICY)
            continue;
        sum += found == NO_POLICY ? INFINITY : log(board_score(truth, found, size) / board_score(truth, best, size));
        sizes++;
    }
    return sizes ? expm1(sum / sizes) : INFINITY;
}

void simulate_in_stages(const recording *self, simulation plan, const int *stages, int stage_count, double *gaps) {
    scoreboard known;
    board_init(&known, &self->space, self->truth.sizes);
    strategy *searcher = strategy_create(&known, plan.kind, plan.seed);
    FOR_EACH_SIZE (size, known.sizes)
        strategy_start_from(searcher, self->defaults[size]);
    strategy_trust_starts(searcher); /* only built-in families have defaults here */
    int *proposals = zeroed((size_t)plan.trials, sizeof *proposals);
    for (int turn = 0, oldest = 1 - plan.ahead, stage = 0; stage < stage_count; turn++, oldest++) {
        if (turn < plan.trials)
            proposals[turn] = strategy_propose(searcher);
        if (oldest >= 0 && oldest < plan.trials && proposals[oldest] != NO_POLICY)
            reveal(&self->truth, &known, proposals[oldest]);
        while (stage < stage_count && stages[stage] <= oldest + 1)
            gaps[stage++] = shortfall(&self->truth, &known);
    }
    free(proposals);
    strategy_destroy(searcher);
    board_release(&known);
}

double simulate(const recording *self, simulation plan) {
    double gap;
    simulate_in_stages(self, plan, &plan.trials, 1, &gap);
    return gap;
}

/* Local search with restarts. The sizes take turns. Each step leaves from a good policy for one of its neighbours,
 * and what each parameter's values have been worth so far says which. A policy that has often been left loses its
 * appeal, which sends the search to the next best ones, in other variants too. */
#include "tune/search/strategy.h"

#include "tune/cli/memory.h"
#include "tune/workloads/job.h"

#include <math.h>
#include <sys/param.h>

enum { RESTART_PERIOD = 8, FITTING_PASSES = 4, MOST_CHANGES = 3 };

/* All in the logarithm of time, so 0.01 is one per cent. */
static const double WEARINESS = 0.004; /* what each departure from a policy adds to its score */
static const double STEP_COST = 0.02;  /* of changing a parameter */
static const double CURIOSITY = 0.05;  /* what a value that was never tried is hoped to gain */
static const double JITTER = 0.01;
static const double WORST_LOSS = 0.5; /* how much slower a slow policy is says little about fast ones */

struct strategy {
    const scoreboard *board;
    strategy_kind kind;
    uint64_t seed, draws;
    bool *proposed;
    int (*departures)[SIZE_LIMIT];
    int *starts, start_count, next_start;
    int next_variant; /* each is tried once before the search proper */
    int size;
};

/* What each value of each parameter adds to a variant's score at one size, and how often it was tried. */
typedef struct effects {
    double of[SPACE_MAX_PARAMETERS][SPACE_MAX_LEVELS];
    int tries[SPACE_MAX_PARAMETERS][SPACE_MAX_LEVELS];
} effects;

strategy *strategy_create(const scoreboard *board, strategy_kind kind, uint64_t seed) {
    const size_t count = (size_t)board->space->count;
    strategy *self = zeroed(1, sizeof *self);
    *self = (strategy){.board = board,
                       .kind = kind,
                       .seed = seed,
                       .proposed = zeroed(count, sizeof *self->proposed),
                       .departures = zeroed(count, sizeof *self->departures)};
    return self;
}

void strategy_destroy(strategy *self) {
    if (!self)
        return;
    free(self->proposed);
    free(self->departures);
    free(self->starts);
    free(self);
}

void strategy_start_from(strategy *self, int policy) {
    if (policy == NO_POLICY)
        return;
    self->starts = make_room(self->starts, (size_t)self->start_count, sizeof *self->starts);
    self->starts[self->start_count++] = policy;
}

static double draw(strategy *self) {
    return job_uniform(self->seed, self->draws++);
}

static bool is_open(const strategy *self, int policy, size_set sizes) {
    return !self->proposed[policy] && board_wanted(self->board, policy) & sizes;
}

static int random_policy(strategy *self, int first, int end, size_set sizes) {
    int chosen = NO_POLICY;
    for (int policy = first, seen = 0; policy < end; policy++)
        if (is_open(self, policy, sizes) && draw(self) * ++seen < 1)
            chosen = policy;
    return chosen;
}

static int random_of_variant(strategy *self, int variant, size_set sizes) {
    const int *starts = self->board->space->variant_starts;
    return random_policy(self, starts[variant], starts[variant + 1], sizes);
}

/* A random point of a random variant. One that keeps failing, which may cost a new worker each time, is drawn less. */
static int restart(strategy *self) {
    const policy_space *space = self->board->space;
    int chosen = NO_POLICY;
    double total = 0;
    for (int variant = 0; variant < space->variant_count; variant++) {
        double worked = 1, failed = 0;
        for (int policy = space->variant_starts[variant]; policy < space->variant_starts[variant + 1]; policy++) {
            failed += self->board->entries[policy].outcome != TRIAL_OK;
            worked += self->board->entries[policy].timed != 0;
        }
        const int policy = random_of_variant(self, variant, size_bit(self->size));
        const double weight = policy == NO_POLICY ? 0 : pow(worked / (worked + failed), 3);
        total += weight;
        if (draw(self) * total < weight)
            chosen = policy;
    }
    return chosen;
}

/* Moves one parameter's effects toward what the residuals say, held back as if each value had one neutral trial. */
static void fit_parameter(effects *model, int parameter, const space_point *points, double *residuals, int count) {
    double sums[SPACE_MAX_LEVELS] = {0}, weights[SPACE_MAX_LEVELS] = {0}, *of = model->of[parameter];
    for (int k = 0; k < count; k++) {
        const int level = points[k].levels[parameter];
        residuals[k] += of[level];
        if (!isnan(residuals[k])) {
            sums[level] += residuals[k];
            weights[level]++;
        }
    }
    for (int level = 0; level < SPACE_MAX_LEVELS; level++)
        of[level] = sums[level] / (weights[level] + 1);
    for (int k = 0; k < count; k++)
        residuals[k] -= of[points[k].levels[parameter]];
}

static void fit_effects(const strategy *self, int variant, effects *model) {
    const scoreboard *board = self->board;
    const int first = board->space->variant_starts[variant], count = board->space->variant_starts[variant + 1] - first;
    const space_point *points = &board->space->points[first];
    const double best = board_score(board, board_best(board, self->size, variant), self->size);
    double *residuals = zeroed((size_t)count, sizeof *residuals), sum = 0, known = 0;
    *model = (effects){0};
    for (int k = 0; k < count; k++) {
        const board_entry *entry = &board->entries[first + k];
        const bool is_known = entry->outcome != TRIAL_OK || entry->timed & size_bit(self->size);
        residuals[k] = is_known ? fmin(log(board_score(board, first + k, self->size) / best), WORST_LOSS) : NAN;
        sum += is_known ? residuals[k] : 0;
        known += is_known;
        for (int parameter = 0; parameter < SPACE_MAX_PARAMETERS; parameter++)
            model->tries[parameter][points[k].levels[parameter]] += is_known || self->proposed[first + k];
    }
    for (int k = 0; k < count; k++)
        residuals[k] -= sum / known;
    for (int pass = 0; pass < FITTING_PASSES * SPACE_MAX_PARAMETERS; pass++)
        fit_parameter(model, pass % SPACE_MAX_PARAMETERS, points, residuals, count);
    free(residuals);
}

/* What a step is expected to add to the score; infinite if it is too long to be one. */
static double step_cost(const effects *model, const space_point *from, const space_point *to) {
    double cost = 0;
    int changes = 0;
    for (int parameter = 0; parameter < SPACE_MAX_PARAMETERS; parameter++) {
        const int old = from->levels[parameter], new = to->levels[parameter];
        if (old == new)
            continue;
        changes++;
        cost += STEP_COST * sqrt(abs(new - old)) + model->of[parameter][new] - model->of[parameter][old] -
                CURIOSITY / (1 + model->tries[parameter][new]);
    }
    return changes <= MOST_CHANGES ? cost : INFINITY;
}

static int best_neighbour(strategy *self, int centre) {
    const policy_space *space = self->board->space;
    const int variant = space->points[centre].variant;
    effects model;
    fit_effects(self, variant, &model);
    int chosen = NO_POLICY;
    double least = INFINITY;
    for (int policy = space->variant_starts[variant]; policy < space->variant_starts[variant + 1]; policy++) {
        if (!is_open(self, policy, size_bit(self->size)))
            continue;
        const double cost = step_cost(&model, &space->points[centre], &space->points[policy]) + JITTER * draw(self);
        if (cost < least) {
            least = cost;
            chosen = policy;
        }
    }
    return chosen;
}

static int step(strategy *self) {
    int centre = NO_POLICY;
    double least = INFINITY;
    for (int policy = 0; policy < self->board->space->count; policy++) {
        const double appeal =
            log(board_score(self->board, policy, self->size)) + WEARINESS * self->departures[policy][self->size];
        if (appeal < least) {
            least = appeal;
            centre = policy;
        }
    }
    if (centre == NO_POLICY)
        return NO_POLICY;
    const int neighbour = best_neighbour(self, centre);
    self->departures[centre][self->size] += neighbour == NO_POLICY ? self->board->space->count : 1;
    return neighbour;
}

static int choose(strategy *self) {
    const size_set sizes = self->board->sizes;
    while (self->next_start < self->start_count)
        if (is_open(self, self->starts[self->next_start++], sizes))
            return self->starts[self->next_start - 1];
    int chosen = NO_POLICY;
    if (self->kind == STRATEGY_LOCAL) {
        while (chosen == NO_POLICY && self->next_variant < self->board->space->variant_count)
            chosen = random_of_variant(self, self->next_variant++, sizes);
        self->size = size_after(sizes, self->size);
        if (self->size == SIZE_LIMIT)
            self->size = size_after(sizes, 0);
        if (chosen == NO_POLICY && draw(self) * RESTART_PERIOD >= 1)
            chosen = step(self);
        if (chosen == NO_POLICY)
            chosen = restart(self);
    }
    return chosen == NO_POLICY ? random_policy(self, 0, self->board->space->count, sizes) : chosen;
}

int strategy_propose(strategy *self) {
    const int policy = self->board->sizes ? choose(self) : NO_POLICY;
    if (policy != NO_POLICY)
        self->proposed[policy] = true;
    return policy;
}

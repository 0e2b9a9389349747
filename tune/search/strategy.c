/* Bayesian optimisation. The sizes take turns. For each proposal a model is fitted to the results at one size, and the
 * candidate with the best optimistic prediction wins. A policy can hope for much because it is like fast ones, or
 * because it is unlike any that was tried, which is how the search leaves a local optimum. */
#include "tune/search/strategy.h"

#include "tune/cli/memory.h"
#include "tune/search/model.h"
#include "tune/search/moves.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* The candidates for one proposal: from anywhere, near the fastest policies, and near the best candidate so far. */
enum { FAR_CANDIDATES = 256, NEAR_CANDIDATES = 256, CLIMBING_CANDIDATES = 128 };

/* Of more results than the model takes, it gets so many of the fastest and a random sample of the rest. */
enum { ALWAYS_KEPT = MODEL_MAX_RESULTS / 4 };

/* The model learns at every proposal up to so many results, and ever more seldom after that. */
enum { EAGER_RESULTS = 64 };

/* A variant's `suits` holds what won on the GPU that its author had. Policies that suit a size go first. After so many
 * trials the others get every fourth turn of a size, and every turn at a size where one is in the lead. */
enum { SUITED_TRIALS = 16, UNSUITED_PERIOD = 4 };

/* The least unit of loss, in the logarithm of time. Smaller differences are noise. */
static const double LEAST_SPREAD = 0.01;

typedef struct result {
    int policy;
    double score;
} result;

typedef struct sweep {
    uint64_t turn;
    int refusals; /* in a row */
} sweep;

struct strategy {
    scoreboard *board;
    strategy_kind kind;
    dice random;
    model *model;
    bool *proposed;
    int point_count;  /* that `proposed` covers */
    index_list tried; /* the policies that have results or were proposed, the latest last */
    index_list starts;
    int next_start;
    int next_variant;        /* each is tried once before the search proper */
    int size, round;         /* whose turn it is, and how often all the sizes have had theirs */
    sweep *sweeps;           /* one for each variant */
    int *candidate, *leader; /* levels: those being weighed, and the best so far for this proposal */
};

/* The terms on which one proposal's candidates are weighed. */
typedef struct contest {
    size_set sizes;  /* a candidate must be wanted at one of them */
    bool unsuited;   /* it need not suit that size */
    float boldness;  /* in standard deviations; it grows slowly with the trials, as in GP-UCB */
    float best_hope; /* the leader's; infinite until there is one */
} contest;

strategy *strategy_create(scoreboard *board, strategy_kind kind, uint64_t seed) {
    const policy_space *space = board->space;
    strategy *self = zeroed(1, sizeof *self);
    *self = (strategy){.board = board,
                       .kind = kind,
                       .random = {.seed = seed},
                       .model = model_create(space),
                       .sweeps = zeroed((size_t)space->variant_count, sizeof(sweep)),
                       .candidate = zeroed((size_t)space->axis_count, sizeof(int)),
                       .leader = zeroed((size_t)space->axis_count, sizeof(int))};
    return self;
}

void strategy_destroy(strategy *self) {
    if (!self)
        return;
    model_destroy(self->model);
    free(self->proposed);
    free(self->tried.items);
    free(self->starts.items);
    free(self->sweeps);
    free(self->candidate);
    free(self->leader);
    free(self);
}

void strategy_start_from(strategy *self, int policy) {
    if (policy != NO_POLICY)
        index_list_append(&self->starts, policy);
}

static void take_new_points(strategy *self) {
    for (; self->point_count < self->board->space->count; self->point_count++) {
        const int policy = self->point_count;
        self->proposed = make_room(self->proposed, (size_t)policy, sizeof *self->proposed);
        self->proposed[policy] = false;
        if (self->board->entries[policy].timed || self->board->entries[policy].outcome != TRIAL_OK)
            index_list_append(&self->tried, policy);
    }
}

static bool is_open(const strategy *self, int policy, size_set sizes) {
    return (policy >= self->point_count || !self->proposed[policy]) && board_wanted(self->board, policy) & sizes;
}

static bool is_withheld(const strategy *self, int policy, size_set sizes) {
    return board_withheld(self->board, policy) & sizes;
}

static int unbind(strategy *self, int policy) {
    if (policy != NO_POLICY)
        self->board->entries[policy].unbound = true;
    return policy;
}

static int fastest_first(const void *left, const void *right) {
    const result *a = left, *b = right;
    return a->score == b->score ? a->policy - b->policy : a->score < b->score ? -1 : 1;
}

/* A loss is the logarithm of a score, in units of the way from the best to the median. It levels off beyond the median,
 * since how slow a slow policy is says little about the fast ones. A failure has the greatest loss, 1. */
static void take_results(strategy *self, result *results, int count, evidence *known) {
    qsort(results, (size_t)count, sizeof *results, fastest_first);
    int working = 0;
    while (working < count && isfinite(results[working].score))
        working++;
    const double spread = working ? fmax(log(results[working / 2].score / results[0].score), LEAST_SPREAD) : 1;
    for (int k = 0; k < count; k++) {
        if (k >= ALWAYS_KEPT && dice_below(&self->random, count - k) >= MODEL_MAX_RESULTS - known->results)
            continue;
        known->policies[known->results] = results[k].policy;
        known->losses[known->results++] =
            k < working ? (float)tanh(log(results[k].score / results[0].score) / spread) : 1;
    }
}

/* Gathers the evidence at the size whose turn it is, the fastest first. */
static void gather(strategy *self, evidence *known) {
    const scoreboard *board = self->board;
    const size_set size = size_bit(self->size);
    result *results = zeroed((size_t)self->tried.count, sizeof *results);
    int pending[MODEL_MAX_PENDING], count = 0;
    *known = (evidence){0};
    for (int k = self->tried.count - 1; k >= 0; k--) {
        const int policy = self->tried.items[k];
        const board_entry *entry = &board->entries[policy];
        if (!((board->space->points[policy].sizes | entry->timed) & size) && !entry->unbound)
            continue;
        if (!(board_wanted(board, policy) & size))
            results[count++] = (result){policy, board_score(board, policy, self->size)};
        else if (self->proposed[policy] && known->pending < MODEL_MAX_PENDING)
            pending[known->pending++] = policy;
    }
    take_results(self, results, count, known);
    memcpy(&known->policies[known->results], pending, (size_t)known->pending * sizeof *pending);
    free(results);
}

static bool is_wanted(const strategy *self, space_answer answer, const contest *terms) {
    if (answer.policy == NO_POLICY)
        return answer.sizes & (terms->sizes | (terms->unsuited ? size_bit(ANY_SIZE) : 0));
    return is_open(self, answer.policy, terms->sizes) ||
           (terms->unsuited && is_withheld(self, answer.policy, terms->sizes));
}

static void copy_levels(const strategy *self, int *to, const int *from) {
    memcpy(to, from, (size_t)self->board->space->axis_count * sizeof *to);
}

/* The space's check may be slow, so it comes last. */
static void weigh_candidate(strategy *self, contest *terms) {
    policy_space *space = self->board->space;
    space_answer answer;
    if (space_recall(space, self->candidate, &answer) && !is_wanted(self, answer, terms))
        return;
    const float hope = model_hope(self->model, self->candidate, terms->boldness, terms->best_hope);
    if (hope < terms->best_hope && is_wanted(self, space_ask(space, self->candidate), terms)) {
        terms->best_hope = hope;
        copy_levels(self, self->leader, self->candidate);
    }
}

static void weigh_neighbour(strategy *self, contest *terms, const int *centre) {
    copy_levels(self, self->candidate, centre);
    move_nearby(self->board->space, &self->random, self->candidate);
    weigh_candidate(self, terms);
}

static bool takes_unsuited(strategy *self, const evidence *known) {
    const space_point *points = self->board->space->points;
    if (self->tried.count < SUITED_TRIALS)
        return false;
    return (known->results && !(points[known->policies[0]].sizes & size_bit(self->size))) ||
           (self->round + self->size / 2) % UNSUITED_PERIOD == 0;
}

static int most_promising(strategy *self, int variant) {
    const policy_space *space = self->board->space;
    const bool anywhere = variant == ANY_VARIANT;
    dice *random = &self->random;
    evidence known;
    gather(self, &known);
    model_fit(self->model, &known);
    contest terms = {.sizes = anywhere ? size_bit(self->size) : self->board->sizes,
                     .unsuited = anywhere && takes_unsuited(self, &known),
                     .boldness = sqrtf(2 * logf((float)self->tried.count + 2)),
                     .best_hope = INFINITY};
    for (int k = 0; k < FAR_CANDIDATES; k++) {
        move_anywhere(space, random, anywhere ? dice_below(random, space->variant_count) : variant, self->candidate);
        weigh_candidate(self, &terms);
    }
    for (int k = 0; k < NEAR_CANDIDATES && anywhere && known.results; k++) {
        const int rank = (int)(pow(dice_uniform(random), 3) * known.results);
        weigh_neighbour(self, &terms, space->points[known.policies[rank]].levels);
    }
    for (int k = 0; k < CLIMBING_CANDIDATES && anywhere && isfinite(terms.best_hope); k++)
        weigh_neighbour(self, &terms, self->leader);
    if (dice_below(random, self->tried.count) < EAGER_RESULTS)
        model_learn(self->model);
    const int policy = isfinite(terms.best_hope) ? board_discover(self->board, self->leader) : NO_POLICY;
    return policy != NO_POLICY && is_withheld(self, policy, terms.sizes) && terms.unsuited ? unbind(self, policy)
                                                                                           : policy;
}

static int random_point(strategy *self, bool (*is_eligible)(const strategy *, int policy, size_set)) {
    int chosen = NO_POLICY;
    for (int policy = 0, seen = 0; policy < self->board->space->count; policy++)
        if (is_eligible(self, policy, self->board->sizes) && dice_uniform(&self->random) * ++seen < 1)
            chosen = policy;
    return chosen;
}

static int next_of_sweep(strategy *self, int variant) {
    const policy_space *space = self->board->space;
    sweep *at = &self->sweeps[variant];
    while (space->variants[variant].unlisted && at->refusals < STRATEGY_PATIENCE &&
           move_in_turn(space, self->random.seed, variant, at->turn++, self->candidate)) {
        const int policy = board_discover(self->board, self->candidate);
        at->refusals = policy == NO_POLICY ? at->refusals + 1 : 0;
        if (policy != NO_POLICY && is_open(self, policy, self->board->sizes))
            return policy;
    }
    return NO_POLICY;
}

static int any_policy(strategy *self) {
    const int variants = self->board->space->variant_count;
    int chosen = random_point(self, is_open);
    for (int k = 0; k < variants && chosen == NO_POLICY; k++)
        chosen = next_of_sweep(self, (self->tried.count + k) % variants);
    return chosen == NO_POLICY ? unbind(self, random_point(self, is_withheld)) : chosen;
}

static int choose(strategy *self) {
    const size_set sizes = self->board->sizes;
    while (self->next_start < self->starts.count)
        if (is_open(self, self->starts.items[self->next_start++], sizes))
            return self->starts.items[self->next_start - 1];
    int chosen = NO_POLICY;
    if (self->kind == STRATEGY_LOCAL) {
        self->size = size_after(sizes, self->size);
        if (self->size == SIZE_LIMIT) {
            self->size = size_after(sizes, 0);
            self->round++;
        }
        while (chosen == NO_POLICY && self->next_variant < self->board->space->variant_count)
            chosen = most_promising(self, self->next_variant++);
        if (chosen == NO_POLICY)
            chosen = most_promising(self, ANY_VARIANT);
    }
    return chosen == NO_POLICY ? any_policy(self) : chosen;
}

int strategy_propose(strategy *self) {
    take_new_points(self);
    const int policy = self->board->sizes && self->board->space->variant_count ? choose(self) : NO_POLICY;
    take_new_points(self);
    if (policy != NO_POLICY) {
        if (!self->board->entries[policy].timed && !self->proposed[policy])
            index_list_append(&self->tried, policy);
        self->proposed[policy] = true;
    }
    return policy;
}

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

/* In the logarithm of time: the least spread, since smaller differences are noise; and the unit of a gentle loss, in
 * spreads and at most. */
static const double LEAST_SPREAD = 0.01, SPREADS_A_UNIT = 3, GREATEST_UNIT = 1;

/* When the fastest few results are this close, the search is on a plateau, and more policies like them gain little.
 * Most proposals must then give up some value that all the leaders have. That ends when the model has all the
 * results that it can take. */
enum { PLATEAU_RESULTS = 4, LEADERS = 8, LEAST_PLATEAU_EVIDENCE = 16 };
static const double PLATEAU_MARGIN = 1.03, LEAVING_SHARE = 0.75;

/* How many neighbours of the starts a proposal draws, in search of one that is open. */
enum { NEIGHBOUR_TRIES = 20 };

enum { NO_AXIS = -1 };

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
    bool trusts_starts;
    int next_variant;        /* each is tried once before the search proper */
    int size, round;         /* whose turn it is, and how often all the sizes have had theirs */
    sweep *sweeps;           /* one for each variant */
    int *candidate, *leader; /* levels: those being weighed, and the best so far for this proposal */
};

/* The terms on which one proposal's candidates are weighed. */
typedef struct contest {
    size_set sizes;                  /* a candidate must be wanted at one of them */
    bool unsuited;                   /* it need not suit that size */
    int shunned_axis, shunned_level; /* a value that it must not have, unless the axis is NO_AXIS */
    float boldness;                  /* in standard deviations; it grows slowly with the trials, as in GP-UCB */
    float best_hope;                 /* the leader's; infinite until there is one */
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

void strategy_trust_starts(strategy *self) {
    self->trusts_starts = true;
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

/* A loss rises from 0 for the best result toward 1, which is a failure's. `behind` is the logarithm of a score over the
 * best, and `spread` is that of the median. With few results it rises gently, so that slow ones show the trends. Later
 * it levels off beyond the median, since by then the trends would only keep the search from narrow optima. */
static float loss_of(double behind, double spread, int results) {
    return (float)(results < EAGER_RESULTS ? -expm1(-behind / fmin(SPREADS_A_UNIT * spread, GREATEST_UNIT))
                                           : tanh(behind / spread));
}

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
            k < working ? loss_of(log(results[k].score / results[0].score), spread, count) : 1;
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
    if (terms->shunned_axis != NO_AXIS && self->candidate[terms->shunned_axis] == terms->shunned_level)
        return;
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

static bool is_on_plateau(const strategy *self, const evidence *known) {
    return known->results >= LEAST_PLATEAU_EVIDENCE && known->results < MODEL_MAX_RESULTS &&
           board_score(self->board, known->policies[PLATEAU_RESULTS - 1], self->size) <
               board_score(self->board, known->policies[0], self->size) * PLATEAU_MARGIN;
}

/* Picks one of the values that all the leaders have, and that has an alternative. */
static void shun_shared_value(strategy *self, const evidence *known, contest *terms) {
    const policy_space *space = self->board->space;
    const int *best = space->points[known->policies[0]].levels;
    for (int axis = 0, seen = 0; axis < space->axis_count; axis++) {
        bool shared = axis == VARIANT_AXIS ? space->variant_count > 1
                                           : space->variants[best[VARIANT_AXIS]].levels[axis].count > 1;
        for (int k = 1; k < LEADERS; k++)
            shared &= space->points[known->policies[k]].levels[axis] == best[axis];
        if (shared && dice_below(&self->random, ++seen) == 0) {
            terms->shunned_axis = axis;
            terms->shunned_level = best[axis];
        }
    }
}

/* With no results, the model could only spread its proposals over the space. */
static void weigh_near_starts(strategy *self, contest *terms) {
    for (int k = 0; k < NEIGHBOUR_TRIES && self->starts.count && !isfinite(terms->best_hope); k++) {
        const space_point *start =
            &self->board->space->points[self->starts.items[dice_below(&self->random, self->starts.count)]];
        if (start->sizes & terms->sizes)
            weigh_neighbour(self, terms, start->levels);
    }
}

static int take_leader(strategy *self, const contest *terms) {
    const int policy = board_discover(self->board, self->leader);
    return terms->unsuited && is_withheld(self, policy, terms->sizes) ? unbind(self, policy) : policy;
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
                     .shunned_axis = NO_AXIS,
                     .boldness = sqrtf(2 * logf((float)self->tried.count + 2)),
                     .best_hope = INFINITY};
    if (anywhere && self->trusts_starts && !known.results)
        weigh_near_starts(self, &terms);
    if (isfinite(terms.best_hope))
        return take_leader(self, &terms);
    if (anywhere && is_on_plateau(self, &known) && dice_uniform(random) < LEAVING_SHARE)
        shun_shared_value(self, &known, &terms);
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
    return isfinite(terms.best_hope) ? take_leader(self, &terms) : NO_POLICY;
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

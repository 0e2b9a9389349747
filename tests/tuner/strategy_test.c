/* The search on made-up spaces that are never listed, with 16 proposals ahead of their results, as `tune` runs it. */
#include "tune/search/strategy.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { AHEAD = 16, MAX_PARAMETERS = 24, SEEDS = 7, SMALL = 14, LARGE = 24 };

/* One variant, whose parameters are named a, b, c and so on. Each takes the first multiples of `step`, from 1. */
typedef struct landscape {
    int parameters, values, step;
    size_set sizes;
    size_set (*fit_for)(const int *values);      /* NULL for no constraints */
    double (*time)(const int *values, int size); /* 0 for a failure */
} landscape;

typedef struct fixture {
    const landscape *land;
    policy_space space;
    scoreboard board;
    int checks, proposals, failures;
} fixture;

static void read_values(const char *policy, int values[MAX_PARAMETERS]) {
    for (int k = 0; (policy = strchr(policy, '=')); k++)
        values[k] = (int)strtol(++policy, NULL, 10);
}

static size_set check(void *context, const char *policy) {
    fixture *self = context;
    int values[MAX_PARAMETERS] = {0};
    read_values(policy, values);
    self->checks++;
    return self->land->fit_for ? self->land->fit_for(values) : self->land->sizes;
}

static void offer(fixture *self, const landscape *land) {
    *self = (fixture){.land = land, .space = {.check = check, .context = self}};
    for (int k = 0; k < land->parameters * land->values; k++) {
        char value[16];
        snprintf(value, sizeof value, "%d", (k % land->values + 1) * land->step);
        space_offer(&self->space, "made_up", (char[]){(char)('a' + k / land->values), 0}, value);
    }
}

static void finish(fixture *self) {
    space_finish(&self->space);
    board_init(&self->board, &self->space, self->land->sizes);
}

static void release(fixture *self) {
    board_release(&self->board);
    space_release(&self->space);
}

static void measure(fixture *self, int policy) {
    int values[MAX_PARAMETERS] = {0};
    read_values(self->space.points[policy].text, values);
    const size_set wanted = board_wanted(&self->board, policy);
    assert_int_not_equal(wanted, 0);
    assert_true(!self->land->fit_for || self->board.entries[policy].unbound ||
                (self->land->fit_for(values) & ~size_bit(ANY_SIZE)) == wanted);
    FOR_EACH_SIZE (size, wanted) {
        const double time = self->land->time(values, size);
        if (time)
            board_record(&self->board, policy, size, (timing){.cold = time});
        else
            board_fail(&self->board, policy, TRIAL_WRONG, "made up");
    }
    self->failures += self->board.entries[policy].outcome != TRIAL_OK;
    self->proposals++;
}

static void go_on(fixture *self, strategy_kind kind, int trials, uint64_t seed) {
    strategy *searcher = strategy_create(&self->board, kind, seed);
    int waiting[AHEAD];
    for (int turn = 0; turn < trials + AHEAD; turn++) {
        if (turn >= AHEAD && waiting[turn % AHEAD] != NO_POLICY)
            measure(self, waiting[turn % AHEAD]);
        waiting[turn % AHEAD] = turn < trials ? strategy_propose(searcher) : NO_POLICY;
    }
    strategy_destroy(searcher);
}

static void search(fixture *self, const landscape *land, strategy_kind kind, int trials, uint64_t seed) {
    offer(self, land);
    finish(self);
    go_on(self, kind, trials, seed);
}

/* With how many seeds the search ends at or under `goal` at every size. */
static int successes(const landscape *land, strategy_kind kind, int trials, double goal) {
    int count = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        fixture self;
        search(&self, land, kind, trials, seed);
        bool reached = true;
        FOR_EACH_SIZE (size, land->sizes)
            reached &= self.board.best_cold[size] && self.board.best_cold[size] <= goal;
        count += reached;
        release(&self);
    }
    return count;
}

static void expect_to_beat_random(const landscape *land, int trials, double goal) {
    assert_in_range(successes(land, STRATEGY_LOCAL, trials, goal), SEEDS - 1, SEEDS);
    assert_in_range(successes(land, STRATEGY_RANDOM, trials, goal), 0, 2);
}

/* 1 where every value is `centre`, and 5% more for each step away. */
static double bowl(const int *values, int count, int centre) {
    int steps = 0;
    for (int k = 0; k < count; k++)
        steps += abs(values[k] - centre);
    return pow(1.05, steps);
}

/* The narrow bowl covers 4% of the space, and most of it is slower than the wide one's floor. */
static double two_bowls(const int *values, int size) {
    (void)size;
    return values[0] == 8 && values[1] >= 6 ? pow(bowl(&values[1], 3, 7), 2) : 1.15 * sqrt(bowl(values, 4, 3));
}

static void a_narrow_optimum_is_found_beside_a_wide_one(void **state) {
    (void)state;
    expect_to_beat_random(&(landscape){4, 8, 1, size_bit(LARGE), NULL, two_bowls}, 400, 1);
}

static double best_at_48(const int *values, int size) {
    (void)size;
    return bowl((int[]){values[0] / 16, values[1] / 16, values[2] / 16}, 3, 3) * (values[0] % 3 ? 1.1 : 1);
}

static void results_overrule_the_liking_for_powers_of_two(void **state) {
    (void)state;
    expect_to_beat_random(&(landscape){3, 16, 16, size_bit(LARGE), NULL, best_at_48}, 120, 1);
}

static size_set fit_by_size(const int *values) {
    return (values[0] <= 6 ? size_bit(SMALL) : 0) | (values[0] >= 3 ? size_bit(LARGE) : 0);
}

static double bowl_by_size(const int *values, int size) {
    return bowl(values, 4, size == SMALL ? 2 : 7);
}

static void each_size_gets_its_own_best(void **state) {
    (void)state;
    expect_to_beat_random(&(landscape){4, 8, 1, size_bit(SMALL) | size_bit(LARGE), fit_by_size, bowl_by_size}, 150, 1);
}

/* The best policies have a = 6. */
static size_set suits_small_values(const int *values) {
    return size_bit(ANY_SIZE) | (values[0] <= 3 ? size_bit(LARGE) : 0);
}

static double bowl_at_6(const int *values, int size) {
    (void)size;
    return bowl(values, 4, 6);
}

static void suited_policies_go_first_and_an_unsuited_one_can_win(void **state) {
    (void)state;
    const landscape land = {4, 8, 1, size_bit(LARGE), suits_small_values, bowl_at_6};
    fixture self;
    search(&self, &land, STRATEGY_LOCAL, 16, 1);
    for (int policy = 0; policy < self.space.count; policy++)
        assert_true(self.space.points[policy].sizes & size_bit(LARGE));
    release(&self);
    expect_to_beat_random(&land, 150, 1);
}

static void trusted_starts_keep_the_first_proposals_near_them(void **state) {
    (void)state;
    fixture self;
    offer(&self, &(landscape){6, 8, 1, size_bit(LARGE), NULL, bowl_at_6});
    space_add(&self.space, "made_up a=5 b=5 c=5 d=5 e=5 f=5", LARGE);
    finish(&self);
    strategy *searcher = strategy_create(&self.board, STRATEGY_LOCAL, 1);
    strategy_start_from(searcher, 0);
    strategy_trust_starts(searcher);
    int changes = 0;
    for (int turn = 0; turn < AHEAD; turn++) {
        int values[MAX_PARAMETERS] = {0};
        const int policy = strategy_propose(searcher);
        read_values(self.space.points[policy].text, values);
        for (int k = 0; k < 6; k++)
            changes += values[k] != 5;
    }
    assert_in_range(changes, AHEAD - 1, 2 * AHEAD); /* far from it there would be five for each */
    strategy_destroy(searcher);
    release(&self);
}

static double half_fails(const int *values, int size) {
    (void)size;
    return values[0] > 4 ? 0 : bowl(&values[1], 3, 5);
}

static void what_fails_is_avoided(void **state) {
    (void)state;
    fixture self;
    search(&self, &(landscape){4, 8, 1, size_bit(LARGE), NULL, half_fails}, STRATEGY_LOCAL, 200, 1);
    assert_in_range(self.failures, 1, 200 / 4);
    release(&self);
}

/* Of 8^8 points, 3.7 million are members. */
static size_set constrained(const int *values) {
    return values[0] * values[1] <= 32 && values[2] % 2 == values[3] % 2 && values[4] <= values[5] ? size_bit(LARGE)
                                                                                                   : 0;
}

static double bowl_of_8(const int *values, int size) {
    (void)size;
    return bowl(values, 8, 5);
}

static void millions_of_policies_are_searched_with_a_few_checks_for_each_trial(void **state) {
    (void)state;
    const landscape land = {8, 8, 1, size_bit(LARGE), constrained, bowl_of_8};
    fixture self;
    search(&self, &land, STRATEGY_LOCAL, 300, 1);
    assert_int_equal(self.proposals, 300);
    assert_int_equal(self.space.count, 300);
    assert_in_range(self.checks, 300, 300 * 64);
    release(&self);
    expect_to_beat_random(&land, 200, 1.06);
}

static double the_last_two_matter(const int *values, int size) {
    (void)size;
    return bowl(&values[MAX_PARAMETERS - 2], 2, 37);
}

static void the_last_of_many_parameters_and_values_are_told_apart(void **state) {
    (void)state;
    expect_to_beat_random(&(landscape){MAX_PARAMETERS, 40, 1, size_bit(LARGE), NULL, the_last_two_matter}, 300, 1);
}

static size_set all_equal(const int *values) {
    return values[0] == values[1] && values[1] == values[2] && values[2] == values[3] ? size_bit(LARGE) : 0;
}

static double flat(const int *values, int size) {
    (void)values, (void)size;
    return 1;
}

static void members_that_have_no_neighbours_are_each_proposed_once(void **state) {
    (void)state;
    fixture self;
    search(&self, &(landscape){4, 12, 1, size_bit(LARGE), all_equal, flat}, STRATEGY_LOCAL, 20, 1);
    assert_int_equal(self.proposals, 12);
    release(&self);
}

static size_set nothing(const int *values) {
    (void)values;
    return 0;
}

static void a_vast_space_with_no_members_is_given_up(void **state) {
    (void)state;
    fixture self;
    search(&self, &(landscape){4, 1000, 1, size_bit(LARGE), nothing, flat}, STRATEGY_LOCAL, 2, 1);
    assert_int_equal(self.proposals, 0);
    assert_in_range(self.checks, STRATEGY_PATIENCE, STRATEGY_PATIENCE + 1000);
    release(&self);
}

static void stored_trials_and_listed_policies_join_an_unlisted_space(void **state) {
    (void)state;
    fixture self;
    offer(&self, &(landscape){2, 8, 1, size_bit(SMALL) | size_bit(LARGE), fit_by_size, flat});
    space_add(&self.space, "made_up a=4 b=1", SMALL);
    space_add(&self.space, "other a=4 z=yes", SMALL);
    space_add(&self.space, "other a=4 z=yes", LARGE);
    finish(&self);
    assert_int_equal(board_wanted(&self.board, space_find(&self.space, "made_up a=4 b=1")), self.land->sizes);
    assert_int_equal(space_find(&self.space, "made_up a=8 b=2"), NO_POLICY);
    board_take_trial(&self.board, &(trial_record){.key.size_class = LARGE, .policy = "made_up a=8 b=2", .cold_us = 3});
    assert_true(board_cold_time(&self.board, space_find(&self.space, "made_up a=8 b=2"), LARGE) == 3);
    const char *strangers[] = {"made_up a=9 b=2", "made_up a=1", "made_up a=1 b=1 z=yes",
                               "other a=5 z=yes", "none",        ""};
    for (size_t k = 0; k < sizeof strangers / sizeof *strangers; k++)
        assert_int_equal(board_discover_text(&self.board, strangers[k]), NO_POLICY);
    go_on(&self, STRATEGY_LOCAL, 100, 1);
    assert_int_equal(self.space.count, 8 * 8 + 1);
    assert_int_equal(self.proposals, 8 * 8);
    release(&self);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_narrow_optimum_is_found_beside_a_wide_one),
        cmocka_unit_test(results_overrule_the_liking_for_powers_of_two),
        cmocka_unit_test(each_size_gets_its_own_best),
        cmocka_unit_test(suited_policies_go_first_and_an_unsuited_one_can_win),
        cmocka_unit_test(trusted_starts_keep_the_first_proposals_near_them),
        cmocka_unit_test(what_fails_is_avoided),
        cmocka_unit_test(millions_of_policies_are_searched_with_a_few_checks_for_each_trial),
        cmocka_unit_test(the_last_of_many_parameters_and_values_are_told_apart),
        cmocka_unit_test(members_that_have_no_neighbours_are_each_proposed_once),
        cmocka_unit_test(a_vast_space_with_no_members_is_given_up),
        cmocka_unit_test(stored_trials_and_listed_policies_join_an_unlisted_space),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The trials of a folder's old editions are bounded, and its winners stay. */
#include "tests/store/fixture.h"

typedef struct edition {
    char name[32];
    record_key key;
} edition;

static edition edition_numbered(int number) {
    edition made = {.key = {"blur", "", 20}};
    snprintf(made.name, sizeof made.name, "h%016x", number);
    snprintf(made.key.problem, sizeof made.key.problem, "columns=8 edition=%s radius=4", made.name);
    return made;
}

/* A date of 0 stands for a run that stored no winner. */
static void tune_edition(records *into, const wt_device *device, int number, int trials, int64_t date) {
    const edition tuned = edition_numbered(number);
    for (int k = 0; k < trials; k++) {
        trial_record trial = {.key = tuned.key, .cold_us = 5};
        snprintf(trial.policy, sizeof trial.policy, "tiled n=%d", k);
        assert_ok(records_put_trial(into, device, &trial));
    }
    if (date)
        assert_ok(records_put_policy(into, device, &(policy_record){tuned.key, "tiled n=0", .tuned_at = date}));
    assert_ok(records_drop_old_editions(into, device, "blur", tuned.name));
}

static size_t trials_of(records *from, const wt_device *device, int number) {
    const edition wanted = edition_numbered(number);
    trial_record *trials;
    size_t count;
    assert_ok(records_trials(from, device, &(record_filter){"blur", wanted.key.problem, 0}, &trials, &count));
    free(trials);
    return count;
}

TEST(the_latest_editions_keep_their_trials_and_all_keep_their_winners) {
    enum { EDITS = 30, OTHER_CHECKOUT = 100 };
    records *all = empty_records();
    tune_edition(all, &sister_gpu, 1, 2, 1);
    tune_edition(all, &our_gpu, OTHER_CHECKOUT, 3, 1);
    for (int edit = 1; edit <= EDITS; edit++) {
        tune_edition(all, &our_gpu, edit, 2, 10L * edit);
        if (edit % KEPT_EDITIONS == 0)
            tune_edition(all, &our_gpu, OTHER_CHECKOUT, 0, 10L * edit + 1);
    }
    for (int edit = 1; edit <= EDITS; edit++)
        assert_int_equal(trials_of(all, &our_gpu, edit), edit > EDITS - KEPT_EDITIONS ? 2 : 0);
    assert_int_equal(trials_of(all, &our_gpu, OTHER_CHECKOUT), 3);
    assert_int_equal(trials_of(all, &sister_gpu, 1), 2);
    policy_record *winners;
    size_t count;
    assert_ok(records_policies(all, &our_gpu, NULL, &winners, &count));
    assert_int_equal(count, EDITS + 1);
    free(winners);
    records_close(all);
}

TEST(runs_without_a_winner_are_bounded_apart_from_the_others) {
    enum { EDITS = 20, FINISHED = 100, INTERRUPTED };
    records *all = empty_records();
    tune_edition(all, &our_gpu, FINISHED, 1, 5);
    tune_edition(all, &our_gpu, INTERRUPTED, 50, 0);
    size_t left = 0;
    for (int edit = 1; edit <= EDITS; edit++)
        tune_edition(all, &our_gpu, edit, 2, 0);
    for (int edit = 1; edit <= EDITS; edit++)
        left += trials_of(all, &our_gpu, edit);
    assert_int_equal(left, 2 * KEPT_EDITIONS);
    assert_int_equal(trials_of(all, &our_gpu, EDITS), 2);
    assert_int_equal(trials_of(all, &our_gpu, FINISHED), 1);
    assert_int_equal(trials_of(all, &our_gpu, INTERRUPTED), 50);
    records_close(all);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_latest_editions_keep_their_trials_and_all_keep_their_winners),
        cmocka_unit_test(runs_without_a_winner_are_bounded_apart_from_the_others)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Medians and spreads. */
#include "tune/measure/summary.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

static void one_sample_is_its_own_median(void **state) {
    (void)state;
    const sample_summary summary = summarise_samples((double[]){7}, 1);
    assert_true(summary.median == 7 && summary.spread == 0);
}

static void an_even_count_gives_the_middle_pairs_mean(void **state) {
    (void)state;
    assert_true(summarise_samples((double[]){4, 1, 3, 2}, 4).median == 2.5);
}

static void an_outlier_moves_neither_median_nor_spread(void **state) {
    (void)state;
    const sample_summary summary = summarise_samples((double[]){1e9, 2, 6, 4, 1}, 5);
    assert_true(summary.median == 4 && summary.spread == 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_sample_is_its_own_median),
        cmocka_unit_test(an_even_count_gives_the_middle_pairs_mean),
        cmocka_unit_test(an_outlier_moves_neither_median_nor_spread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

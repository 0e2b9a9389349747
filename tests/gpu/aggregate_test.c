/* Aggregates at sizes that only a GPU gets through. Their rows are expressions of `i`, so the sums are known exactly.
 */
#include "tests/support/support.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { ROWS = 1 << 30 };

/* A group's first row has `first`, and its others `rest`; each is doubled as often as the group's number modulo 64. */
typedef struct sums {
    double first, rest;
    uint64_t groups;
} sums;

static void check_bound(const wt_type_info *type, const sums *of, const void *found, const char *policy) {
    const uint64_t rows = ROWS / of->groups;
    for (uint64_t group = 0; group < of->groups; group++) {
        const long double scale = ldexpl(1, (int)(group % 64)),
                          exact = scale * (of->first + (long double)of->rest * (rows - 1));
        const long double greatest = scale * fmax(of->first, of->rest);
        const long double bound =
            type->size == 4 ? 0x1p-22L * exact + 0x1p-38L * rows * greatest : 0x1p-52L * fminl(rows, 0x1p18L) * exact;
        const double sum = wt_load_real(type, (const char *)found + group * type->size);
        if (!(fabsl(sum - exact) <= bound))
            fail_msg("%s, %s: group %" PRIu64 " of %" PRIu64 " is %.17g, and should be %.17Lg", type->name, policy,
                     group, of->groups, sum, exact);
    }
}

/* Equal values all round the same way. Tiny ones after a large one need their residues, and tinier ones are lost. */
static void check_sums(wt_type type, uint64_t groups, void *out, void *found) {
    const sums cases[] = {{0.1f, 0.1f, groups}, {1, 0x1.fep-40, groups}, {1, 0x1.fep-90, groups}};
    sums params = cases[0];
    const wt_aggregation sum = {
        WT_SUM, "(i < p.groups ? p.first : p.rest) * (1ull << (i & (p.groups - 1)) % 64)", type, out, NULL, NULL};
    const wt_aggregate_args args = {.count = ROWS,
                                    .group = "i & (p.groups - 1)",
                                    .groups = groups,
                                    .aggregations = &sum,
                                    .aggregation_count = 1,
                                    .code = {.declarations = "struct params { double first, rest; uint64_t groups; };",
                                             .params = &params,
                                             .params_size = sizeof params}};
    wt_problem problem;
    wt_describe_calls(wt, &problem);
    assert_ok(wt_aggregate(wt, &args));
    wt_describe_calls(wt, NULL);
    policy_list list;
    sample_sized_policies(&problem, WT_GREATEST_SIZE_CLASS, &test_device, EACH_VARIANT, seed_of(problem.text), &list);
    for (size_t k = 0; k <= list.count; k++)
        for (size_t c = 0; c < LENGTH(cases); c++) {
            params = cases[c];
            assert_ok(wt_pin_policy(wt, k < list.count ? list.policies[k] : NULL));
            assert_ok(wt_aggregate(wt, &args));
            from_device(found, out, groups * wt_type_of(type)->size);
            check_bound(wt_type_of(type), &params, found, wt_policy(wt));
        }
}

static void sums_of_2_to_the_30_rows_keep_to_the_manuals_bound(void **state) {
    (void)state;
    static const uint64_t groups[] = {1, 8, 1024, 1 << 20};
    void *out = to_device(NULL, 8 << 20), *found = malloc(8 << 20);
    for (size_t k = 0; k < LENGTH(groups); k++) {
        if (is_in_shard())
            check_sums(WT_F32, groups[k], out, found);
        if (is_in_shard())
            check_sums(WT_F64, groups[k], out, found);
    }
    free(found);
}

static void counts_and_sums_pass_2_to_the_32_rows(void **state) {
    (void)state;
    const uint64_t rows = (1ULL << 32) + 5;
    uint8_t *in = to_device(NULL, rows);
    assert_ok(WT_CUDA(MemsetD8Async, wt_address(in), 1, rows, NULL));
    assert_ok(WT_CUDA(MemsetD8Async, wt_address(in + rows - 2), 0, 2, NULL));
    uint64_t *counts = to_device(NULL, 1000 * sizeof *counts);
    double *reals = to_device(NULL, 1000 * sizeof *reals);
    const wt_column column = {.name = "x", .type = WT_U8, .in = in};
    const wt_aggregation both[] = {{.op = WT_COUNT, .type = WT_U64, .out = counts},
                                   {.op = WT_SUM, .value = "x + 7", .type = WT_F64, .out = reals}};
    for (uint64_t groups = 2; groups <= 1000; groups *= 500) {
        assert_ok(wt_aggregate(wt, &(wt_aggregate_args){&column, 1, rows, .group = "x", .groups = groups,
                                                        .aggregations = both, .aggregation_count = 2}));
        assert_device_holds(counts, uint64_t, 2, rows - 2);
        assert_device_holds(reals, double, 14, 8.0 * (double)(rows - 2));
    }
}

static void there_may_be_2_to_the_30_groups(void **state) {
    (void)state;
    enum { GROUPS = 1 << 30, COUNT = 1 << 24, STEP = GROUPS / COUNT * 2 };
    float *out = to_device(NULL, GROUPS * sizeof *out);
    const wt_aggregation sum = {.op = WT_SUM, .value = "i % 4", .type = WT_F32, .out = out};
    assert_ok(wt_aggregate(wt, &(wt_aggregate_args){.count = COUNT,
                                                    .group = "i / 2 * 128 + 127",
                                                    .groups = GROUPS,
                                                    .aggregations = &sum,
                                                    .aggregation_count = 1}));
    assert_device_holds(out + STEP - 2, float, 0, 1, 0);
    assert_device_holds(out + GROUPS - 2, float, 0, 5);
    double *total = to_device(NULL, sizeof *total);
    assert_ok(wt_reduce(wt, &(wt_reduce_args){WT_F32, out, GROUPS, total, WT_SUM, .out_type = WT_F64}));
    assert_device_holds(total, double, 1.5 * COUNT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_and_sums_pass_2_to_the_32_rows),
        cmocka_unit_test(there_may_be_2_to_the_30_groups),
        cmocka_unit_test(sums_of_2_to_the_30_rows_keep_to_the_manuals_bound),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

/* What docs/aggregate.md promises, on small tables with answers worked out by hand. */
#include "tests/standin/control.h"
#include "tests/support/support.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LIST(field, type, ...)                                                                                         \
    .field##s = (const type[]){__VA_ARGS__}, .field##_count = sizeof((const type[]){__VA_ARGS__}) / sizeof(type)
#define COLUMNS(...) LIST(column, wt_column, __VA_ARGS__)
#define AGGREGATIONS(...) LIST(aggregation, wt_aggregation, __VA_ARGS__)

static wt_column column(const char *name, wt_type type, const void *in) {
    return (wt_column){.name = name, .type = type, .in = in};
}

static wt_aggregation of(wt_op op, const char *value, wt_type type, void *out) {
    return (wt_aggregation){.op = op, .value = value, .type = type, .out = out};
}

/* Rows 1 to 4 are dropped: by the filter, a null key, and keys on either side of the range. Row 5's value is null. */
static void rows_and_values_are_left_out_as_promised(void **state) {
    (void)state;
    wt_column key = column("key", WT_I64, ON_DEVICE(int64_t, 0, 0, 0, -1, 1LL << 32, 2, 2, 0));
    wt_column x = column("x", WT_F32, ON_DEVICE(float, 1, 2, 4, 8, 16, 32, 64, 128));
    key.validity = ON_DEVICE(uint8_t, 0xfb);
    x.validity = ON_DEVICE(uint8_t, 0xff, 0xfe);
    x.validity_first_bit = 3;
    float *reals = to_device(NULL, 15 * sizeof *reals);
    uint32_t *counts = to_device(NULL, 6 * sizeof *counts);
    wt_aggregation product = {WT_CUSTOM, "x", WT_F32, reals + 12, "a * b * p.factor", "1 / p.factor"};
    assert_ok(wt_aggregate(
        wt,
        &(wt_aggregate_args){
            COLUMNS(key, x), .count = 8, .where = "i != 1", .group = "key", .groups = 3,
            AGGREGATIONS(of(WT_SUM, "x", WT_F32, reals), of(WT_MIN, "x", WT_F32, reals + 3),
                         of(WT_MAX, "-x", WT_F32, reals + 6),
                         of(WT_SUM, "is_null(x) ? 0.5f + x : x", WT_F32, reals + 9), product,
                         of(WT_COUNT, NULL, WT_U32, counts), of(WT_COUNT, "x", WT_U32, counts + 3)),
            .code = {.declarations = "struct params { float factor; };", .params = &(float){2}, .params_size = 4}}));
    assert_device_holds(reals, float, 129, 0, 64, 1, INFINITY, 64, -1, -INFINITY, -64, 129, 0, 64.5f, 256, 0.5f, 64);
    assert_device_holds(counts, uint32_t, 2, 0, 2, 2, 0, 1);
}

static void any_text_is_a_name(void **state) {
    (void)state;
    static const char *const names[] = {"order total", "int",          "i",   "p",     "max",
                                        "x) + 1; /*",  "\"\\\n#error", "a`b", "größe", "1"};
    static const char *const values[] = {"`order total` + 0",
                                         "(int)`int`",
                                         "i",
                                         "p * p.p",
                                         "max(max, 0) /* max `",
                                         "x) + 1; /*",
                                         "`\"\\\n#error` // `",
                                         "`a``b`",
                                         "größe + ('`' - 96)",
                                         "`1` * 1"};
    enum { COUNT = LENGTH(names) };
    const int32_t *in = ON_DEVICE(int32_t, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10);
    int32_t *out = to_device(NULL, COUNT * sizeof *out);
    wt_column columns[COUNT];
    wt_aggregation sums[COUNT];
    for (size_t k = 0; k < COUNT; k++) {
        columns[k] = column(names[k], WT_I32, in + k);
        sums[k] = of(WT_SUM, values[k], WT_I32, out + k);
    }
    assert_ok(wt_aggregate(
        wt, &(wt_aggregate_args){
                columns, COUNT, 1, .aggregations = sums, .aggregation_count = COUNT,
                .code = {.declarations = "struct params { int p; };", .params = &(int){100}, .params_size = 4}}));
    assert_device_holds(out, int32_t, 1, 2, 3, 400, 5, 6, 7, 8, 9, 10);
}

/* On the stand-in, a division by zero and a read past the table would each end the test. */
static void code_sees_no_row_that_was_dropped(void **state) {
    (void)state;
    wt_column x = column("x", WT_I32, ON_DEVICE(int32_t, 0, 1, 2, 1000000, 3));
    x.validity = ON_DEVICE(uint8_t, 0x17);
    const int32_t *table = ON_DEVICE(int32_t, 10, 20, 30, 40);
    int32_t *out = to_device(NULL, sizeof *out);
    assert_ok(wt_aggregate(wt, &(wt_aggregate_args){COLUMNS(x), .count = 5, .where = "x != 0 && 6 / x < 6",
                                                    AGGREGATIONS(of(WT_SUM, "p.table[x] / x", WT_I32, out)),
                                                    .code = {.declarations = "struct params { const int *table; };",
                                                             .params = (const void *)&table,
                                                             .params_size = 8}}));
    assert_device_holds(out, int32_t, 15 + 13);
}

static void an_or_is_not_taken_for_a_list_of_terms(void **state) {
    (void)state;
    uint64_t *out = to_device(NULL, sizeof *out);
    assert_ok(wt_aggregate(wt, &(wt_aggregate_args){.count = 100,
                                                    .where = "i > 10 && i < 13 || i == 5",
                                                    AGGREGATIONS(of(WT_SUM, "i", WT_U64, out))}));
    assert_device_holds(out, uint64_t, 28);
}

static void the_widest_table_is_served(void **state) {
    (void)state;
    enum { ROWS = 3, GROUPS = 500 };
    double cells[WT_MAX_COLUMNS + ROWS], *out = to_device(NULL, sizeof(double[WT_MAX_AGGREGATIONS][GROUPS]));
    for (size_t k = 0; k < LENGTH(cells); k++)
        cells[k] = (double)k;
    const double *in = to_device(cells, sizeof cells);
    const void *validity = ON_DEVICE(uint8_t, 5);
    char names[WT_MAX_COLUMNS][300];
    wt_column columns[WT_MAX_COLUMNS];
    wt_aggregation sums[WT_MAX_AGGREGATIONS];
    for (size_t k = 0; k < WT_MAX_COLUMNS; k++) {
        snprintf(names[k], sizeof names[k], "%0280zu", k);
        columns[k] = (wt_column){.name = names[k], .type = WT_F64, .in = in + k, .validity = validity};
        sums[k] = of(WT_SUM, names[k], WT_F64, out + k * GROUPS);
    }
    assert_ok(wt_aggregate(wt, &(wt_aggregate_args){columns, WT_MAX_COLUMNS, ROWS, .group = "499", .groups = GROUPS,
                                                    .aggregations = sums, .aggregation_count = WT_MAX_AGGREGATIONS}));
    for (size_t k = 0; k < WT_MAX_AGGREGATIONS; k++)
        assert_device_holds(out + (k + 1) * GROUPS - 2, double, 0, 2.0 * (double)k + 2);
}

/* The stand-in runs threads in another order at each launch. Values of every size and sign make each rounding show. */
static void check_repeats(wt_op op, const char *policy) {
    enum { ROWS = 40000, GROUPS = 100 };
    static double values[ROWS], first[GROUPS], again[GROUPS];
    static int32_t keys[ROWS];
    for (uint64_t row = 0; row < ROWS; row++) {
        keys[row] = (int32_t)(GROUPS * pow(job_uniform(1, row), 8));
        values[row] = ldexp(job_uniform(2, row) - 0.5, (int)(job_random(3, row) % (row / 200 + 1)));
        if (row % 2)
            keys[row] = keys[row - 1], values[row] = row % 64 == 1 ? 1 : -values[row - 1];
    }
    double *out = to_device(NULL, sizeof first);
    const bool is_custom = op == WT_CUSTOM;
    const wt_aggregate_args args = {
        COLUMNS(column("k", WT_I32, to_device(keys, sizeof keys)),
                column("x", WT_F64, to_device(values, sizeof values))),
        .count = ROWS, .group = "k", .groups = GROUPS,
        AGGREGATIONS({op, "x", WT_F64, out, is_custom ? "a + b" : NULL, is_custom ? "0" : NULL})};
    assert_ok(wt_pin_policy(wt, policy));
    for (int run = 0; run < (is_thorough() ? 50 : 3); run++) {
        assert_ok(wt_aggregate(wt, &args));
        from_device(run ? again : first, out, sizeof first);
        assert_memory_equal(run ? again : first, first, sizeof first);
    }
    assert_ok(wt_pin_policy(wt, NULL));
}

static void float_results_repeat(void **state) {
    (void)state;
    for (int custom = 0; custom <= 1; custom++) {
        check_repeats(custom ? WT_CUSTOM : WT_SUM, "shared threads=256 rows=4 blocks_per_sm=1 width=128 copies=4");
        check_repeats(custom ? WT_CUSTOM : WT_SUM, "split threads=256 rows=4 width=16");
    }
    check_repeats(WT_SUM, "sparse threads=256 rows=4");
}

/* One block adds all the tiny values before it meets a huge one. */
static void huge_values_cost_an_earlier_group_nothing(void **state) {
    (void)state;
    float *out = to_device(NULL, 2 * sizeof *out);
    assert_ok(wt_pin_policy(wt, "shared threads=256 rows=1 blocks_per_sm=0 width=16"));
    assert_ok(wt_aggregate(
        wt, &(wt_aggregate_args){.count = 1024,
                                 .group = "i / 512",
                                 .groups = 2,
                                 AGGREGATIONS(of(WT_SUM, "i < 512 ? 0x1.8p-100f : 0x1p100f", WT_F32, out))}));
    assert_device_holds(out, float, 0x1.8p-91f, 0x1p109f);
    assert_ok(wt_pin_policy(wt, NULL));
}

/* The groups are all dealt to one block, and are too many for a tile to have repeats. Its bucket is cut into parts. */
static void a_crowded_bucket_is_shared_out(void **state) {
    (void)state;
    enum { USED = 256, TURNS = 400 };
    const uint32_t step = 16 * ((uint32_t)(test_device.sm_count - 1) | 1), groups = USED * step;
    float *out = to_device(NULL, groups * sizeof *out), *found = malloc(groups * sizeof *found);
    assert_ok(wt_pin_policy(wt, "split threads=128 rows=1 width=4096"));
    assert_ok(wt_aggregate(wt, &(wt_aggregate_args){.count = (uint64_t)USED * TURNS,
                                                    .group = "i % 256 * p.step",
                                                    .groups = groups,
                                                    AGGREGATIONS(of(WT_SUM, "i % 256 + i / 256", WT_F32, out)),
                                                    .code = {.declarations = "struct params { unsigned step; };",
                                                             .params = &step,
                                                             .params_size = sizeof step}}));
    assert_ok(wt_pin_policy(wt, NULL));
    from_device(found, out, groups * sizeof *found);
    for (uint32_t group = 0; group < groups; group++)
        assert_int_equal(found[group], group % step ? 0 : group / step * TURNS + TURNS * (TURNS - 1) / 2);
    free(found);
}

/* The first step has then counted rows that would give the next call more parts than it has room for. */
static void a_step_that_fails_leaves_nothing_for_the_next_call(void **state) {
    (void)state;
    if (!standin_find())
        skip();
    float *out = to_device(NULL, 100 * sizeof *out);
    wt_aggregate_args args = {
        .count = 100000, .group = "i % 2", .groups = 100, AGGREGATIONS({WT_CUSTOM, "1", WT_F32, out, "a + b", "0"})};
    wt_handle *plain = NULL; /* a graph's steps fail together */
    setenv("WARPTUNE_GRAPHS", "0", 1);
    assert_ok(wt_create(&plain, NULL));
    unsetenv("WARPTUNE_GRAPHS");
    assert_ok(wt_pin_policy(plain, "split threads=256 rows=4 width=16"));
    assert_ok(wt_aggregate(plain, &args));
    for (int round = 0; round < 3; round++) {
        standin_find()->inject("cuLaunchKernelEx", 2, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
        assert_int_equal(wt_aggregate(plain, &args), WT_CUDA_ERROR);
    }
    args.count = 30000;
    assert_ok(wt_aggregate(plain, &args));
    assert_device_holds(out, float, 15000, 15000, 0);
    wt_destroy(plain);
}

static void mistakes_in_expressions_are_named(void **state) {
    (void)state;
    static const struct {
        const char *where, *group, *value, *words;
        wt_op op;
    } mistakes[] = {
        {"prise > 0", NULL, "n", "prise", WT_SUM},
        {NULL, NULL, "`order total`", "no column has the name `order total`", WT_SUM},
        {"!is_null(`\"); x`)", NULL, "n", "no column has the name", WT_SUM},
        {NULL, "price", "n", "group is not an integer", WT_SUM},
        {NULL, NULL, "price * n", "aggregations[0].value is a float, which the type i32 cannot hold", WT_SUM},
        {NULL, NULL, "wide", "aggregations[0].value is a column of i64, which the type i32 cannot hold", WT_SUM},
        {NULL, NULL, "natural", "aggregations[0].value is a column of u32, which the type i32 cannot hold", WT_MIN},
    };
    const void *in = ON_DEVICE(int64_t, 1);
    uint32_t *out = to_device(NULL, sizeof *out);
    for (size_t k = 0; k < LENGTH(mistakes); k++) {
        const wt_aggregate_args args = {COLUMNS(column("price", WT_F32, in), column("n", WT_I32, in),
                                                column("wide", WT_I64, in), column("natural", WT_U32, in)),
                                        .count = 1,
                                        .where = mistakes[k].where,
                                        .group = mistakes[k].group,
                                        .groups = 1,
                                        AGGREGATIONS(of(mistakes[k].op, mistakes[k].value, WT_I32, out))};
        assert_fails(wt_aggregate(wt, &args), WT_COMPILE_FAILED, mistakes[k].words);
    }
    assert_device_holds(out, uint32_t, 0xa5a5a5a5);
}

static void bad_arguments_are_refused_by_name(void **state) {
    (void)state;
    char *memory = to_device(NULL, 4096);
    const wt_column x = column("x", WT_I32, memory);
    const wt_aggregation sum = of(WT_SUM, "x", WT_I32, memory + 2048);
#define REFUSED(words, ...) assert_refused(wt_aggregate(wt, &(wt_aggregate_args){.count = 300, __VA_ARGS__}), words)
    REFUSED("column_count is 33, above the limit of 32", .columns = &x, .column_count = 33, AGGREGATIONS(sum));
    REFUSED("aggregation_count is 33", COLUMNS(x), .aggregations = &sum, .aggregation_count = 33);
    REFUSED("aggregation_count is 0", COLUMNS(x));
    REFUSED("aggregations is NULL", COLUMNS(x), .aggregation_count = 1);
    REFUSED("limit of 2^30", COLUMNS(x), AGGREGATIONS(sum), .group = "x", .groups = (1 << 30) + 1);
    REFUSED("groups is 0", COLUMNS(x), AGGREGATIONS(sum), .group = "x");
    REFUSED("needs a group", COLUMNS(x), AGGREGATIONS(sum), .groups = 2);
    REFUSED("where is empty", COLUMNS(x), AGGREGATIONS(sum), .where = "");
    REFUSED("both called 'x'", COLUMNS(x, x), AGGREGATIONS(sum));
    REFUSED("columns[0].name is required", COLUMNS(column(NULL, WT_I32, memory)), AGGREGATIONS(sum));
    REFUSED("columns[1].in is NULL (the column 'y')", COLUMNS(x, column("y", WT_U8, NULL)), AGGREGATIONS(sum));
    REFUSED("aggregations[1].out overlaps aggregations[0].out", COLUMNS(x), AGGREGATIONS(sum, sum));
    REFUSED("aggregations[0].out overlaps columns[0].in", COLUMNS(x), AGGREGATIONS(of(WT_MAX, "x", WT_I32, memory)));
    REFUSED("aggregations[0].op is 2", COLUMNS(x), AGGREGATIONS(of(WT_PRODUCT, "x", WT_I32, sum.out)));
    REFUSED("aggregations[0].value is required", COLUMNS(x), AGGREGATIONS(of(WT_MIN, NULL, WT_I32, sum.out)));
    REFUSED("aggregations[0].type is required", COLUMNS(x), AGGREGATIONS(of(WT_SUM, "x", 0, sum.out)));
    REFUSED("a count is an integer", COLUMNS(x), AGGREGATIONS(of(WT_COUNT, NULL, WT_F32, sum.out)));
    REFUSED("u8, which a count of 300 could overflow", COLUMNS(x), AGGREGATIONS(of(WT_COUNT, NULL, WT_U8, sum.out)));
    REFUSED("combine is required", COLUMNS(x), AGGREGATIONS(of(WT_CUSTOM, "x", WT_I32, sum.out)));
    REFUSED("only declarations and params", COLUMNS(x), AGGREGATIONS(sum), .code.map = "x");
    assert_device_holds(sum.out, uint32_t, 0xa5a5a5a5);
}

static void weights_take_the_place_of_ones(void **state) {
    (void)state;
    float *out = to_device(NULL, 3 * sizeof *out);
    const wt_histogram_args args = {WT_F32,
                                    ON_DEVICE(float, 0.5f, 2, 3, NAN, 0, 4),
                                    6,
                                    out,
                                    WT_F32,
                                    3,
                                    wt_int(0),
                                    wt_int(3),
                                    .closed_last = true,
                                    .weights = ON_DEVICE(float, 1, -2, 8, NAN, 0.25f, INFINITY),
                                    .weight_type = WT_F32};
    assert_ok(wt_histogram(wt, &args));
    assert_device_holds(out, float, 1.25f, 0, 6);
    wt_histogram_args bad[] = {args, args, args, args, args};
    bad[0].weight_type = 0, bad[1].weights = NULL, bad[2].out_type = WT_U32, bad[3].out_type = WT_F16;
    bad[4].channels = 2, bad[4].active_channels = 1, bad[4].count = 3;
    static const char *const words[] = {"weight_type is required", "weights is NULL", "never turned into integers",
                                        "narrower than weight_type", "weights cannot go with channels"};
    for (size_t k = 0; k < LENGTH(bad); k++)
        assert_refused(wt_histogram(wt, &bad[k]), words[k]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_and_values_are_left_out_as_promised),
        cmocka_unit_test(any_text_is_a_name),
        cmocka_unit_test(code_sees_no_row_that_was_dropped),
        cmocka_unit_test(an_or_is_not_taken_for_a_list_of_terms),
        cmocka_unit_test(the_widest_table_is_served),
        cmocka_unit_test(float_results_repeat),
        cmocka_unit_test(huge_values_cost_an_earlier_group_nothing),
        cmocka_unit_test(a_crowded_bucket_is_shared_out),
        cmocka_unit_test(a_step_that_fails_leaves_nothing_for_the_next_call),
        cmocka_unit_test(mistakes_in_expressions_are_named),
        cmocka_unit_test(bad_arguments_are_refused_by_name),
        cmocka_unit_test(weights_take_the_place_of_ones),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

/* What select and partition promise of columns and of three parts, in small cases whose answers are written out. */
#include "tests/support/support.h"

static int32_t *in, *out;
static double *prices;
static uint64_t *found;

static int set_up(void **state) {
    open_device(state);
    in = ON_DEVICE(int32_t, 1, 8, 2, 9, 5);
    prices = ON_DEVICE(double, 0.5, 1.5, 2.5, 3.5, 4.5);
    out = to_device(NULL, 15 * sizeof *out);
    found = to_device(NULL, 2 * sizeof *found);
    return 0;
}

#define SELECT(...) wt_select(wt, &(wt_select_args){.count = 5, .out_count = found, __VA_ARGS__})
#define PARTITION(...) wt_partition(wt, &(wt_partition_args){.count = 5, .out_count = found, __VA_ARGS__})
#define COLUMNS(...)                                                                                                   \
    .columns = (const wt_column[]){__VA_ARGS__}, .column_count = LENGTH(((const wt_column[]){__VA_ARGS__}))

static void three_parts_keep_their_order_and_one_with_no_output_is_dropped(void **state) {
    (void)state;
    assert_ok(PARTITION(.type = WT_I32, .in = in, .where = "x < 3", .where_second = "x < 9", .out = out,
                        .out_second = out + 2, .out_rejected = out + 4, .out_second_count = found + 1));
    assert_device_holds(out, int32_t, 1, 2, 8, 5, 9);
    assert_device_holds(found, uint64_t, 2, 2);
    int32_t *only = ON_DEVICE(int32_t, 7, 7, 7, 7, 7);
    assert_ok(PARTITION(.type = WT_I32, .in = in, .where = "x < 3", .where_second = "x < 9", .out_second = only));
    assert_device_holds(only, int32_t, 8, 5, 7, 7, 7);
}

static void a_name_stays_a_name_whatever_it_holds(void **state) {
    (void)state;
    const wt_column columns[] = {{"x", WT_F64, .in = prices},
                                 {"a`); }\n#error \"*/ 3:", WT_I32, .in = in, .out = out},
                                 {"int", WT_I32, .in = in},
                                 {"args", WT_I32, .in = in}};
    assert_ok(SELECT(.columns = columns, .column_count = LENGTH(columns),
                     .where = "x > 1 && `a``); }\n#error \"*/ 3:` < 9 && int(`int`) == args"));
    assert_device_holds(found, uint64_t, 3);
    assert_device_holds(out, int32_t, 8, 2, 5);
}

static void a_name_that_no_column_has_is_reported(void **state) {
    (void)state;
    assert_fails(SELECT(COLUMNS({"price", WT_F64, .in = prices}), .where = "prize > 1"), WT_COMPILE_FAILED, "prize");
    assert_fails(SELECT(COLUMNS({"price", WT_F64, .in = prices}), .where = "`unit price` > 1"), WT_COMPILE_FAILED,
                 "no column has the name `unit price`");
}

static void a_table_may_have_the_most_columns_each_with_three_outputs(void **state) {
    (void)state;
    wt_column columns[WT_MAX_COLUMNS];
    int32_t *outs = to_device(NULL, LENGTH(columns) * 5 * sizeof *outs);
    for (size_t k = 0; k < LENGTH(columns); k++)
        columns[k] = (wt_column){.type = WT_I32,
                                 .in = in,
                                 .out = outs + 5 * k,
                                 .out_second = outs + 5 * k + 2,
                                 .out_rejected = outs + 5 * k + 4};
    assert_ok(PARTITION(.type = WT_I32, .in = in, .compare = WT_GREATER, .value = wt_int(7), .where_second = "x > 1",
                        .out = out, .out_second = out + 5, .out_rejected = out + 10, .columns = columns,
                        .column_count = LENGTH(columns)));
    for (size_t k = 0; k < LENGTH(columns); k++)
        assert_device_holds(outs + 5 * k, int32_t, 8, 9, 2, 5, 1);
}

static void no_rows_need_no_arrays(void **state) {
    (void)state;
    assert_ok(wt_select(wt, &(wt_select_args){.out_count = found, COLUMNS({"a", .type = WT_I32}), .where = "a > 1"}));
    assert_device_holds(found, uint64_t, 0);
}

static void bad_fields_are_named_and_nothing_is_written(void **state) {
    (void)state;
    int32_t *fresh = ON_DEVICE(int32_t, 7, 7, 7, 7, 7), *wide = to_device(NULL, 5UL * 1021);
    const wt_column good = {"a", WT_I32, .in = in, .out = fresh};
    assert_refused(SELECT(COLUMNS(good, {"a", WT_F64, .in = prices}), .where = "a"), "are both called 'a'");
    assert_refused(SELECT(COLUMNS(good, {"", WT_F64, .in = prices}), .where = "a"), "columns[1].name is empty");
    assert_refused(SELECT(COLUMNS(good, {.type = WT_F64, .in = prices}), .where = "a"), "neither an output nor a name");
    assert_refused(SELECT(COLUMNS(good, {"b", WT_STRUCT, 8, .in = prices}), .where = "a"), "columns[1].name cannot go");
    assert_refused(SELECT(COLUMNS(good, {"b", WT_I32, .in = in, .out_rejected = out}), .where = "a"),
                   "columns[1].out_rejected has no place in this call (the column 'b')");
    assert_refused(SELECT(COLUMNS(good, {.type = WT_I32, .in = out, .out = in}), .where = "a"),
                   "columns[1].out overlaps columns[0].in");
    assert_refused(SELECT(COLUMNS(good, {NULL, WT_STRUCT, 1021, wide, .out = wide}), .where = "a"),
                   "a row has 1025 bytes, above the limit of 1024");
    assert_refused(SELECT(COLUMNS(good), .compare = WT_LESS, .value = wt_int(1)), "type is required");
    assert_refused(PARTITION(COLUMNS(good, {.type = WT_I32, .in = out, .out = out}), .where = "a"),
                   "columns[1].out overlaps columns[1].in");
    assert_refused(PARTITION(COLUMNS(good), .where = "a", .out_second_count = found + 1), "needs where_second");
    assert_device_holds(fresh, int32_t, 7, 7, 7, 7, 7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(three_parts_keep_their_order_and_one_with_no_output_is_dropped),
        cmocka_unit_test(a_name_stays_a_name_whatever_it_holds),
        cmocka_unit_test(a_name_that_no_column_has_is_reported),
        cmocka_unit_test(a_table_may_have_the_most_columns_each_with_three_outputs),
        cmocka_unit_test(no_rows_need_no_arrays),
        cmocka_unit_test(bad_fields_are_named_and_nothing_is_written),
    };
    return cmocka_run_group_tests(tests, set_up, close_device);
}

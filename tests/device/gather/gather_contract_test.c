/* What wt_gather promises, in small cases whose answers are written out. */
#include "tests/support/support.h"

static int32_t *in, *out, *indices;
static uint64_t *missing;

static int set_up(void **state) {
    open_device(state);
    in = ON_DEVICE(int32_t, 10, 20, 30);
    indices = ON_DEVICE(int32_t, 2, -1, 3, 0, -4);
    out = to_device(NULL, 5 * sizeof *out);
    missing = to_device(NULL, sizeof *missing);
    return 0;
}

#define GATHER(...) wt_gather(wt, &(wt_gather_args){.count = 5, .indices = indices, __VA_ARGS__})
#define OF_IN .type = WT_I32, .in = in, .in_count = 3
#define COLUMNS(...)                                                                                                   \
    .index_type = WT_I32, .in_count = 3, .columns = (const wt_column[]){__VA_ARGS__},                                  \
    .column_count = LENGTH(((const wt_column[]){__VA_ARGS__}))

static void a_negative_index_is_out_of_range_unless_it_wraps(void **state) {
    (void)state;
    assert_ok(GATHER(OF_IN, .index_type = WT_I32, .out = out, .out_missing = missing));
    assert_device_holds(out, int32_t, 30, 0, 0, 10, 0);
    assert_device_holds(missing, uint64_t, 3);
    assert_ok(GATHER(OF_IN, .index_type = WT_I32, .out = out, .out_missing = missing, .wrap = true));
    assert_device_holds(out, int32_t, 30, 30, 0, 10, 0);
    assert_device_holds(missing, uint64_t, 2);
    assert_ok(GATHER(.type = WT_I32, .index_type = WT_I32, .out = out, .out_missing = missing, .wrap = true));
    assert_device_holds(out, int32_t, 0, 0, 0, 0, 0);
    assert_device_holds(missing, uint64_t, 5);
}

static void no_indices_need_no_arrays(void **state) {
    (void)state;
    assert_ok(wt_gather(wt, &(wt_gather_args){WT_I32, .in_count = 3, .index_type = WT_I32, .out_missing = missing}));
    assert_device_holds(missing, uint64_t, 0);
}

static void a_table_may_have_the_most_columns_and_no_more(void **state) {
    (void)state;
    wt_column columns[WT_MAX_COLUMNS + 1];
    int32_t *outs = to_device(NULL, LENGTH(columns) * 5 * sizeof *outs);
    for (size_t k = 0; k < LENGTH(columns); k++)
        columns[k] = (wt_column){.type = WT_I32, .in = in, .out = outs + 5 * k};
    assert_refused(GATHER(OF_IN, .index_type = WT_I32, .out = out, .columns = columns, .column_count = LENGTH(columns)),
                   "column_count is 33, above the limit of 32");
    assert_ok(GATHER(OF_IN, .index_type = WT_I32, .out = out, .columns = columns, .column_count = WT_MAX_COLUMNS));
    for (size_t k = 0; k < WT_MAX_COLUMNS; k++)
        assert_device_holds(outs + 5 * k, int32_t, 30, 0, 0, 10, 0);
}

static void bad_fields_are_named_and_nothing_is_written(void **state) {
    (void)state;
    int32_t *fresh = ON_DEVICE(int32_t, 7, 7, 7, 7, 7);
    const wt_column good = {.type = WT_I32, .in = in, .out = fresh};
    assert_refused(GATHER(OF_IN, .out = fresh), "index_type is required");
    assert_refused(GATHER(OF_IN, .out = fresh, .index_type = WT_F32), "index_type is f32");
    assert_refused(GATHER(OF_IN, .index_type = WT_I32), "out is NULL");
    assert_refused(GATHER(OF_IN, .index_type = WT_I32, .out = in), "out overlaps");
    assert_refused(GATHER(OF_IN, .index_type = WT_I32, .out = fresh, .item_size = 4), "item_size needs type WT_STRUCT");
    assert_refused(GATHER(.type = WT_STRUCT, .item_size = 1 << 20, .in = in, .in_count = 1ULL << 44, .out = fresh,
                          .index_type = WT_I32),
                   "the limit of 2^48");
    assert_refused(GATHER(.index_type = WT_I32, .column_count = 1), "columns is NULL");
    assert_refused(GATHER(COLUMNS(good, good)), "columns[1].out overlaps columns[0].out");
    assert_refused(GATHER(COLUMNS(good, {"price", .type = 99})),
                   "columns[1].type is 99, which is no type (the column 'price')");
    assert_refused(GATHER(COLUMNS(good, {"price", WT_I32, .out = out})), "columns[1].in is NULL (the column 'price')");
    assert_refused(GATHER(COLUMNS(good, {.type = WT_I32, .in = in})), "columns[1].out is NULL");
    assert_refused(GATHER(COLUMNS(good, {.type = WT_STRUCT, .item_size = (1 << 20) + 1})), "the limit of 1048576");
    assert_refused(GATHER(COLUMNS(good, {.type = WT_I32, .validity = in})), "columns[1].validity has no place");
    assert_device_holds(fresh, int32_t, 7, 7, 7, 7, 7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_negative_index_is_out_of_range_unless_it_wraps),
        cmocka_unit_test(no_indices_need_no_arrays),
        cmocka_unit_test(a_table_may_have_the_most_columns_and_no_more),
        cmocka_unit_test(bad_fields_are_named_and_nothing_is_written),
    };
    return cmocka_run_group_tests(tests, set_up, close_device);
}

/* After one prepare of a range, no call in that range loads a kernel or allocates. */
#include "tests/support/programs.h"

enum { ROW = 100, BATCHES = 256, ITEMS = ROW * BATCHES };

static uint32_t *ones, *out;

static int set_up(void **state) {
    static uint32_t host[ITEMS];
    open_device(state);
    watch_driver();
    for (size_t k = 0; k < ITEMS; k++)
        host[k] = 1;
    ones = to_device(host, sizeof host);
    out = to_device(NULL, sizeof host);
    return 0;
}

static long stalls(void) {
    return driver_calls.loads + driver_calls.allocations + driver_calls.graphs_made;
}

static void a_row_sum_is_prepared_for_every_batch(void **state) {
    (void)state;
    wt_reduce_segments_args args = {
        WT_U32, ones, ITEMS, out, WT_SUM, .segments.length = ROW, .prepare = true, .prepare_from = ROW};
    const long launches = driver_calls.launches + driver_calls.graph_launches;
    assert_ok(wt_reduce_segments(wt, &args));
    assert_int_equal(driver_calls.launches + driver_calls.graph_launches, launches);
    const long before = stalls();
    args.prepare = false;
    for (size_t batch = 1; batch <= BATCHES; batch++) {
        args.count = ROW * batch;
        assert_ok(wt_reduce_segments(wt, &args));
        assert_device_holds(out + batch - 1, uint32_t, ROW);
    }
    assert_int_equal(stalls(), before);
}

static void counts_below_the_range_are_left_out(void **state) {
    (void)state;
    wt_reduce_args args = {WT_U32, ones, ITEMS, out, WT_XOR, .prepare = true, .prepare_from = 1025};
    assert_ok(wt_reduce(wt, &args));
    const long before = stalls();
    args.prepare_from = 0;
    for (args.count = 1025; args.count <= ITEMS; args.count++)
        assert_ok(wt_reduce(wt, &args));
    assert_int_equal(stalls(), before);
    args.count = 1024;
    assert_ok(wt_reduce(wt, &args));
    assert_true(stalls() > before);
}

static void the_number_of_segments_may_vary_too(void **state) {
    (void)state;
    wt_reduce_segments_args args = {
        WT_U32, ones, 9000, out, WT_MAX, .segments = {ones, WT_U32, 50}, .prepare = true, .prepare_from = 2000};
    assert_ok(wt_reduce_segments(wt, &args));
    const long before = stalls();
    args.prepare_from = 0;
    for (args.count = 2000; args.count <= 9000; args.count += 7)
        for (args.segments.count = 1; args.segments.count <= 50; args.segments.count++)
            assert_ok(wt_reduce_segments(wt, &args));
    assert_int_equal(stalls(), before);
}

static void a_list_of_arrays_may_be_shorter_and_its_arrays_too(void **state) {
    (void)state;
    wt_items arrays[40];
    for (size_t k = 0; k < LENGTH(arrays); k++)
        arrays[k] = (wt_items){ones, ITEMS};
    wt_reduce_arrays_args args = {WT_U32,       arrays,          LENGTH(arrays),   .out_total = out,
                                  .op = WT_SUM, .prepare = true, .prepare_from = 1};
    assert_ok(wt_reduce_arrays(wt, &args));
    const long before = stalls();
    args.prepare = false;
    for (args.array_count = LENGTH(arrays); args.array_count; args.array_count--)
        assert_ok(wt_reduce_arrays(wt, &args));
    assert_device_holds(out, uint32_t, ITEMS);
    assert_int_equal(stalls(), before);
}

static wt_status softmax(bool prepare, wt_argument rows, wt_argument columns) {
    static wt_family *family;
    if (!family)
        assert_ok(wt_load_family(wt, "docs/families/softmax", &family));
    const wt_argument arguments[] = {wt_typed_array("out", out, WT_F32, ITEMS), wt_array("logits", ones), rows,
                                     columns};
    return (prepare ? wt_prepare_invoke : wt_invoke)(wt, family, arguments, LENGTH(arguments));
}

static void two_sizes_of_a_family_may_be_ranges(void **state) {
    (void)state;
    assert_ok(softmax(true, wt_range("rows", 1, 20), wt_range("columns", 30, 1200)));
    const long before = stalls();
    for (uint64_t rows = 1; rows <= 20; rows++)
        for (uint64_t columns = 30; columns <= 1200; columns++)
            assert_ok(softmax(true, wt_value("rows", wt_uint(rows)), wt_value("columns", wt_uint(columns))));
    assert_int_equal(stalls(), before);
}

static void bad_ranges_are_refused(void **state) {
    (void)state;
    assert_refused(wt_reduce(wt, &(wt_reduce_args){WT_U32, ones, 5, out, WT_SUM, .prepare = true, .prepare_from = 6}),
                   "count starts at 6, above its end of 5");
    assert_refused(wt_scan_segments(wt, &(wt_scan_segments_args){WT_U32, ones, 12, out, WT_SUM, .segments.length = 3,
                                                                 .inner = 2, .prepare = true, .prepare_from = 1}),
                   "with count at 1");
    const wt_argument columns = wt_value("columns", wt_int(3));
    assert_refused(softmax(true, wt_range("rows", 3, 2), columns), "rows starts at 3");
    assert_refused(softmax(false, wt_range("rows", 1, 2), columns), "rows is a range");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_sum_is_prepared_for_every_batch),
        cmocka_unit_test(counts_below_the_range_are_left_out),
        cmocka_unit_test(the_number_of_segments_may_vary_too),
        cmocka_unit_test(a_list_of_arrays_may_be_shorter_and_its_arrays_too),
        cmocka_unit_test(two_sizes_of_a_family_may_be_ranges),
        cmocka_unit_test(bad_ranges_are_refused),
    };
    return cmocka_run_group_tests(tests, set_up, close_device);
}

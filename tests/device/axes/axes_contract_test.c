/* What calls with `inner` promise, in examples small enough to work out by hand, and what they refuse. */
#include "tests/support/support.h"

/* Two slabs of three rows of two. */
static int32_t *items;

static int set_up(void **state) {
    open_device(state);
    items = ON_DEVICE(int32_t, 1, 2, 5, 4, 3, 6, 9, 8, 9, 1, 0, 8);
    return 0;
}

static void *room(void) {
    return ON_DEVICE(int32_t, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7);
}

#define ITEMS .type = WT_I32, .in = items, .count = 12
#define REDUCE(...) wt_reduce_segments(wt, &(wt_reduce_segments_args){ITEMS, __VA_ARGS__})
#define SCAN(...) wt_scan_segments(wt, &(wt_scan_segments_args){ITEMS, __VA_ARGS__})
#define MIDDLE .segments.length = 3, .inner = 2

static void each_of_three_axes_can_be_summed(void **state) {
    (void)state;
    void *out = room();
    assert_ok(REDUCE(.out = out, .op = WT_SUM, MIDDLE));
    assert_device_holds(out, int32_t, 9, 12, 18, 17, 7);
    assert_ok(REDUCE(.out = out, .op = WT_SUM, .segments.length = 2, .inner = 6, .init = wt_int(100)));
    assert_device_holds(out, int32_t, 110, 110, 114, 105, 103, 114, 7);
    assert_ok(REDUCE(.out = out, .op = WT_SUM, .segments.length = 2, .inner = 1));
    assert_device_holds(out, int32_t, 3, 9, 9, 17, 10, 8, 7);
}

static void an_index_counts_along_the_axis_and_two_results_lie_side_by_side(void **state) {
    (void)state;
    void *out = room();
    assert_ok(REDUCE(.op = WT_ARGMAX, MIDDLE, .out_indices = out, .index_type = WT_U32));
    assert_device_holds(out, uint32_t, 1, 2, 0, 0, 7);
    assert_ok(REDUCE(.out = out, .op = WT_MINMAX, MIDDLE));
    assert_device_holds(out, int32_t, 1, 5, 2, 6, 0, 9, 1, 8, 7);
}

static void a_scan_keeps_the_items_layout_and_a_map_sees_their_index(void **state) {
    (void)state;
    void *out = room();
    assert_ok(SCAN(.out = out, .op = WT_SUM, MIDDLE, .exclusive = true));
    assert_device_holds(out, int32_t, 0, 0, 1, 2, 6, 6, 0, 0, 9, 8, 18, 9);
    assert_ok(SCAN(.out = out, .op = WT_SUM, MIDDLE, .code.map = "i"));
    assert_device_holds(out, int32_t, 0, 1, 2, 4, 6, 9, 6, 7, 14, 16, 24, 27);
}

static void no_items_give_no_results(void **state) {
    (void)state;
    assert_ok(wt_reduce_segments(wt, &(wt_reduce_segments_args){WT_I32, .op = WT_SUM, MIDDLE}));
    assert_ok(wt_scan_segments(wt, &(wt_scan_segments_args){WT_I32, .op = WT_SUM, MIDDLE}));
}

static void a_bad_call_names_its_field_and_writes_nothing(void **state) {
    (void)state;
    int32_t *out = room();
    assert_refused(REDUCE(.out = out, .op = WT_SUM, .segments.length = 4, .inner = 2), "count is 12, no multiple");
    assert_refused(SCAN(.out = out, .op = WT_SUM, .segments.length = 24, .inner = 1), "count is 12, no multiple");
    assert_refused(SCAN(.out = out, .op = WT_SUM, .segments.length = 1ULL << 32, .inner = 1ULL << 32),
                   "above the limit");
    assert_refused(REDUCE(.out = out, .op = WT_SUM, .segments = {items, WT_I32, 1}, .inner = 2),
                   "inner needs segments.length");
    assert_refused(SCAN(.out = out, .op = WT_SUM, MIDDLE, .device_count = (uint64_t *)items),
                   "cannot go with device_count");
    assert_refused(REDUCE(.out = items + 8, .op = WT_SUM, MIDDLE), "out overlaps in");
    assert_refused(REDUCE(.out = out, .op = WT_ARGMIN, MIDDLE, .out_indices = out + 3, .index_type = WT_U32),
                   "overlaps out");
    assert_device_holds(out, int32_t, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_of_three_axes_can_be_summed),
        cmocka_unit_test(an_index_counts_along_the_axis_and_two_results_lie_side_by_side),
        cmocka_unit_test(a_scan_keeps_the_items_layout_and_a_map_sees_their_index),
        cmocka_unit_test(no_items_give_no_results),
        cmocka_unit_test(a_bad_call_names_its_field_and_writes_nothing),
    };
    return cmocka_run_group_tests(tests, set_up, close_device);
}

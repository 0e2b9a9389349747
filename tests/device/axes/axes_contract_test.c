/* What calls with `inner` promise, in examples small enough to work out by hand, and what they refuse. */
#include "tests/support/support.h"

#include <float.h>
#include <math.h>
#include <string.h>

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

/* Each thread has several batches of rows, and then a part of one. */
static void a_columns_variance_survives_huge_items_an_outlier_and_an_infinity(void **state) {
    (void)state;
    enum { ROWS = 1001, COLUMNS = 6 };
    static float matrix[ROWS][COLUMNS];
    for (size_t row = 0; row < ROWS; row++) {
        const float sign = row < 500 ? 1 : row < 1000 ? -1 : 0;
        memcpy(matrix[row], (float[]){1.234567e30F, -FLT_MAX, row ? 1 : 1e9F, 0x1p127F * sign, 1, 1}, sizeof *matrix);
    }
    matrix[0][4] = matrix[700][5] = INFINITY;
    float found[COLUMNS][2], *out = to_device(NULL, sizeof found);
    wt_pin_policy(wt, "columns threads=128 across=8 run=4");
    assert_ok(wt_reduce_segments(wt, &(wt_reduce_segments_args){WT_F32, to_device(matrix, sizeof matrix),
                                                                ROWS * COLUMNS, out, WT_MEAN_VARIANCE,
                                                                .segments.length = ROWS, .inner = COLUMNS, .ddof = 1}));
    wt_pin_policy(wt, NULL);
    from_device(found, out, sizeof found);
    assert_true(found[0][0] == matrix[0][0] && found[0][1] == 0 && found[1][0] == -FLT_MAX && found[1][1] == 0);
    assert_true(fabs(found[2][0] / (1 + (1e9 - 1) / ROWS) - 1) < 1e-6 && fabs(found[2][1] / (1e18 / ROWS) - 1) < 1e-6);
    assert_true(fabsf(found[3][0]) < 0x1p107F && found[3][1] == INFINITY);
    assert_true(found[4][0] == INFINITY && isnan(found[4][1]) && found[5][0] == INFINITY && isnan(found[5][1]));
}

static void a_lone_item_wins_unless_init_does(void **state) {
    (void)state;
    void *out = room();
#define LONE .op = WT_ARGMAX, .segments.length = 1, .inner = 12, .out_indices = out, .index_type = WT_U32
    assert_ok(REDUCE(LONE));
    assert_device_holds(out, int32_t, 0, 0, 0);
    assert_ok(REDUCE(LONE, .init = wt_int(4)));
    assert_device_holds(out, int32_t, -1, -1, 0, -1);
    void *values = room();
    assert_ok(REDUCE(LONE, .out = values));
    assert_device_holds(values, int32_t, 1, 2, 5, 4);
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
        cmocka_unit_test(a_columns_variance_survives_huge_items_an_outlier_and_an_infinity),
        cmocka_unit_test(a_lone_item_wins_unless_init_does),
        cmocka_unit_test(no_items_give_no_results),
        cmocka_unit_test(a_bad_call_names_its_field_and_writes_nothing),
    };
    return cmocka_run_group_tests(tests, set_up, close_device);
}

/* What the segmented calls promise, in examples small enough to work out by hand, and what they refuse. */
#include "tests/support/support.h"

#include <math.h>

static int32_t *items, *offsets, *keys;

static int set_up(void **state) {
    open_device(state);
    items = ON_DEVICE(int32_t, 1, 2, 3, 4, 5, 6, 7);
    offsets = ON_DEVICE(int32_t, 1, 1, 3, 3, 6);
    keys = ON_DEVICE(int32_t, 4, 4, 9, 9, 9, 4, 1);
    return 0;
}

static void *nines(void) {
    return ON_DEVICE(int32_t, 9, 9, 9, 9, 9, 9, 9);
}

#define SUMS .type = WT_I32, .in = items, .count = 7, .op = WT_SUM
#define REDUCE(...) wt_reduce_segments(wt, &(wt_reduce_segments_args){SUMS, __VA_ARGS__})
#define SCAN(...) wt_scan_segments(wt, &(wt_scan_segments_args){SUMS, __VA_ARGS__})
#define BY_OFFSETS .segments = {offsets, WT_I32, 4}
#define BY_KEYS .segments = {.keys = keys, .key_type = WT_I32}

static void an_empty_segment_gives_init_and_items_outside_are_left_out(void **state) {
    (void)state;
    void *out = nines();
    assert_ok(REDUCE(.out = out, BY_OFFSETS));
    assert_device_holds(out, int32_t, 0, 5, 0, 15, 9);
    assert_ok(REDUCE(.out = out, BY_OFFSETS, .init = wt_int(100)));
    assert_device_holds(out, int32_t, 100, 105, 100, 115, 9);
    assert_ok(REDUCE(.out = out, .segments = {ON_DEVICE(int32_t, -5, 2, 70, 80), WT_I32, 3}));
    assert_device_holds(out, int32_t, 3, 25, 0);
}

static void a_scan_takes_the_items_outside_as_two_more_segments(void **state) {
    (void)state;
    void *out = nines();
    assert_ok(SCAN(.out = out, BY_OFFSETS));
    assert_device_holds(out, int32_t, 1, 2, 5, 4, 9, 15, 7);
    assert_ok(SCAN(.out = out, .segments.offset_type = WT_I32));
    assert_device_holds(out, int32_t, 1, 3, 6, 10, 15, 21, 28);
}

static void the_last_segment_of_a_length_may_be_short(void **state) {
    (void)state;
    void *out = nines();
    assert_ok(REDUCE(.out = out, .segments.length = UINT64_MAX));
    assert_device_holds(out, int32_t, 28, 9);
    assert_ok(REDUCE(.out = out, .segments.length = 3));
    assert_device_holds(out, int32_t, 6, 15, 7, 9);
    assert_ok(SCAN(.out = out, .segments.length = 3, .exclusive = true, .init = wt_int(10)));
    assert_device_holds(out, int32_t, 10, 11, 13, 10, 14, 19, 10);
}

static void a_key_that_comes_again_starts_a_new_run_and_the_runs_may_replace_the_count(void **state) {
    (void)state;
    void *out = nines(), *out_keys = nines();
    uint64_t *count = ON_DEVICE(uint64_t, 6);
    assert_ok(REDUCE(.out = out, BY_KEYS, .out_keys = out_keys, .out_count = count, .device_count = count));
    assert_device_holds(out, int32_t, 3, 12, 6, 9);
    assert_device_holds(out_keys, int32_t, 4, 9, 4, 9);
    assert_device_holds(count, uint64_t, 3);
}

static void float_keys_compare_as_numbers(void **state) {
    (void)state;
    void *out = nines();
    const wt_segments by_floats = {.keys = ON_DEVICE(float, 0.0F, -0.0F, NAN, NAN, INFINITY, INFINITY, -INFINITY),
                                   .key_type = WT_F32};
    assert_ok(SCAN(.out = out, .segments = by_floats));
    assert_device_holds(out, int32_t, 1, 3, 3, 4, 5, 11, 7);
}

static void a_sum_of_negative_zeros_is_negative_and_a_sum_of_nothing_is_not(void **state) {
    (void)state;
    void *zeros = ON_DEVICE(float, -0.0F, -0.0F, -0.0F), *out = nines();
    const wt_segments cut = {ON_DEVICE(int32_t, 0, 2, 2, 3), WT_I32, .count = 3};
    assert_ok(wt_reduce_segments(wt, &(wt_reduce_segments_args){WT_F32, zeros, 3, out, WT_SUM, .segments = cut}));
    assert_device_holds(out, float, -0.0F, 0.0F, -0.0F);
    assert_ok(wt_scan_segments(
        wt, &(wt_scan_segments_args){WT_F32, zeros, 3, out, WT_SUM, .segments = cut, .exclusive = true}));
    assert_device_holds(out, float, 0.0F, -0.0F, 0.0F);
}

static void with_no_items_or_no_segments_arrays_may_be_null(void **state) {
    (void)state;
    void *out = nines();
    uint64_t *count = ON_DEVICE(uint64_t, 9);
    assert_ok(REDUCE(.segments.offset_type = WT_I32));
    assert_ok(wt_reduce_segments(wt, &(wt_reduce_segments_args){WT_I32, .out = out, .op = WT_SUM, BY_OFFSETS}));
    assert_device_holds(out, int32_t, 0, 0, 0, 0, 9);
    assert_ok(wt_reduce_segments(
        wt, &(wt_reduce_segments_args){WT_I32, .op = WT_SUM, .segments.key_type = WT_I32, .out_count = count}));
    assert_device_holds(count, uint64_t, 0);
}

static void an_index_counts_from_its_segment_and_is_all_ones_where_no_item_wins(void **state) {
    (void)state;
    void *indices = nines(), *out = nines();
    wt_reduce_segments_args argmax = {WT_F32,
                                      ON_DEVICE(float, 99, 2, 8, 8, -INFINITY, -INFINITY),
                                      6,
                                      out,
                                      WT_ARGMAX,
                                      .segments = {ON_DEVICE(int32_t, 1, 4, 6, 6), WT_I32, 3},
                                      .out_indices = indices,
                                      .index_type = WT_U32};
    assert_ok(wt_reduce_segments(wt, &argmax));
    assert_device_holds(indices, uint32_t, 1, 0, UINT32_MAX, 9);
    assert_device_holds(out, float, 8, -INFINITY, -INFINITY);
    argmax.init = wt_real(0);
    assert_ok(wt_reduce_segments(wt, &argmax));
    assert_device_holds(indices, uint32_t, 1, UINT32_MAX, UINT32_MAX, 9);
    assert_device_holds(out, float, 8, 0, 0);
}

static void null_items_are_passed_over(void **state) {
    (void)state;
    void *out = nines();
    const void *in = ON_DEVICE(int32_t, 1, 2, 4, 8, 16), *validity = ON_DEVICE(uint8_t, 0x0d);
    const wt_segments cut = {ON_DEVICE(int32_t, 0, 3, 4, 5), WT_I32, .count = 3};
    assert_ok(wt_reduce_segments(
        wt, &(wt_reduce_segments_args){WT_I32, in, 5, out, WT_SUM, .segments = cut, .validity = validity}));
    assert_device_holds(out, int32_t, 5, 8, 0, 9);
    assert_ok(wt_scan_segments(
        wt, &(wt_scan_segments_args){WT_I32, in, 5, out, WT_SUM, .segments = cut, .validity = validity}));
    assert_device_holds(out, int32_t, 1, 1, 5, 8, 0, 9);
    assert_ok(wt_scan(wt, &(wt_scan_args){WT_I32, in, 5, out, WT_SUM, .validity = validity}));
    assert_device_holds(out, int32_t, 1, 1, 5, 13, 13, 9);
}

static void a_bad_call_names_its_field_and_writes_nothing(void **state) {
    (void)state;
    int32_t *out = nines();
    assert_refused(REDUCE(.out = out), "exactly one of segments.offsets");
    assert_refused(SCAN(.out = out, .segments = {offsets, WT_I32, 4, .length = 2}), "exactly one of");
    assert_refused(SCAN(.out = out, .segments = {.length = 2, .keys = keys, .key_type = WT_I32}), "exactly one of");
    assert_refused(REDUCE(.out = out, .segments = {.count = 2, .length = 2}), "segments.count goes with");
    assert_refused(REDUCE(.out = out, .segments = {offsets, .count = 4}), "segments.offset_type is required");
    assert_refused(REDUCE(.out = out, .segments = {offsets, WT_F32, 4}), "segments.offset_type is f32");
    assert_refused(REDUCE(.out = out, .segments = {offsets, WT_U16, 4}), "segments.offset_type is u16");
    assert_refused(REDUCE(.out = out, .segments = {NULL, WT_I32, 4}), "segments.offsets is NULL");
    assert_refused(REDUCE(.out = out, .segments = {offsets + 1, WT_I64, 1}), "not aligned");
    assert_refused(REDUCE(.out = out, .segments = {offsets, WT_I32, UINT64_MAX}), "segments.count is");
    assert_refused(SCAN(.out = out, .segments.keys = keys), "segments.key_type is required");
    assert_refused(SCAN(.out = out, .segments.key_type = WT_I32), "segments.keys is NULL");
    assert_refused(SCAN(.out = out, .segments = {.keys = keys, .key_type = WT_STRUCT}), "cannot be WT_STRUCT");
    assert_refused(REDUCE(.out = out, BY_OFFSETS, .out_keys = keys), "out_keys needs segments.keys");
    assert_refused(REDUCE(.out = out, .segments.length = 2, .out_count = (uint64_t *)keys), "out_count needs");
    assert_refused(REDUCE(BY_OFFSETS), "out is NULL");
    assert_refused(REDUCE(BY_KEYS), "out is NULL");
    assert_refused(REDUCE(.out = items, BY_OFFSETS), "out overlaps in");
    assert_refused(REDUCE(.out = offsets, BY_OFFSETS), "out overlaps segments.offsets");
    assert_refused(REDUCE(.out = out, BY_KEYS, .out_keys = keys), "out_keys overlaps segments.keys");
    assert_refused(SCAN(.out = items + 1, BY_KEYS), "out overlaps in");
    assert_refused(SCAN(.out = keys + 1, BY_KEYS), "out overlaps segments.keys");
    assert_refused(SCAN(.out = keys, .segments = {.keys = keys, .key_type = WT_U8}), "out overlaps segments.keys");
    assert_refused(REDUCE(.out = keys, BY_KEYS), "out overlaps segments.keys");
    assert_refused(wt_scan_segments(wt, &(wt_scan_segments_args){WT_I32, items, 7, out, WT_ARGMAX, BY_OFFSETS}),
                   "only a reduce");
    assert_refused(REDUCE(.out = out, BY_OFFSETS, .out_indices = keys), "out_indices needs op");
    wt_reduce_segments_args argmax = {WT_I32, items, 7, out, WT_ARGMAX, BY_OFFSETS};
    assert_refused(wt_reduce_segments(wt, &argmax), "out_indices needs index_type");
    argmax.index_type = WT_U32;
    assert_refused(wt_reduce_segments(wt, &argmax), "out_indices is NULL");
    argmax.count = 1ULL << 32;
    assert_refused(wt_reduce_segments(wt, &argmax), "index_type is u32, which out_indices could overflow");
    assert_device_holds(out, int32_t, 9, 9, 9, 9, 9, 9, 9);
    assert_device_holds(items, int32_t, 1, 2, 3, 4, 5, 6, 7);
    assert_device_holds(offsets, int32_t, 1, 1, 3, 3, 6);
    assert_device_holds(keys, int32_t, 4, 4, 9, 9, 9, 4, 1);
}

static void one_offset_and_no_segments_still_cut_a_scan(void **state) {
    (void)state;
    void *out = nines();
    assert_ok(SCAN(.out = out, .segments = {ON_DEVICE(int32_t, 3), WT_I32, 0}));
    assert_device_holds(out, int32_t, 1, 3, 6, 4, 9, 15, 22);
    assert_ok(REDUCE(.out = out, .segments = {ON_DEVICE(int32_t, 3), WT_I32, 0}));
    assert_device_holds(out, int32_t, 1);
}

static void a_scan_may_overwrite_its_keys(void **state) {
    (void)state;
    int32_t *own = ON_DEVICE(int32_t, 4, 4, 9, 9, 9, 4, 1);
    assert_ok(SCAN(.out = own, .segments = {.keys = own, .key_type = WT_I32}));
    assert_device_holds(own, int32_t, 1, 3, 3, 7, 12, 6, 7);
    own = ON_DEVICE(int32_t, 4, 4, 9, 9, 9, 4, 1);
    assert_ok(wt_scan_segments(
        wt, &(wt_scan_segments_args){WT_I32, own, 7, own, WT_SUM, .segments = {.keys = own, .key_type = WT_I32}}));
    assert_device_holds(own, int32_t, 4, 8, 9, 18, 27, 4, 1);
    sweep("segments", EACH_VARIANT, "op=sum type=f32 by=keys scans=1 over_keys=1 exclusive=1 lengths=random length=4");
}

static void a_map_that_reads_no_item_needs_no_input(void **state) {
    (void)state;
    void *out = nines();
    assert_ok(wt_scan_segments(
        wt,
        &(wt_scan_segments_args){.count = 7, .out = out, .op = WT_SUM, .out_type = WT_I32, BY_KEYS, .code.map = "1"}));
    assert_device_holds(out, int32_t, 1, 2, 1, 2, 3, 1, 1);
    sweep("segments", EACH_VARIANT, "op=sum type=u32 map=1 no_in=1 lengths=mixed");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_segment_gives_init_and_items_outside_are_left_out),
        cmocka_unit_test(a_scan_takes_the_items_outside_as_two_more_segments),
        cmocka_unit_test(the_last_segment_of_a_length_may_be_short),
        cmocka_unit_test(a_key_that_comes_again_starts_a_new_run_and_the_runs_may_replace_the_count),
        cmocka_unit_test(float_keys_compare_as_numbers),
        cmocka_unit_test(a_sum_of_negative_zeros_is_negative_and_a_sum_of_nothing_is_not),
        cmocka_unit_test(with_no_items_or_no_segments_arrays_may_be_null),
        cmocka_unit_test(an_index_counts_from_its_segment_and_is_all_ones_where_no_item_wins),
        cmocka_unit_test(null_items_are_passed_over),
        cmocka_unit_test(a_bad_call_names_its_field_and_writes_nothing),
        cmocka_unit_test(one_offset_and_no_segments_still_cut_a_scan),
        cmocka_unit_test(a_scan_may_overwrite_its_keys),
        cmocka_unit_test(a_map_that_reads_no_item_needs_no_input),
    };
    return cmocka_run_group_tests(tests, set_up, close_device);
}

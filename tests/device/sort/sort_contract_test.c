/* What wt_sort promises, on examples small enough to read. */
#include "tests/support/support.h"

#include <math.h>

static void *room(size_t bytes) {
    return to_device(NULL, bytes);
}

static void ties_keep_their_order_in_both_directions(void **state) {
    (void)state;
    wt_sort_args args = {WT_I32,   ON_DEVICE(int32_t, 3, 1, 3, 2), 4,
                         room(16), .out_indices = room(16),        .out_type = WT_U32};
    assert_ok(wt_sort(wt, &args));
    assert_device_holds(args.out, int32_t, 1, 2, 3, 3);
    assert_device_holds(args.out_indices, uint32_t, 1, 3, 0, 2);
    args.descending = true;
    assert_ok(wt_sort(wt, &args));
    assert_device_holds(args.out_indices, uint32_t, 0, 2, 3, 1);
    assert_device_holds(args.in, int32_t, 3, 1, 3, 2);
}

static void zeros_are_equal_nans_are_greatest_and_both_keep_their_bits(void **state) {
    (void)state;
    const wt_sort_args indices = {WT_F32, ON_DEVICE(float, NAN, 0.0F, -INFINITY, -0.0F, 1), 5, .out_indices = room(40),
                                  .out_type = WT_U64};
    assert_ok(wt_sort(wt, &indices));
    assert_device_holds(indices.out_indices, uint64_t, 2, 1, 3, 4, 0);

    void *bits = ON_DEVICE(uint32_t, 0xffc00002, 0, 0x7f800000, 0x7fc00001, 0x80000000, 0, 0xff800000);
    assert_ok(wt_sort(wt, &(wt_sort_args){WT_F32, bits, 7, .out = bits}));
    assert_device_holds(bits, uint32_t, 0xff800000, 0, 0x80000000, 0, 0x7f800000, 0xffc00002, 0x7fc00001);
}

static void segments_count_their_own_indices_and_the_rest_is_copied(void **state) {
    (void)state;
    const wt_sort_args args = {WT_I32,
                               ON_DEVICE(int32_t, 9, 8, 7, 6, 5, 4, 3, 2, 1),
                               9,
                               room(36),
                               .out_indices = room(36),
                               .out_type = WT_U32,
                               .segments = {ON_DEVICE(int32_t, 2, 5, 5, 7), WT_I32, 3}};
    assert_ok(wt_sort(wt, &args));
    assert_device_holds(args.out, int32_t, 9, 8, 5, 6, 7, 3, 4, 2, 1);
    assert_device_holds(args.out_indices, uint32_t, 0, 1, 2, 1, 0, 1, 0, 0, 1);
}

/* The results are unspecified, so what is checked is that no guard and no sanitizer objects, and the next call. */
static void offsets_that_fall_or_stray_touch_nothing_outside_the_arrays(void **state) {
    (void)state;
    enum { COUNT = 40000, SEGMENTS = 600 };
    static int32_t keys[COUNT], offsets[SEGMENTS + 1];
    for (size_t k = 0; k < COUNT; k++)
        keys[k] = (int32_t)job_random(1, k);
    for (size_t k = 0; k <= SEGMENTS; k++)
        offsets[k] = (int32_t)(job_random(2, k) % (3ULL * COUNT)) - COUNT;
    uint32_t *out = room(sizeof keys + 4);
    assert_ok(wt_sort(wt, &(wt_sort_args){WT_I32, to_device(keys, sizeof keys), COUNT, out,
                                          .segments = {to_device(offsets, sizeof offsets), WT_I32, SEGMENTS}}));
    assert_device_holds(out + COUNT, uint32_t, 0xa5a5a5a5);
}

static void with_no_items_arrays_may_be_null(void **state) {
    (void)state;
    assert_ok(wt_sort(wt, &(wt_sort_args){.type = WT_I32}));
    assert_ok(wt_sort(wt, &(wt_sort_args){WT_I32, .segments.offset_type = WT_I32}));
}

static void bad_arguments_are_refused_by_name(void **state) {
    (void)state;
    char *in = room(64), *out = room(64), *values = room(64);
#define REFUSED(words, ...) assert_refused(wt_sort(wt, &(wt_sort_args){WT_I32, in, 4, __VA_ARGS__}), words)
    REFUSED("at least one of out", .descending = true);
    REFUSED("overlaps", .out = in + 4);
    REFUSED("not aligned", .out = out + 1);
    REFUSED("value_type is required", out, .values = values, .out_values = values);
    REFUSED("values is NULL", out, WT_U8, .out_values = values);
    REFUSED("value_size is 17", out, WT_STRUCT, 17, values, .out_values = values);
    REFUSED("value_size needs", out, WT_U8, 1, values, .out_values = values);
    REFUSED("overlaps", out, WT_I32, 0, values, .out_values = in);
    REFUSED("out_indices needs out_type", .out_indices = out);
    REFUSED("out_type WT_U32 or WT_U64", .out_indices = out, .out_type = WT_I32);
    REFUSED("overlaps", .out_indices = in, .out_type = WT_U32);
    REFUSED("segments.keys", out, .segments = {.keys = values, .key_type = WT_U8});
    assert_refused(wt_sort(wt, &(wt_sort_args){WT_STRUCT, in, 4, .out = out}), "type");
    assert_device_holds(out, uint32_t, 0xa5a5a5a5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ties_keep_their_order_in_both_directions),
        cmocka_unit_test(zeros_are_equal_nans_are_greatest_and_both_keep_their_bits),
        cmocka_unit_test(segments_count_their_own_indices_and_the_rest_is_copied),
        cmocka_unit_test(offsets_that_fall_or_stray_touch_nothing_outside_the_arrays),
        cmocka_unit_test(with_no_items_arrays_may_be_null),
        cmocka_unit_test(bad_arguments_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

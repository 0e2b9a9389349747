/* Segments at sizes that only a GPU gets through. */
#include "tests/support/support.h"

#define HALF (1ULL << 31)
#define MOST (2 * HALF + 5)

static uint8_t *ones, *bytes;

static int set_up(void **state) {
    open_device(state);
    ones = to_device(NULL, MOST);
    bytes = to_device(NULL, MOST);
    assert_ok(WT_CUDA(MemsetD8Async, wt_address(ones), 1, MOST, NULL));
    return 0;
}

static void *sums_of(uint64_t count, wt_segments cut, uint64_t *out_count) {
    void *out = to_device(NULL, 4 * sizeof(uint64_t));
    assert_ok(wt_reduce_segments(wt, &(wt_reduce_segments_args){WT_U8, ones, count, out, WT_SUM, WT_U64,
                                                                .segments = cut, .out_count = out_count}));
    return out;
}

static void segments_may_start_and_end_past_2_to_the_32(void **state) {
    (void)state;
    const wt_segments by_offsets = {ON_DEVICE(uint64_t, 1, 3, 2 * HALF + 1, 2 * HALF + 1, MOST), WT_U64, .count = 4};
    assert_device_holds(sums_of(MOST, by_offsets, NULL), uint64_t, 2, 2 * HALF - 2, 0, 4);
    assert_device_holds(sums_of(MOST, (wt_segments){.length = HALF}, NULL), uint64_t, HALF, HALF, 5);

    uint64_t *runs = to_device(NULL, sizeof *runs);
    assert_ok(WT_CUDA(MemsetD8Async, wt_address(bytes), 7, MOST, NULL));
    assert_ok(WT_CUDA(MemsetD8Async, wt_address(bytes + MOST - 3), 8, 1, NULL));
    assert_device_holds(sums_of(MOST, (wt_segments){.keys = bytes, .key_type = WT_U8}, runs), uint64_t, MOST - 3, 1, 2);
    assert_device_holds(runs, uint64_t, 3);
}

/* Kernels count in 32 bits below 2^29 items. */
static void narrow_offsets_are_right_on_both_sides_of_2_to_the_29_and_up_to_their_limit(void **state) {
    (void)state;
    const uint32_t counts[] = {(1 << 29) - 1, 1 << 29, INT32_MAX, UINT32_MAX};
    for (size_t k = 0; k < LENGTH(counts); k++) {
        const wt_segments cut = {ON_DEVICE(uint32_t, 0, counts[k] - 1, counts[k]), WT_U32, .count = 2};
        assert_device_holds(sums_of(counts[k], cut, NULL), uint64_t, counts[k] - 1, 1);
    }
}

static void a_scan_starts_again_past_2_to_the_32(void **state) {
    (void)state;
    const wt_segments cut = {ON_DEVICE(uint64_t, 0, 9, MOST - 2, MOST), WT_U64, .count = 3};
    assert_ok(wt_scan_segments(wt, &(wt_scan_segments_args){WT_U8, ones, MOST, bytes, WT_SUM, WT_U8, .segments = cut}));
    assert_device_holds(bytes + MOST - 4, uint8_t, 249, 250, 1, 2);
}

static void check_large(const char *spec, uint64_t count) {
    job *large = NULL;
    assert_ok(job_create(workload_named("segments"), spec, count, 1, &large));
    assert_ok(job_upload(large, 1));
    assert_ok(job_check(large, wt));
    job_destroy(large);
}

static void millions_of_empty_segments_all_get_init(void **state) {
    (void)state;
    check_large("op=sum type=i32 lengths=hollow init=host", 1 << 24);
    check_large("op=sum type=i32 lengths=hollow scans=1", 1 << 24);
}

static void the_sum_of_a_giant_segment_of_floats_is_within_1e_5(void **state) {
    (void)state;
    check_large("op=sum type=f32 data=constant length=50000000", 1 << 26);
}

/* These take the variant `ranges` at sizes where a sum takes `strips`. */
static void many_short_segments_are_right_for_indices_and_variances(void **state) {
    (void)state;
    check_large("op=argmax type=u8 indices=4 lengths=random length=20", (1 << 29) - 1);
    check_large("op=argmin type=f32 lengths=hollow marks=i64", 1 << 25);
    check_large("op=mean_variance type=f64 lengths=power", 1 << 24);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(segments_may_start_and_end_past_2_to_the_32),
        cmocka_unit_test(narrow_offsets_are_right_on_both_sides_of_2_to_the_29_and_up_to_their_limit),
        cmocka_unit_test(a_scan_starts_again_past_2_to_the_32),
        cmocka_unit_test(millions_of_empty_segments_all_get_init),
        cmocka_unit_test(the_sum_of_a_giant_segment_of_floats_is_within_1e_5),
        cmocka_unit_test(many_short_segments_are_right_for_indices_and_variances),
    };
    return cmocka_run_group_tests(tests, set_up, close_device);
}

/* Counting and listing set bits. */
#include "tests/support/support.h"

#include <string.h>

static void the_count_is_right_under_every_parameter_value(void **state) {
    (void)state;
    sweep("bits", EACH_VALUE, "gives=count");
    check_policy("bits", "gives=count ragged=1 device_count=1", NULL);
    check_policy("bits", "gives=count device_count=2", NULL);
}

static void indices_are_right_under_every_variant_and_density(void **state) {
    (void)state;
    sweep("bits", is_thorough() ? EACH_VALUE : EACH_VARIANT, "gives=indices ragged=1 data=bursts keep=20");
    spot_check("bits", "gives=indices ragged=1 keep=2 indices=8 device_count=1");
    check_policy("bits", "gives=indices keep=0", NULL);
    check_policy("bits", "gives=indices keep=50", NULL);
    check_policy("bits", "gives=indices keep=100 device_count=2", NULL);
}

/* Each warp has several batches. Its queue is shortened between them at 1%, and at 3% overflows part of the way. */
static void long_strips_are_right_whether_sparse_or_not(void **state) {
    (void)state;
    static const char *const amounts[] = {"keep=1", "keep=3", "keep=100", "keep=10 data=bursts"};
    for (size_t k = 0; k < LENGTH(amounts); k++) {
        char spec[WT_RECORD_SIZE];
        snprintf(spec, sizeof spec, "gives=indices ragged=1 offset=%zu %s", k, amounts[k]);
        const uint64_t rows = k == 0 ? 70 : 13; /* of a warp; past 64 there is a second wave */
        check_count("bits", spec, "strips threads=256 rows=8", rows * 8 * 1024 * (uint64_t)test_device.sm_count + k,
                    k + 1);
    }
}

/* Each array has just the bytes that hold the range. */
static void bits_outside_the_range_are_ignored(void **state) {
    (void)state;
    static const uint64_t counts[] = {0, 1, 31, 32, 33, 64};
    uint8_t ones[16];
    memset(ones, 0xff, sizeof ones);
    uint64_t *found = to_device(NULL, 2 * sizeof *found);
    uint32_t *indices = to_device(NULL, 64 * sizeof *indices);
    for (uint64_t first = 0; first < 20; first += 3)
        for (size_t k = 0; k < LENGTH(counts); k++) {
            const uint64_t count = counts[k];
            const void *in = count ? to_device(ones, (first + count + 7) / 8) : NULL;
            assert_ok(wt_count_bits(wt, &(wt_count_bits_args){in, count, found, .first_bit = first}));
            assert_ok(
                wt_bit_indices(wt, &(wt_bit_indices_args){in, count, indices, WT_U32, found + 1, .first_bit = first}));
            assert_device_holds(found, uint64_t, count, count);
            if (count)
                assert_device_holds(indices + count - 1, uint32_t, (uint32_t)count - 1);
        }
}

static void the_result_may_replace_the_count_on_the_device(void **state) {
    (void)state;
    enum { BYTES = 1 << 19 };
    const void *in = to_device(NULL, BYTES); /* 0xa5: every other bit, on average */
    uint64_t *count = ON_DEVICE(uint64_t, 8 * BYTES - 64);
    assert_ok(wt_count_bits(wt, &(wt_count_bits_args){in, 8ULL * BYTES, count, .device_count = count}));
    assert_device_holds(count, uint64_t, 4 * BYTES - 32);
    assert_ok(wt_bit_indices(wt, &(wt_bit_indices_args){in, 8ULL * BYTES, .out_count = count, .device_count = count}));
    assert_device_holds(count, uint64_t, 2 * BYTES - 16);
}

static void bad_fields_are_named_and_nothing_is_written(void **state) {
    (void)state;
    uint64_t *words = ON_DEVICE(uint64_t, 7, 7, 7);
    assert_refused(wt_count_bits(wt, &(wt_count_bits_args){NULL, 1, .out = words}), "in is NULL");
    assert_refused(wt_count_bits(wt, &(wt_count_bits_args){words, 1, .out = NULL}), "out is NULL");
    assert_refused(wt_count_bits(wt, &(wt_count_bits_args){words, 65, .out = words + 1}), "out overlaps in");
    assert_refused(wt_count_bits(wt, &(wt_count_bits_args){words, 1, words + 1, .first_bit = UINT64_MAX}), "limit");
    assert_refused(wt_bit_indices(wt, &(wt_bit_indices_args){words, 1, words + 1, .out_count = words + 2}),
                   "out needs out_type");
    assert_refused(wt_bit_indices(wt, &(wt_bit_indices_args){words, 1, words + 1, .out_type = WT_U32}),
                   "out_count is NULL");
    assert_device_holds(words, uint64_t, 7, 7, 7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_count_is_right_under_every_parameter_value),
        cmocka_unit_test(indices_are_right_under_every_variant_and_density),
        cmocka_unit_test(long_strips_are_right_whether_sparse_or_not),
        cmocka_unit_test(bits_outside_the_range_are_ignored),
        cmocka_unit_test(the_result_may_replace_the_count_on_the_device),
        cmocka_unit_test(bad_fields_are_named_and_nothing_is_written),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

/* Axes and segments at sizes that only a GPU gets through: past 2^32 items, and the error of float sums on 2^30. */
#include "tests/support/support.h"

#include <inttypes.h>
#include <math.h>

#define COUNT (1ULL << 30)
#define MANY (3ULL << 31)

static void *items, *results;

static int set_up(void **state) {
    open_device(state);
    items = to_device(NULL, MANY);
    results = to_device(NULL, MANY);
    return 0;
}

static void fill_with_tenths(void) {
    assert_ok(wt_scan(
        wt, &(wt_scan_args){.count = COUNT, .out = items, .op = WT_MAX, .out_type = WT_F32, .code.map = "0.1f"}));
}

static void assert_within(uint64_t place, double wanted, int roundings) {
    float found;
    from_device(&found, (float *)results + place, sizeof found);
    if (!(fabs(found - wanted) <= roundings * 0x1p-24 * wanted))
        fail_msg("result %" PRIu64 " is %.9g and not %.9g, under %s", place, found, wanted, wt_policy(wt));
}

static wt_status sum(wt_segments cut, uint64_t inner, bool scans) {
#define SUMS WT_F32, items, COUNT, results, WT_SUM, .segments = cut, .inner = inner
    return scans ? wt_scan_segments(wt, &(wt_scan_segments_args){SUMS})
                 : wt_reduce_segments(wt, &(wt_reduce_segments_args){SUMS});
#undef SUMS
}

/* The default policy, and then one of each variant. */
static void check_sums(wt_segments cut, uint64_t inner, bool scans) {
    wt_problem problem;
    wt_describe_calls(wt, &problem);
    assert_ok(sum(cut, inner, scans));
    wt_describe_calls(wt, NULL);
    const uint64_t columns = inner ?: 1;
    const double wanted = (double)0.1F * (double)(cut.length ?: COUNT);
    policy_list list;
    sample_sized_policies(&problem, WT_GREATEST_SIZE_CLASS, &test_device, EACH_VARIANT, seed_of(problem.text), &list);
    for (size_t k = 0; k <= list.count; k++) {
        assert_ok(WT_CUDA(MemsetD8Async, wt_address(results), 0, COUNT * sizeof(float), NULL));
        wt_pin_policy(wt, k ? list.policies[k - 1] : NULL);
        assert_ok(sum(cut, inner, scans));
        assert_within(scans ? COUNT - 1 : columns - 1, wanted, scans || cut.keys ? 128 : 48);
    }
    wt_pin_policy(wt, NULL);
}

static void float_sums_of_2_to_the_30_items_keep_to_their_bound(void **state) {
    (void)state;
    fill_with_tenths();
    const wt_segments by_offsets = {ON_DEVICE(int32_t, 0, COUNT), WT_I32, .count = 1};
    for (int scans = 0; scans < 2; scans++) {
        check_sums(by_offsets, 0, scans);
        check_sums((wt_segments){.keys = items, .key_type = WT_I32}, 0, scans);
        check_sums((wt_segments){.length = COUNT}, 1, scans);
        check_sums((wt_segments){.length = COUNT / 32}, 32, scans);
    }
}

/* 2^20 and 2^20 + 2 in turns of two, so the mean is 10^6 times the deviation. */
static void variances_of_2_to_the_30_items_are_stable(void **state) {
    (void)state;
    const wt_code turns = {.map = "i / 2 % 2 ? 1048578.0f : 1048576.0f"};
    const wt_segments cuts[] = {
        {ON_DEVICE(int32_t, 0, COUNT), WT_I32, .count = 1}, {.length = COUNT}, {.length = COUNT / 2}};
    for (uint64_t k = 0; k <= LENGTH(cuts); k++) {
#define BOTH WT_F32, NULL, COUNT, results, WT_MEAN_VARIANCE, .code = turns
        assert_ok(k == LENGTH(cuts)
                      ? wt_reduce(wt, &(wt_reduce_args){BOTH})
                      : wt_reduce_segments(wt, &(wt_reduce_segments_args){BOTH, .segments = cuts[k], .inner = k}));
#undef BOTH
        assert_within(0, 1048577, 4);
        assert_within(1, 1, 128);
    }
}

static void sides_may_pass_2_to_the_32(void **state) {
    (void)state;
    assert_ok(WT_CUDA(MemsetD8Async, wt_address(items), 1, MANY, NULL));
    assert_ok(WT_CUDA(MemsetD8Async, wt_address(items) + MANY - 2, 2, 1, NULL));
    wt_reduce_segments_args reduce = {WT_U8,     items, MANY, results, WT_SUM, WT_U64, .segments.length = MANY / 3,
                                      .inner = 3};
    assert_ok(wt_reduce_segments(wt, &reduce));
    assert_device_holds(results, uint64_t, MANY / 3, MANY / 3 + 1, MANY / 3);

    reduce = (wt_reduce_segments_args){WT_U8,
                                       items,
                                       MANY,
                                       .op = WT_ARGMAX,
                                       .segments.length = MANY,
                                       .inner = 1,
                                       .out_indices = results,
                                       .index_type = WT_U64};
    assert_ok(wt_reduce_segments(wt, &reduce));
    assert_device_holds(results, uint64_t, MANY - 2);

    wt_scan_segments_args scan = {WT_U8, items, MANY, results, WT_SUM, WT_U8, .segments.length = 3, .inner = MANY / 3};
    assert_ok(wt_scan_segments(wt, &scan));
    assert_device_holds((uint8_t *)results + MANY - 3, uint8_t, 3, 4, 3);
    scan.segments.length = MANY / 3, scan.inner = 3;
    assert_ok(wt_scan_segments(wt, &scan));
    assert_device_holds((uint8_t *)results + MANY - 6, uint8_t, 255, 255, 255, 0, 1, 0);
}

static void large_shapes_agree_with_the_reference(void **state) {
    (void)state;
    static const char *const specs[] = {
        "op=sum type=f32 length=3",          "op=argmax type=bf16 length=100 offset=1",
        "op=mean_variance type=f32 inner=2", "op=sum type=bf16 length=3 inner=1000001",
        "op=sum type=i32 scans=1 inner=32",  "op=max type=f16 scans=1 length=1000003 inner=3",
    };
    for (size_t k = 0; k < LENGTH(specs); k++) {
        job *large = NULL;
        assert_ok(job_create(workload_named("axes"), specs[k], 1 << 25, 1, &large));
        assert_ok(job_upload(large, 1));
        assert_ok(job_check(large, wt));
        job_destroy(large);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(variances_of_2_to_the_30_items_are_stable),
        cmocka_unit_test(sides_may_pass_2_to_the_32),
        cmocka_unit_test(large_shapes_agree_with_the_reference),
        cmocka_unit_test(float_sums_of_2_to_the_30_items_keep_to_their_bound),
    };
    return cmocka_run_group_tests(tests, set_up, close_device);
}

/* What holds whatever the offsets are, and from one run to the next. */
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { ITEMS = 40000, GUARD = 64, MOST_SEGMENTS = 60000, ROOM = MOST_SEGMENTS + 2 * GUARD, KINDS = 6, POISON = 0xa5 };

static void each_variant(const char *spec, void (*check)(const char *spec)) {
    const wt_problem problem = problem_of("segments", spec);
    policy_list list;
    sample_policies(&problem, &test_device, EACH_VARIANT, 1, &list);
    for (size_t k = 0; k < list.count; k++) {
        wt_pin_policy(wt, list.policies[k]);
        check(spec);
    }
    wt_pin_policy(wt, NULL);
}

static int32_t bad_offset(int kind, uint64_t index, uint64_t segments) {
    const uint64_t random = job_random((uint64_t)kind, index), rising = index * ITEMS / segments;
    switch (kind) {
    case 0:
        return (int32_t)random;
    case 1:
        return (int32_t)(random % ITEMS);
    case 2:
        return (int32_t)(ITEMS - rising);
    case 3:
        return index % 2 ? INT32_MAX : INT32_MIN;
    case 4:
        return (int32_t)(rising + random % 300);
    default:
        return (int32_t)(random % 50 ? rising : random >> 47);
    }
}

/* The stand-in also stops at any read outside the arrays, and at a hang. */
static void call_with_bad_offsets(const char *spec) {
    static int32_t offsets[MOST_SEGMENTS + 1], found[ROOM], poison[ROOM];
    memset(poison, POISON, sizeof poison);
    const bool scans = strstr(spec, "scans") != NULL;
    const void *in = to_device(NULL, ITEMS * sizeof(int32_t));
    for (int kind = 0; kind < KINDS; kind++) {
        const uint64_t segments = kind == 4 ? MOST_SEGMENTS : 300, written = scans ? ITEMS : segments;
        for (uint64_t k = 0; k <= segments; k++)
            offsets[k] = bad_offset(kind, k, segments);
        const wt_segments cut = {to_device(offsets, (segments + 1) * sizeof *offsets), WT_I32, .count = segments};
        int32_t *out = (int32_t *)to_device(poison, sizeof poison) + GUARD;
        assert_ok(
            scans
                ? wt_scan_segments(wt, &(wt_scan_segments_args){WT_I32, in, ITEMS, out, WT_SUM, .segments = cut})
                : wt_reduce_segments(wt, &(wt_reduce_segments_args){WT_I32, in, ITEMS, out, WT_SUM, .segments = cut}));
        from_device(found, out - GUARD, sizeof found);
        assert_memory_equal(found, poison, GUARD * sizeof *found);
        assert_memory_equal(found + GUARD + written, poison, (ROOM - GUARD - written) * sizeof *found);
    }

    job *good = NULL;
    assert_ok(job_create(workload_named("segments"), spec, ITEMS, 1, &good));
    assert_ok(job_upload(good, 1));
    assert_ok(job_check(good, wt));
    job_destroy(good);
}

static void offsets_out_of_order_write_nothing_stray_and_spoil_no_later_call(void **state) {
    (void)state;
    each_variant("op=sum type=i32", call_with_bad_offsets);
    each_variant("op=sum type=i32 scans=1", call_with_bad_offsets);
}

/* Each of these offsets' segments, taken at its word, is about a sixth of the items, which makes over 600 reads of
 * each. */
static uint32_t reads_of_each_item(const char *policy) {
    enum { MANY = 1 << 18, SEGMENTS = 4000 };
    static uint32_t offsets[SEGMENTS + 1];
    for (uint64_t k = 0; k <= SEGMENTS; k++)
        offsets[k] = job_random(1, k) % MANY;
    uint32_t *counter = ON_DEVICE(uint32_t, 0), reads;
    wt_pin_policy(wt, policy);
    assert_ok(wt_reduce_segments(
        wt, &(wt_reduce_segments_args){WT_I32, to_device(NULL, MANY * sizeof(int32_t)), MANY,
                                       to_device(NULL, sizeof offsets), WT_SUM,
                                       .segments = {to_device(offsets, sizeof offsets), WT_U32, .count = SEGMENTS},
                                       .code = {.declarations = "struct params { unsigned *reads; };",
                                                .map = "atomicAdd(p.reads, 1u)",
                                                .params = (const void *)&counter,
                                                .params_size = sizeof counter}}));
    wt_pin_policy(wt, NULL);
    from_device(&reads, counter, sizeof reads);
    return howmany(reads, MANY);
}

/* In `ranges`, a block reads no more items in long segments than rising offsets could give it. In `blocks`, a segment's
 * own block reads at most eight means, and the giants' blocks each item once. */
static void offsets_out_of_order_do_not_multiply_the_reads_of_long_segments(void **state) {
    (void)state;
    assert_in_range(reads_of_each_item("ranges blocks_per_sm=1 threads=256 vectors=2"), 1, 12);
    assert_in_range(reads_of_each_item("blocks threads=128 vectors=2"), 1, 9);
}

static void repeat_call(const char *spec) {
    job *sums = NULL;
    void *device[JOB_MAX_ARRAYS];
    assert_ok(job_create(workload_named("segments"), spec, is_thorough() ? 3000017 : 50001, 1, &sums));
    assert_ok(job_upload(sums, 1));
    job_device_arrays(sums, 0, device);
    const size_t bytes = sums->arrays[1].length * sizeof(float);
    char *results = test_malloc(2 * bytes);
    for (size_t run = 0; run < 4; run++) {
        assert_ok(job_check(sums, wt));
        from_device(results + (run ? bytes : 0), device[1], bytes);
        if (run)
            assert_memory_equal(results, results + bytes, bytes);
    }
    test_free(results);
    job_destroy(sums);
}

static void float_sums_repeat_bit_for_bit(void **state) {
    (void)state;
    each_variant("op=sum type=f32 data=real lengths=random length=6000", repeat_call);
    each_variant("op=sum type=f32 data=real lengths=random length=6000 by=keys", repeat_call);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(offsets_out_of_order_write_nothing_stray_and_spoil_no_later_call),
        cmocka_unit_test(offsets_out_of_order_do_not_multiply_the_reads_of_long_segments),
        cmocka_unit_test(float_sums_repeat_bit_for_bit),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

/* Sort against the CPU reference, over its policies, its types, its kinds of segments and hostile data. */
#include "tests/support/support.h"
#include "tune/workloads/keys.h"

#include <inttypes.h>

/* Small blocks and few bins, so that a modest count goes through every level and overflows its bins. */
#define SMALL_GATHER "gather threads=256 items=4 tile=4 bins=64"
#define SMALL_SCATTER "scatter threads=256 items=4 tile=8 bins=64"
#define USUAL_GATHER "gather threads=256 items=8 tile=4"

static void check_kinds(const char *spec, const char *policy, uint64_t count) {
    if (!is_in_shard())
        return;
    wt_pin_policy(wt, policy);
    for (const char *const *kind = keys_kinds; kind[1]; kind++) {
        char whole[WT_RECORD_SIZE];
        job *made = NULL;
        snprintf(whole, sizeof whole, "%s data=%s", spec, *kind);
        assert_ok(job_create(workload_named("sort"), whole, count, seed_of(whole), &made));
        assert_ok(job_upload(made, 1));
        if (job_check(made, wt) != WT_OK)
            fail_msg("%s, %" PRIu64 " items, policy %s: %s", whole, count, wt_policy(wt), wt_message());
        job_destroy(made);
    }
    wt_pin_policy(wt, NULL);
}

static void every_kind_of_data_is_sorted(void **state) {
    (void)state;
    check_kinds("type=u32", SMALL_SCATTER, 20011);
    check_kinds("type=f32 indices=4", SMALL_SCATTER, 20011);
    check_kinds("type=f32 descending=1", USUAL_GATHER, 15001);
    for (uint64_t count = 1000; is_thorough() && count < 5000000; count *= 13) {
        check_kinds("type=f32", NULL, count);
        check_kinds("type=i64 values=4 descending=1", NULL, count);
    }
}

/* A block that cannot spread its keys takes a network if they are few, and else sorts them by digits. */
static void every_kind_of_data_is_sorted_by_one_block(void **state) {
    (void)state;
    for (uint64_t count = 200; count < 2048; count *= 3)
        check_kinds("type=f32 descending=1", USUAL_GATHER, count);
}

/* The last has so few intervals for its items that they overflow. */
static void every_kind_of_data_is_sieved(void **state) {
    (void)state;
    const char *const policy = "sieve threads=256 share=32 short=128 items=2";
    check_kinds("type=f32 descending=1 values=3", policy, 101);
    check_kinds("type=f32 descending=1 values=3", policy, 1500);
    check_kinds("type=i64 by=offsets lengths=mixed margins=1 indices=8 device_count=1", policy, 1500);
    if (is_in_shard())
        check_count("sort", "type=f32 descending=1 values=3 data=high", policy, 60000, seed_of(policy));
}

static void narrow_keys_are_counted_and_keep_their_zeros_and_nans(void **state) {
    (void)state;
    check_kinds("type=f16 offset=3", "tally piece=16384", 40009);
    check_kinds("type=i8 offset=5 descending=1 in_place=1", "tally piece=16384", 40009);
}

/* The bins have more items than a block holds, so each takes the way out. */
static void bins_that_overflow_are_sorted_in_parts(void **state) {
    (void)state;
    check_kinds("type=f64 values=2 in_place=1", SMALL_GATHER, 70001);
}

static void segments_of_every_length_may_be_mixed(void **state) {
    (void)state;
    check_kinds("type=i16 by=offsets lengths=mixed margins=1 indices=8", SMALL_SCATTER, 20011);
    check_policy("sort", "type=i16 by=offsets length=70000 indices=8 data=mixed", SMALL_SCATTER);
    spot_check("sort", "type=f32 by=offsets marks=u64 lengths=power margins=1 in_place=1 device_count=1 data=mixed");
}

static void every_variant_is_stable_in_place_with_a_count_on_the_device(void **state) {
    (void)state;
    const coverage wanted = is_thorough() ? EACH_VALUE : EACH_VARIANT;
    sweep("sort", wanted, "type=bf16 data=bits in_place=1 device_count=1 descending=1");
    sweep("sort", wanted, "type=f32 data=bits in_place=1 device_count=1 by=length length=700");
    spot_check("sort", "type=u8 data=mixed in_place=1 values=3");
    spot_check("sort", "type=f32 data=bits in_place=1 indices=4 by=length length=1");
    spot_check("sort", "type=u64 data=mixed device_count=1 by=length length=2");
    spot_check("sort", "type=u64 data=mixed no_keys=1 indices=4 values=16 by=length length=9000");
}

/* The stand-in takes the long path for one type. */
static void every_type_is_sorted_both_ways(void **state) {
    (void)state;
    for (wt_type type = WT_I8; type <= WT_F64; type++) {
        const char *name = wt_type_of(type)->name;
        spot_check("sort", "type=%s data=bits descending=%d by=length length=%d", name, type % 2, 3 * type);
        char spec[WT_RECORD_SIZE];
        snprintf(spec, sizeof spec, "type=%s data=mixed descending=%d", name, 1 - type % 2);
        if (is_thorough() || type == WT_I64)
            check_policy("sort", spec, SMALL_GATHER);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_data_is_sorted),
        cmocka_unit_test(every_kind_of_data_is_sorted_by_one_block),
        cmocka_unit_test(every_kind_of_data_is_sieved),
        cmocka_unit_test(narrow_keys_are_counted_and_keep_their_zeros_and_nans),
        cmocka_unit_test(bins_that_overflow_are_sorted_in_parts),
        cmocka_unit_test(segments_of_every_length_may_be_mixed),
        cmocka_unit_test(every_variant_is_stable_in_place_with_a_count_on_the_device),
        cmocka_unit_test(every_type_is_sorted_both_ways),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

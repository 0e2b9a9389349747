/* Reduces and scans along an axis against the CPU reference, over the space of policies, shapes, types and operators.
 */
#include "tests/support/support.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void check_shape(const char *spec, const char *policy, uint64_t outer, uint64_t length, uint64_t inner) {
    char whole[2 * WT_RECORD_SIZE];
    const uint64_t seed = job_random(seed_of(spec), outer + length + inner);
    snprintf(whole, sizeof whole, "%s length=%" PRIu64 " inner=%" PRIu64, spec, length, inner);
    check_count("axes", whole, policy, outer * length * inner, seed);
}

/* The policy is pinned and `inner` is always `step` times an odd number, so a few kernels serve all these sides. With a
 * `most_inner` of 1 they are rows. */
static void check_shapes(const char *spec, const char *policy, uint64_t step, uint64_t most_inner) {
    static const uint64_t lengths[] = {1, 2, 3, 8, 31, 32, 100, 257, 1024, 5003, 70001};
    static const uint64_t odd[] = {1, 3, 9, 15, 63, 275, 4099};
    const uint64_t most_items = is_thorough() ? 1 << 21 : 1 << 17;
    if (!is_in_shard())
        return;
    for (size_t k = 0; k < LENGTH(lengths) * LENGTH(odd); k++) {
        const uint64_t length = lengths[k / LENGTH(odd)], inner = step * odd[k % LENGTH(odd)];
        const uint64_t random = job_random(seed_of(policy), k), slabs = most_items / (length * inner);
        const bool is_drawn = most_inner == 1 || random % (is_thorough() ? 2 : 3) == 0;
        if (slabs && inner <= most_inner && (inner > 1 || most_inner == 1) && is_drawn)
            check_shape(spec, policy, 1 + (random >> 8) % slabs / (1 + (random >> 4) % 8), length, inner);
    }
}

static void rows_of_any_length_are_reduced(void **state) {
    (void)state;
    check_shapes("op=sum type=f32 offset=1", "rows threads=128 vectors=4 blocks_per_sm=4", 1, 1);
    check_shapes("op=argmax type=bf16 data=bits indices=4", "rows threads=512 vectors=2 blocks_per_sm=2", 1, 1);
    check_shapes("op=mean_variance type=f32 data=far ddof=1 nullable=1", "rows threads=256 vectors=1 batches=4", 1, 1);
    check_shapes("op=argmin type=f32 data=zeros init=host", "lines run=4 lines=2", 1, 1);
}

static void columns_of_any_shape_are_reduced(void **state) {
    (void)state;
    check_shapes("op=minmax type=u8", "lines width=2 run=8 lines=4", 2, UINT64_MAX);
    check_shapes("op=sum type=bf16", "columns threads=128 across=4 width=8 run=4 blocks_per_sm=4", 8, UINT64_MAX);
    check_shapes("op=custom own=chain init=device", "columns threads=256 across=8 run=2 blocks_per_sm=4", 1,
                 UINT64_MAX);
    check_shapes("op=mean_variance type=f32 data=far", "columns threads=512 across=4 width=2 run=8 blocks_per_sm=2", 2,
                 UINT64_MAX);
    check_shapes("op=argmax type=i16 nullable=1 map=1", "columns threads=128 across=32 run=4 blocks_per_sm=4", 1,
                 UINT64_MAX);
}

static void any_axis_is_scanned(void **state) {
    (void)state;
    check_shapes("scans=1 op=sum type=f32 exclusive=1 in_place=1", "lines width=2 run=4 lines=2", 2, UINT64_MAX);
    check_shapes("scans=1 op=custom type=u16 map=1 init=host", "lines width=4 run=2", 1, 1);
    check_shapes("scans=1 op=sum type=bf16 offset=4", "staged threads=128 width=4 run=1 radix=32 load=vectors", 1, 1);
    check_shapes("scans=1 op=custom own=chain exclusive=1 init=host", "staged threads=128 run=3", 1, 64);
    check_shapes("scans=1 op=sum type=f32 in_place=1", "direct threads=128 across=8 width=4 run=2", 4, UINT64_MAX);
    check_shape("scans=1 op=sum type=f32 in_place=1", "staged threads=128 run=3 cluster=1", 3, 1000, 5);
    check_shapes("scans=1 op=sum type=u8 out=f32 exclusive=1 nullable=1", "direct threads=128 across=32 pieces=2 run=4",
                 1, UINT64_MAX);
}

/* The last block has spare threads, and the last batch is short. */
static void warps_in_lockstep_go_down_any_columns(void **state) {
    (void)state;
    check_shapes("op=custom own=chain nullable=1", "lines threads=128 run=4 lines=2 lockstep=1", 1, UINT64_MAX);
    check_shapes("scans=1 op=sum type=f32 in_place=1", "lines threads=512 run=4 lockstep=1", 1, UINT64_MAX);
    check_shapes("op=argmax type=i16 map=1", "columns threads=256 across=64 run=4 batches=16 lockstep=1", 1,
                 UINT64_MAX);
    check_shapes("op=mean_variance type=f32 data=far",
                 "columns threads=512 across=256 width=2 run=4 blocks_per_sm=2 lockstep=1", 2, UINT64_MAX);
}

static void halves_are_compared_two_at_a_time(void **state) {
    (void)state;
    check_shape("op=argmax type=bf16 data=bits", "columns threads=128 across=4 width=2 run=8", 2, 700, 22);
    check_shape("op=argmin type=f16 data=zeros", "lines width=4 run=4", 3, 19, 44);
}

/* There are more results than blocks that the GPU holds at once, and each is long enough to be shared all the same. */
static void blocks_share_results_in_several_waves(void **state) {
    (void)state;
    const uint64_t sms = (uint64_t)test_device.sm_count;
    if (!is_in_shard())
        return;
    check_shape("op=argmax type=f64 offset=1", "rows threads=128 vectors=1 blocks_per_sm=2", 3 * sms, 12803, 1);
    check_shape("op=custom own=chain", "columns threads=128 across=8 run=2 blocks_per_sm=1", sms + 1, 2053, 7);
}

/* A cluster takes one turn or several, alone or beside others. */
static void clusters_share_rows_and_strips(void **state) {
    (void)state;
    if (test_device.arch < 90 || test_device.arch >= 120 || !is_in_shard())
        return;
    check_shape("op=mean_variance type=f32 data=far", "rows threads=128 vectors=1 cluster=2 blocks_per_sm=4", 2, 9001,
                1);
    for (uint64_t length = 513; length <= 1024; length += 511) {
        check_shape("op=custom own=chain init=device", "columns threads=128 across=8 run=2 cluster=2 blocks_per_sm=4",
                    1, length, 11);
        check_shape("scans=1 op=custom own=chain init=host", "direct threads=128 across=8 run=2 cluster=4", 2, length,
                    11);
        check_shape("scans=1 op=sum type=bf16 exclusive=1", "staged threads=128 width=2 run=5 cluster=8", 2, length, 6);
    }
}

static void every_variant_is_right_at_awkward_counts(void **state) {
    (void)state;
    const coverage wanted = is_thorough() ? EACH_VALUE : EACH_VARIANT;
    sweep("axes", wanted, "op=sum type=i32 length=100");
    sweep("axes", wanted, "scans=1 op=max type=f32 inner=24");
    sweep("axes", EACH_VARIANT, "scans=1 op=sum type=i32 length=5001 inner=1");
}

static void structs_of_any_size_go_along_any_axis(void **state) {
    (void)state;
    check_shape("op=custom own=matrix", NULL, 3, 700, 5);
    check_shape("op=custom own=blob bytes=200 nullable=1", NULL, 3, 300, 5);
    check_shape("op=custom own=blob bytes=200 scans=1 in_place=1", NULL, 3, 300, 5);
}

/* `tune --observed` takes a problem's text for a spec. */
static void a_problem_is_a_spec_for_itself(void **state) {
    (void)state;
    static const char *const specs[] = {
        "by=length length_class=32 op=sum type=f32 width=4",
        "by=length inner_class=64 length_class=512 op=sum scans=1 type=bf16 width=2",
        "by=length inner_class=128 length_class=256 op=sum straddles=1 type=f32 width=4",
        "by=length indices=4 inner_class=4 length_class=8 op=argmax type=f64 width=1",
    };
    for (size_t k = 0; k < LENGTH(specs); k++)
        assert_string_equal(problem_of("axes", specs[k]).text, specs[k]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_of_any_length_are_reduced),
        cmocka_unit_test(columns_of_any_shape_are_reduced),
        cmocka_unit_test(any_axis_is_scanned),
        cmocka_unit_test(warps_in_lockstep_go_down_any_columns),
        cmocka_unit_test(blocks_share_results_in_several_waves),
        cmocka_unit_test(halves_are_compared_two_at_a_time),
        cmocka_unit_test(clusters_share_rows_and_strips),
        cmocka_unit_test(every_variant_is_right_at_awkward_counts),
        cmocka_unit_test(structs_of_any_size_go_along_any_axis),
        cmocka_unit_test(a_problem_is_a_spec_for_itself),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

/* Top-k and ranks against the CPU reference, over the space of policies, the kinds of segment, types and data. */
#include "tests/support/support.h"
#include "tune/workloads/keys.h"

static void every_parameter_gives_the_top_of_an_array(void **state) {
    (void)state;
    sweep("top", EACH_VALUE, "type=f32 k=50 descending=1 indices=u32 data=mixed");
}

static void every_parameter_gives_the_ranks_of_an_array(void **state) {
    (void)state;
    sweep("top", EACH_VALUE, "type=f32 rank_count=3 data=mixed");
}

static void every_variant_does_rows(void **state) {
    (void)state;
    sweep("top", EACH_VARIANT, "type=bf16 k=8 descending=1 indices=u64 by=length length=250 data=mixed");
    sweep("top", EACH_VARIANT, "type=f64 rank_count=2 fractions=2 by=length length=61 data=mixed device_count=1");
}

static void any_types_go_with_any_segments(void **state) {
    (void)state;
    static const char *const specs[] = {
        "type=f32 k=1000 indices=u32",
        "type=u8 k=20 descending=1 indices=u32 by=offsets lengths=mixed margins=1",
        "type=i64 k=300 indices=u64 no_out=1 by=length length=9001 device_count=1",
        "type=f16 k=100 by=offsets marks=u64 lengths=random length=9000",
        "type=i16 rank_count=16 by=offsets lengths=random length=9000",
        "type=f32 rank_count=1 by=length length=20001",
        "type=f32 k=2500 indices=u32 by=offsets lengths=random length=9000",
        "type=f32 k=2500 indices=u32 by=length length=3000 device_count=1",
        "type=u64 k=1500 descending=1 indices=u64 no_out=1 device_count=1",
    };
    for (size_t k = 0; k < LENGTH(specs); k++)
        spot_check("top", "data=mixed %s", specs[k]);
}

static void check_each_kind(const char *spec, uint64_t count, const char *policy) {
    if (!is_in_shard())
        return;
    for (const char *const *kind = keys_kinds; kind[1]; kind++) {
        char whole[WT_RECORD_SIZE];
        snprintf(whole, sizeof whole, "%s data=%s offset=%d", spec, *kind, (int)(seed_of(*kind) % 4));
        check_count("top", whole, policy, count, seed_of(whole));
    }
}

/* These pyramids are as tall as so few items allow, and these searches have the fewest bins. */
static void no_kind_of_data_gives_a_wrong_result(void **state) {
    (void)state;
    const char *const tall = "pyramid threads=128 blocks_per_sm=1 leaf=4 fan=4 top=256";
    const char *const narrow = "passes threads=128 blocks_per_sm=2 vectors=2 bin_bits=10";
    const uint64_t count = is_thorough() ? 1000003 : 30011;
    check_each_kind("type=f32 k=200 descending=1 indices=u32", count, tall);
    check_each_kind("type=f64 k=7 indices=u32", count + 5000, tall);
    check_each_kind("type=bf16 k=40 indices=u32", count, tall);
    check_each_kind("type=f32 rank_count=2 fractions=1", count, narrow);
    check_each_kind("type=f16 k=2100 descending=1 indices=u32", count + 40000, narrow);
    /* So many items for each that is kept, that the later passes leave out most of them. */
    check_each_kind("type=i64 k=1025 indices=u32", count + 110000, narrow);
    check_each_kind("type=f32 k=30 indices=u32 by=length length=100", count / 20, "warps");
    check_each_kind("type=f32 k=6 descending=1 indices=u32 by=length length=13", count / 20, "teams run=4");
    check_each_kind("type=f32 k=3 descending=1 indices=u32 by=length length=1", count / 20, NULL);
    check_each_kind("type=i16 rank_count=2 fractions=1 by=length length=3", count / 20, "teams run=2");
    check_each_kind("type=i8 k=3 descending=1 indices=u32 by=length length=1000", count / 4, "warps");
}

static void every_type_matches_the_reference(void **state) {
    (void)state;
    for (wt_type type = WT_I8; type <= WT_F64 && is_thorough(); type++) {
        const char *name = wt_type_of(type)->name;
        spot_check("top", "type=%s data=mixed k=%d descending=%d indices=u32", name, 1 << type % 11, type % 2);
        spot_check("top", "type=%s data=mixed k=13 descending=%d by=length length=500", name, 1 - type % 2);
        spot_check("top", "type=%s data=mixed rank_count=%d", name, type);
    }
    spot_check("top", "type=u32 data=mixed k=2048 descending=1 indices=u32");
}

static void check_default(const wt_problem *problem, int arch) {
    wt_device device;
    char policy[WT_RECORD_SIZE];
    assert_ok(wt_device_of_arch(arch, &device));
    assert_ok(wt_default_policy(problem, &device, policy));
    if (wt_check_policy(problem, &device, policy) != WT_OK)
        fail_msg("%s, 2^%d items, sm_%d: %s", problem->text, problem->size_class, arch, wt_message());
}

/* The oldest GPUs have the least shared memory. */
static void every_problem_has_a_default_at_every_size(void **state) {
    (void)state;
    static const char *const types[] = {"u8", "f16", "f32", "f64"};
    static const char *const asks[] = {"k=1", "k=128", "k=200", "k=1024", "k=2048", "k=9000", "rank_count=16"};
    static const char *const cuts[] = {"",
                                       "by=offsets length=9000000",
                                       "by=length length=5",
                                       "by=length length=200",
                                       "by=length length=700",
                                       "by=length length=9000",
                                       "by=length length=2000000",
                                       "by=length length=3000000000"};
    for (size_t k = 0; k < LENGTH(types) * LENGTH(asks) * LENGTH(cuts); k++) {
        char spec[WT_RECORD_SIZE];
        snprintf(spec, sizeof spec, "type=%s %s %s", types[k % LENGTH(types)], asks[k / LENGTH(types) % LENGTH(asks)],
                 cuts[k / LENGTH(types) / LENGTH(asks)]);
        for (int bits = WT_LEAST_SIZE_CLASS; bits <= 32; bits++) {
            job *work = NULL;
            wt_problem problem;
            assert_ok(job_create(workload_named("top"), spec, 1ULL << bits, 1, &work));
            assert_ok(job_problem(work, &problem));
            job_destroy(work);
            check_default(&problem, 75);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_parameter_gives_the_top_of_an_array),
        cmocka_unit_test(every_parameter_gives_the_ranks_of_an_array),
        cmocka_unit_test(every_variant_does_rows),
        cmocka_unit_test(any_types_go_with_any_segments),
        cmocka_unit_test(no_kind_of_data_gives_a_wrong_result),
        cmocka_unit_test(every_type_matches_the_reference),
        cmocka_unit_test(every_problem_has_a_default_at_every_size),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

/* Aggregates against the CPU reference, over the space of policies and over kinds of query and of data. */
#include "tests/support/support.h"

static coverage breadth(void) {
    return is_thorough() ? EACH_VALUE : EACH_VARIANT;
}

static void float_sums_keep_each_groups_scale_and_infinities(void **state) {
    (void)state;
    sweep("aggregate", breadth(), "groups=5 values=special data=stray");
    sweep("aggregate", breadth(), "groups=3000 values=special data=zipf");
    sweep("aggregate", EACH_VARIANT, "groups=100 type=f64 values=special data=rising key=i64 nullable=1");
}

static void a_filter_may_skip_loads(void **state) {
    (void)state;
    sweep("aggregate", breadth(), "query=q6");
    check_policy("aggregate", "query=q6 type=f32", "private threads=256 rows=4 blocks_per_sm=1 lazy=2");
    check_policy("aggregate", "query=q1", "private threads=128 rows=2 blocks_per_sm=1 lazy=1");
}

static void a_users_operator_takes_turns(void **state) {
    (void)state;
    sweep("aggregate", EACH_VARIANT, "op=custom type=f64 groups=90 values=scaled data=zipf");
}

/* One group has every row. Its sum is taken in each tile, but a user's operator needs the bucket cut into parts. */
static void a_common_group_is_shared_out(void **state) {
    (void)state;
    check_policy("aggregate", "groups=70000 data=equal values=spread", "split threads=1024 rows=16 width=256");
    check_policy("aggregate", "groups=70000 data=equal op=custom type=i32", "split threads=256 rows=4 width=256");
}

static void a_cluster_merges_its_tables(void **state) {
    (void)state;
    if (test_device.arch < 90)
        skip();
    check_policy("aggregate", "groups=700 values=special type=f64", "shared threads=256 rows=2 width=256 cluster=4");
}

/* The groups are dealt to six slices, whose width is no power of two. */
static void a_table_may_fill_shared_memory(void **state) {
    (void)state;
    check_policy("aggregate", "groups=90000 values=special data=stray",
                 "shared threads=256 rows=8 blocks_per_sm=1 width=full");
}

/* One scale serves all the groups. The small values need their residues, and in a block's walk the scale must rise. */
static void a_common_scale_keeps_every_bit(void **state) {
    (void)state;
    check_policy("aggregate", "groups=60000 values=spread", "split threads=256 rows=8 width=256");
    check_policy("aggregate", "groups=6000 values=spread", "shared threads=256 rows=2 width=8192 blocks_per_sm=1");
    check_policy("aggregate", "groups=2000 values=spread type=f64", "shared threads=256 rows=2 width=2048 copies=4");
}

static void a_bucket_may_be_wider_than_a_table(void **state) {
    (void)state;
    check_policy("aggregate", "groups=70000 data=zipf op=max type=i16", "split threads=256 rows=4 width=16");
}

static void mixed_queries_are_right(void **state) {
    (void)state;
    static const int groups[] = {11, 20000, 0, 700, 2, 300000};
    for (size_t k = 0; k < (is_thorough() ? LENGTH(groups) : 2); k++)
        spot_check("aggregate", "query=mixed shape=%d groups=%d values=special data=%s device_count=%d",
                   (int)(seed_of("") % 1000 + k), groups[k], k % 2 ? "zipf" : "stray", (int)k % 3);
}

static void weights_are_summed_by_bin(void **state) {
    (void)state;
    spot_check("aggregate", "query=weighted groups=256 values=special data=stray nullable=1 accumulate=1");
    spot_check("aggregate", "query=weighted groups=2560 key=i16 edges=f16 type=i8 out=i64");
    spot_check("aggregate", "query=weighted groups=5 key=u8 device_bounds=f64 type=bf16 out=f32");
}

static void the_default_rule_serves_every_size_and_gpu(void **state) {
    (void)state;
    for (int shape = 0; shape < 62; shape++) {
        char spec[WT_RECORD_SIZE], policy[WT_RECORD_SIZE];
        snprintf(spec, sizeof spec, "query=mixed shape=%d groups=%d", shape, 1 << shape / 2);
        wt_problem sized = problem_of("aggregate", spec), unsized = sized;
        wt_device device;
        assert_ok(wt_device_of_arch(shape % 2 ? 75 : 90, &device));
        unsized.size_class = 0;
        for (sized.size_class = WT_LEAST_SIZE_CLASS; sized.size_class <= WT_GREATEST_SIZE_CLASS; sized.size_class++) {
            assert_ok(wt_default_policy(&sized, &device, policy));
            assert_ok(wt_check_policy(&unsized, &device, policy));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_rule_serves_every_size_and_gpu),
        cmocka_unit_test(float_sums_keep_each_groups_scale_and_infinities),
        cmocka_unit_test(a_filter_may_skip_loads),
        cmocka_unit_test(a_users_operator_takes_turns),
        cmocka_unit_test(a_common_group_is_shared_out),
        cmocka_unit_test(a_cluster_merges_its_tables),
        cmocka_unit_test(a_table_may_fill_shared_memory),
        cmocka_unit_test(a_common_scale_keeps_every_bit),
        cmocka_unit_test(a_bucket_may_be_wider_than_a_table),
        cmocka_unit_test(mixed_queries_are_right),
        cmocka_unit_test(weights_are_summed_by_bin),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

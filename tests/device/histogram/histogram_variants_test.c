/* Histogram against the CPU reference, over its space of policies and its optional fields. */
#include "tests/support/support.h"

static void check_specs(const char *const *specs, size_t count) {
    for (size_t k = 0; k < count; k++)
        spot_check("histogram", "%s", specs[k]);
}

static void every_parameter_value_is_right(void **state) {
    (void)state;
    sweep("histogram", EACH_VALUE, "type=f32 bins=5000 lower=-3 upper=7.1 data=skewed");
}

static void bytes_are_counted_raw_and_then_binned(void **state) {
    (void)state;
    sweep("histogram", is_thorough() ? EACH_VALUE : EACH_VARIANT, "type=i8 bins=7 lower=-100 upper=99 data=bits");
    static const char *const specs[] = {
        "type=u8 bins=3000 lower=0.5 upper=200 data=bits out=u64",
        "type=u8 bins=70000",
        "type=u8 bins=20 edges=f32 upper=255 closed_last=1 data=bits",
    };
    check_specs(specs, LENGTH(specs));
}

static void each_merge_folds_bytes_into_the_bins_of_each_channel(void **state) {
    (void)state;
    static const char spec[] = "type=u8 bins=200 upper=250 channels=4 active=3 per_channel=1 data=bits out=u64";
    check_policy("histogram", spec, "private merge=scratch copies=8 threads=256");
    if (test_device.arch >= 90)
        check_policy("histogram", spec, "single cluster=4 threads=512");
}

/* The search no longer favours these, but release 0.1.0 may have stored them. */
static void clusters_of_the_first_release_still_serve(void **state) {
    (void)state;
    if (test_device.arch < 90)
        skip();
    check_policy("histogram", "type=u16 bins=4096", "single cluster=2 threads=256");
    check_policy("histogram", "type=u16 bins=4096", "private cluster=4 threads=256");
    check_policy("histogram", "type=u16 bins=4096 accumulate=1", "single cluster=4 threads=256");
}

static void explicit_edges_are_searched_with_any_guide(void **state) {
    (void)state;
    sweep("histogram", is_thorough() ? EACH_VALUE : EACH_VARIANT, "type=f32 edges=f32 bins=256 data=near_edges");
    check_policy("histogram", "type=f32 edges=f32 bins=40000 lower=-5 data=near_edges closed_last=1", NULL);
}

static void samples_and_edges_of_different_types_compare_exactly(void **state) {
    (void)state;
    static const char *const specs[] = {
        "type=f32 edges=f64 bins=99 lower=0.1 upper=0.7",
        "type=i64 edges=f64 bins=99 lower=-9e18 upper=9e18",
        "type=f64 edges=u64 bins=99 upper=18446744073709551615",
        "type=i64 edges=u64 bins=99 upper=18446744073709551615",
        "type=u16 edges=i32 bins=999 lower=-10 upper=300",
        "type=f16 edges=bf16 bins=300 lower=-2 upper=70000",
    };
    for (size_t k = 0; k < LENGTH(specs); k++)
        spot_check("histogram", "%s data=near_edges closed_last=%d", specs[k], (int)(k % 2));
}

static void pixels_may_start_anywhere_in_a_vector(void **state) {
    (void)state;
    static const char *const specs[] = {
        "type=u8 channels=4 active=3",
        "type=u8 channels=3 per_channel=1 nullable=1",
        "type=u16 channels=3 bins=1024 rows=1 row_length=37",
        "type=f16 channels=2 bins=10 device_count=1 nullable=1",
        "type=f32 channels=3 active=2 edges=f32 per_channel=1",
        "type=u32 channels=4 bins=20000 per_channel=1",
        "type=f64 channels=4 bins=33 nullable=1 rows=1 row_length=5",
    };
    check_specs(specs, LENGTH(specs));
}

static void counts_are_added_to_what_the_output_held(void **state) {
    (void)state;
    sweep("histogram", EACH_VARIANT, "type=i32 bins=100 accumulate=1 device_count=2");
}

/* In each block, some 16-bit counters get more samples than they hold: those of bins, then those that stand in for a
 * common bin and take the dropped samples, then those of values. */
static void narrow_counters_are_drained_before_they_wrap(void **state) {
    (void)state;
    static const struct {
        const char *spec;
        int slices;
        uint64_t per_sm;
    } cases[] = {{"type=u16 bins=8192 upper=4 out=u64", 1, 280000},
                 {"type=u16 bins=8192 data=constant", 2, 1100000},
                 {"type=i16 bins=65000 lower=-2 upper=2 nullable=1", 1, 400000}};
    const bool holds_every_value = test_device.shared_bytes > 130 << 10;
    for (size_t k = 0; k < LENGTH(cases) - !holds_every_value; k++) {
        char policy[WT_RECORD_SIZE];
        snprintf(policy, sizeof policy, "private halves=1 slices=%d threads=256", cases[k].slices);
        check_count("histogram", cases[k].spec, policy, cases[k].per_sm * (uint64_t)test_device.sm_count, 1);
    }
}

static void millions_of_bins_are_right(void **state) {
    (void)state;
    spot_check("histogram", "type=u32 bins=%d data=skewed", is_thorough() ? 1 << 26 : 1100000);
}

static void check_default_at_every_size(const char *spec) {
    wt_problem sized = problem_of("histogram", spec), unsized = sized;
    unsized.size_class = 0;
    for (sized.size_class = WT_LEAST_SIZE_CLASS; sized.size_class <= WT_GREATEST_SIZE_CLASS; sized.size_class++) {
        char policy[WT_RECORD_SIZE];
        assert_ok(wt_default_policy(&sized, &test_device, policy));
        assert_ok(wt_check_policy(&unsized, &test_device, policy));
    }
}

/* Pixels of three channels come to sizes between the powers of two at which the rule turns. */
static void the_default_rule_serves_any_pixels(void **state) {
    (void)state;
    for (int bits = 8; bits <= 64; bits *= 2)
        for (int channels = 1; channels <= 4; channels++)
            for (int edges = 0; edges <= 1; edges++) {
                char spec[WT_RECORD_SIZE];
                snprintf(spec, sizeof spec, "type=u%d channels=%d %s", bits, channels, edges ? "edges=f32" : "");
                check_default_at_every_size(spec);
            }

    job *image = NULL;
    assert_ok(job_create(workload_named("histogram"), "type=u8 channels=3 edges=f32", 4096, 1, &image));
    assert_ok(job_upload(image, 1));
    assert_ok(job_check(image, wt));
    job_destroy(image);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_rule_serves_any_pixels),
        cmocka_unit_test(every_parameter_value_is_right),
        cmocka_unit_test(bytes_are_counted_raw_and_then_binned),
        cmocka_unit_test(each_merge_folds_bytes_into_the_bins_of_each_channel),
        cmocka_unit_test(clusters_of_the_first_release_still_serve),
        cmocka_unit_test(explicit_edges_are_searched_with_any_guide),
        cmocka_unit_test(samples_and_edges_of_different_types_compare_exactly),
        cmocka_unit_test(pixels_may_start_anywhere_in_a_vector),
        cmocka_unit_test(counts_are_added_to_what_the_output_held),
        cmocka_unit_test(narrow_counters_are_drained_before_they_wrap),
        cmocka_unit_test(millions_of_bins_are_right),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

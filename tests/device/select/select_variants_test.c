/* Select, partition and unique against the CPU reference, over their policies, types and outputs. */
#include "tests/support/support.h"

static void spot_check_all(const char *const *specs) {
    for (; *specs; specs++)
        spot_check("select", "%s", *specs);
}

#define CHECK(...) spot_check_all((const char *const[]){__VA_ARGS__, NULL})

static void every_parameter_value_is_right_in_place(void **state) {
    (void)state;
    sweep("select", is_thorough() ? EACH_VALUE : EACH_VARIANT, "type=u8 in_place=1");
    sweep("select", EACH_VALUE, "type=i32 test=flags");
}

/* The comparison and its value are drawn at run time, so one kernel serves them all. */
static void every_type_compares_as_c_does_at_its_limits(void **state) {
    (void)state;
    static const char *const comparisons[] = {"less", "less_equal", "equal", "not_equal", "greater_equal", "greater"};
    for (wt_type type = WT_I8; type <= WT_F64; type++)
        for (uint64_t seed = 0; seed < 6 * 40; seed++) {
            char spec[WT_RECORD_SIZE];
            snprintf(spec, sizeof spec, "type=%s data=edges compare=%s value=%s", wt_type_of(type)->name,
                     comparisons[seed % 6], seed % 5 ? "host" : "device");
            job *made = NULL;
            assert_ok(job_create(workload_named("select"), spec, 97, seed, &made));
            assert_ok(job_upload(made, 1));
            if (job_check(made, wt) != WT_OK)
                fail_msg("%s, seed %d: %s", spec, (int)seed, wt_message());
            job_destroy(made);
        }
}

static void nothing_few_most_or_all_may_be_kept(void **state) {
    (void)state;
    static const char *const amounts[] = {"keep=0", "keep=2", "keep=97", "keep=100", "data=bursts"};
    for (size_t k = 0; k < LENGTH(amounts); k++) {
        char spec[WT_RECORD_SIZE];
        snprintf(spec, sizeof spec, "type=u8 test=flags rejects=back indices=4 %s", amounts[k]);
        check_policy("select", spec, NULL);
    }
}

static void any_of_the_outputs_may_be_asked_for(void **state) {
    (void)state;
    CHECK("type=f16 indices=8 out_mask=1", "type=i64 no_items=1 out_mask=1 keep=90",
          "type=u16 test=mask indices=4 out_mask=1 in_place=1", "test=flags no_items=1 indices=4 keep=3 data=edges");
}

static void partitions_keep_both_sides(void **state) {
    (void)state;
    CHECK("type=i32 rejects=back", "type=u16 rejects=back device_count=1", "type=i8 rejects=apart in_place=1",
          "type=f64 test=mask rejects=apart indices=8");
}

static void unique_finds_runs_that_cross_tiles(void **state) {
    (void)state;
    CHECK("test=unique type=u8 in_place=1 lengths=4 values=8 run=3", "test=unique type=i32 lengths=8 run=5000",
          "test=unique type=f16 data=edges values=1 run=2", "test=unique type=i16 in_place=1 run=1 device_count=1");
}

static void users_code_and_structs_are_served(void **state) {
    (void)state;
    CHECK("type=u8 test=where nullable=1", "type=struct bytes=3 test=where rejects=back",
          "type=struct bytes=12 test=unique lengths=4 in_place=1", "type=struct bytes=64 test=where in_place=1",
          "type=struct bytes=8 test=mask offset=1", "type=i64 test=unique equal=1");
}

static void null_items_are_never_kept(void **state) {
    (void)state;
    CHECK("type=i32 compare=not_equal nullable=1 out_mask=1 device_count=2", "type=u8 test=mask nullable=1");
}

static void kept_items_that_are_fetched_alone_may_stay_in_place(void **state) {
    (void)state;
    check_policy("select", "type=i32 test=flags in_place=1 keep=80 nullable=1 out_mask=1",
                 "tree fetch=gathered load=vectors prefetch_mib=0 radix=32 scan=shuffles store=vectors "
                 "vectors=1 warps=4");
}

static void items_in_registers_serve_every_test_and_output(void **state) {
    (void)state;
    static const char *const specs[] = {"type=f16 test=mask nullable=1 indices=8 out_mask=1",
                                        "type=i64 test=unique equal=1",
                                        "type=u8 test=where rejects=apart device_count=1", "type=f32 rejects=back"};
    for (size_t k = 0; k < LENGTH(specs); k++)
        check_policy("select", specs[k], "tree fetch=direct load=vectors vectors=4 warps=4");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_parameter_value_is_right_in_place),
        cmocka_unit_test(every_type_compares_as_c_does_at_its_limits),
        cmocka_unit_test(nothing_few_most_or_all_may_be_kept),
        cmocka_unit_test(any_of_the_outputs_may_be_asked_for),
        cmocka_unit_test(partitions_keep_both_sides),
        cmocka_unit_test(unique_finds_runs_that_cross_tiles),
        cmocka_unit_test(users_code_and_structs_are_served),
        cmocka_unit_test(null_items_are_never_kept),
        cmocka_unit_test(kept_items_that_are_fetched_alone_may_stay_in_place),
        cmocka_unit_test(items_in_registers_serve_every_test_and_output),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

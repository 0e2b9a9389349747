/* The default rule has a policy in the space for every class of shape, with the widest and narrowest of operands. */
#include "tests/support/support.h"

/* With `sms`, a share of the device has so many. */
static void check_sizes(wt_problem problem, int arch, int sms) {
    wt_device device;
    assert_ok(wt_device_of_arch(arch, &device));
    device.sm_count = sms ?: device.sm_count;
    for (problem.size_class = WT_LEAST_SIZE_CLASS; problem.size_class <= WT_GREATEST_SIZE_CLASS;
         problem.size_class += 2) {
        char policy[WT_RECORD_SIZE];
        assert_ok(wt_default_policy(&problem, &device, policy));
        if (wt_check_policy(&problem, &device, policy) != WT_OK)
            fail_msg("%s, 2^%d items, sm_%d: %s", problem.text, problem.size_class, arch, wt_message());
    }
}

/* At a count that cuts no side short. */
static wt_problem problem_with_sides(const char *spec) {
    job *made = NULL;
    wt_problem problem;
    assert_ok(job_create(workload_named("axes"), spec, 1ULL << 39, 1, &made));
    assert_ok(job_problem(made, &problem));
    job_destroy(made);
    return problem;
}

static void every_shape_has_a_default_at_every_size(void **state) {
    (void)state;
    static const char *const operands[] = {
        "op=sum type=u8 out=u8",
        "op=sum type=u8 out=u8 scans=1",
        "op=sum type=bf16 nullable=1 scans=1",
        "op=max type=i8 out=i64 scans=1",
        "op=argmax type=i8",
        "op=sum type=f32",
        "op=sum type=f32 scans=1",
        "op=variance type=u8 out=f64",
        "op=custom type=u16 commutes=0",
        "op=custom own=rgb scans=1",
        "op=custom own=blob bytes=15 commutes=1",
        "op=custom own=blob bytes=128",
        "op=custom own=blob bytes=128 scans=1",
        "op=custom own=blob bytes=1024 map=1 out_bytes=4 scans=1",
        "op=custom own=blob bytes=1 map=1 out_bytes=128",
    };
    static const int lengths[] = {1, 3, 8, 32, 100, 3000, 1000000},
                     inners[] = {1, 2, 3, 16, 63, 64, 1001, 1024, 300000};
    for (size_t k = 0; k < LENGTH(operands) * LENGTH(lengths) * LENGTH(inners); k++) {
        char spec[WT_RECORD_SIZE];
        snprintf(spec, sizeof spec, "%s length=%d inner=%d", operands[k / LENGTH(inners) / LENGTH(lengths)],
                 lengths[k / LENGTH(inners) % LENGTH(lengths)], inners[k % LENGTH(inners)]);
        check_sizes(problem_with_sides(spec), k % 3 ? 90 : 75, 0);
    }
}

static void a_share_of_a_gpu_has_defaults_too(void **state) {
    (void)state;
    static const char *const families[] = {"scan", "select", "segments", "axes"};
    for (size_t k = 0; k < LENGTH(families); k++)
        for (const workload_case *each = workload_named(families[k])->cases; each->name; each++)
            check_sizes(problem_of(families[k], each->spec), 90, 16);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_has_a_default_at_every_size),
        cmocka_unit_test(a_share_of_a_gpu_has_defaults_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

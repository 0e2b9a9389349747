/* The default rule has a policy in the space for every class of shape, with the widest and narrowest of operands. */
#include "tests/support/support.h"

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
        const wt_problem problem = problem_with_sides(spec);
        check_default_policies(problem, k % 3 ? 90 : 75, 0, 2);
        check_default_policies(problem, 90, 16, 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_shape_has_a_default_at_every_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The real NVRTC compiles every variant of every family for the oldest, the newest and the main architectures, and the
 * default rules hold everywhere. */
#include "runtime/cuda/compiler.h"
#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

static const int archs[] = {75, 80, 90, 120};

static void compile(const wt_problem *problem, const wt_device *device, const char *policy) {
    wt_kernel kernel;
    wt_image image = {0};
    assert_ok(wt_generate(problem, device, policy, &kernel));
    if (wt_compile(kernel.source, device->arch, &image) != WT_OK)
        fail_msg("%s %s, %s, sm_%d: %s", problem->family, problem->text, policy, device->arch, wt_message());
    assert_memory_equal(image.bytes, "\177ELF", 4);
    if (memmem(image.bytes, image.size, "__cuda_syscall", strlen("__cuda_syscall")))
        fail_msg("%s, %s, sm_%d: it calls the driver, which keeps gigabytes for that", problem->text, policy,
                 device->arch);
    free(image.bytes);
    free(kernel.source);
}

/* Each architecture starts at another case, so that between them they see more types. */
static void every_variant_compiles(void **state) {
    (void)state;
    for (size_t a = 0; a < LENGTH(archs); a++)
        for (const workload *const *family = workloads; *family; family++) {
            wt_device device;
            assert_ok(wt_device_of_arch(archs[a], &device));
            variant_sample samples[MAX_VARIANTS];
            const size_t count = sample_variants(*family, &device, a, samples);
            for (size_t k = 0; k < count; k++) {
                const wt_problem problem = problem_of((*family)->name, samples[k].spec);
                compile(&problem, &device, samples[k].policy);
            }
        }
}

static void bulk_loads_and_stores_compile_for_sm_120(void **state) {
    (void)state;
    wt_device device;
    assert_ok(wt_device_of_arch(120, &device));
    const wt_problem problem = problem_of("scan", "op=sum type=f32");
    compile(&problem, &device, "rounds ahead=2 blocks=256 load=bulk scan=shuffles store=bulk vectors=3 warps=8");
}

static void check_defaults(const char *family, const char *spec) {
    const wt_problem problem = problem_of(family, spec);
    for (size_t a = 0; a < LENGTH(archs); a++)
        check_default_policies(problem, archs[a], 0, 1);
    check_default_policies(problem, 90, 16, 1);
    check_default_policies(problem, 90, 48, 1);
}

static void the_default_is_in_the_space_at_every_size(void **state) {
    (void)state;
    for (const workload *const *family = workloads; *family; family++)
        for (const workload_case *each = (*family)->cases; each->name; each++)
            check_defaults((*family)->name, each->spec);
}

static const struct {
    const char *family, *spec;
} struct_cases[] = {
    {"reduce", "op=custom own=blob"},
    {"reduce", "op=custom own=blob map=1 out_bytes=4 commutes=1"},
    {"reduce", "op=custom own=blob map=1 out_bytes=128"},
    {"scan", "op=custom own=blob fixed_order=1"},
    {"scan", "op=custom own=blob map=1 out_bytes=128 fixed_order=1"},
    {"segments", "op=custom own=blob"},
    {"segments", "op=custom own=blob map=1 out_bytes=4 commutes=1"},
    {"segments", "op=custom own=blob map=1 out_bytes=4 commutes=1 mean=longer"},
    {"segments", "op=custom own=blob map=1 out_bytes=128"},
    {"segments", "op=custom own=blob map=1 out_bytes=128 by=keys marks=u64"},
    {"select", "type=struct test=flags nullable=1 indices=8"},
    {"select", "type=struct test=mask in_place=1"},
    {"select", "type=struct test=unique lengths=8 values=8 in_place=1"},
};

static void large_structs_have_a_default_at_every_size(void **state) {
    (void)state;
    static const int sizes[] = {129, 256, 500, WT_MAX_STRUCT_SIZE};
    for (size_t c = 0; c < LENGTH(struct_cases); c++)
        for (size_t k = 0; k < LENGTH(sizes); k++) {
            char spec[WT_RECORD_SIZE];
            snprintf(spec, sizeof spec, "%s bytes=%d", struct_cases[c].spec, sizes[k]);
            check_defaults(struct_cases[c].family, spec);
        }
}

static void small_structs_have_a_default_for_segments_of_every_length(void **state) {
    (void)state;
    static const char *const means[] = {"medium", "long", "longer", "huge"};
    static const int sizes[] = {3, 12, 15, 17, 24};
    for (size_t k = 0; k < LENGTH(means) * LENGTH(sizes); k++) {
        char spec[WT_RECORD_SIZE];
        snprintf(spec, sizeof spec, "op=custom own=blob commutes=1 bytes=%d mean=%s", sizes[k / LENGTH(means)],
                 means[k % LENGTH(means)]);
        check_defaults("segments", spec);
    }
}

/* The compiler refuses a kernel with too much static shared memory. */
static void the_largest_struct_compiles(void **state) {
    (void)state;
    wt_device device;
    assert_ok(wt_device_of_arch(75, &device));
    const wt_problem problem = problem_of("segments", "op=custom own=blob bytes=1024");
    compile(&problem, &device, "chain run=32");
}

static void a_users_mistake_is_reported_once_at_its_own_line(void **state) {
    (void)state;
    wt_problem problem = problem_of("reduce", "op=custom own=affine");
    problem.code[WT_TEXT_OP] = "{a.m * b.m,\n a.c * b.typo + b.c}";
    wt_device device;
    char policy[WT_RECORD_SIZE];
    wt_kernel kernel;
    wt_image image;
    assert_ok(wt_device_of_arch(90, &device));
    assert_ok(wt_default_policy(&problem, &device, policy));
    assert_ok(wt_generate(&problem, &device, policy, &kernel));
    assert_fails(wt_compile(kernel.source, 90, &image), WT_COMPILE_FAILED, "op(2): error");
    assert_non_null(strstr(wt_message(), "\n1 error detected"));
    free(kernel.source);
}

static void a_gpu_newer_than_nvrtc_gets_ptx(void **state) {
    (void)state;
    wt_image image = {0};
    assert_ok(wt_compile("extern \"C\" __global__ void nothing() {}", 990, &image));
    assert_non_null(strstr(image.bytes, ".entry nothing"));
    free(image.bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variant_compiles),
        cmocka_unit_test(bulk_loads_and_stores_compile_for_sm_120),
        cmocka_unit_test(the_default_is_in_the_space_at_every_size),
        cmocka_unit_test(large_structs_have_a_default_at_every_size),
        cmocka_unit_test(small_structs_have_a_default_for_segments_of_every_length),
        cmocka_unit_test(the_largest_struct_compiles),
        cmocka_unit_test(a_users_mistake_is_reported_once_at_its_own_line),
        cmocka_unit_test(a_gpu_newer_than_nvrtc_gets_ptx),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* A folder's spaces, default rule, cases and data, which need no device. Kernels here meet the real NVRTC. */
#include "tests/support/folders.h"

#include "runtime/plan/choice.h"
#include "runtime/plan/launch.h"

#include <stdlib.h>
#include <string.h>

static const wt_device device = {"", 90, 132, 227 << 10, 50 << 20};

static const char TWO_VARIANTS[] =
    "local rows, columns = size('rows'), size('columns')\n"
    "local function plan() return launch { kernel = 'f', grid = rows, block = 32 } end\n"
    "return { name = 'two', options = { '--use_fast_math', '--std=c++20' }, items = rows,\n"
    "  arguments = { output('out', 'f32', rows), input('starts', 'i32', rows + 1, { sorted = true, range = { 0, columns } }),\n"
    "    input('picks', 'u8', columns, { range = { 3, 5 } }), rows, columns },\n"
    "  cases = { one = { rows = 2000, columns = 300 } },\n"
    "  default = function(problem) return { variant = problem.columns > 256 and 'wide' or 'narrow' } end,\n"
    "  distance = function(a, b) return (a.columns > 256) == (b.columns > 256) and 7 or nil end,\n"
    "  variants = { narrow = { template = 'kernel.cu', plan = plan, space = { n = { 1, 2 } },\n"
    "      suits = function(p, problem) return p.n * 2048 <= problem.items end },\n"
    "    wide = { template = 'kernel.cu', plan = plan, space = function(_, device) return { n = { device.arch } } end },\n"
    "    never = { source = 'kernel.cu', plan = plan, applies = function(_, device) return device.arch < 90 end } } }\n";

static job *job_of_two_variants(wt_problem *problem) {
    const workload *family = NULL;
    job *work = NULL;
    write_test_file(
        "kernel.cu",
        "//@ if n == 2 then\n$missing\n//@ end\nstatic_assert(__cplusplus > 201703 && $n == 90);\n" KERNEL_F);
    assert_ok(workload_open_folder(write_test_file("family.lua", TWO_VARIANTS), &family));
    assert_ok(job_create(family, "", 2048, 1, &work));
    assert_ok(job_problem(work, problem));
    return work;
}

static void a_family_may_choose_its_default_its_space_and_its_neighbours(void **state) {
    (void)state;
    wt_problem problem;
    char text[WT_RECORD_SIZE], *space = NULL;
    job_destroy(job_of_two_variants(&problem));
    assert_ok(wt_default_policy(&problem, &device, text));
    assert_string_equal(text, "wide n=90");
    assert_ok(wt_policy_space(&problem, &device, &space));
    assert_string_equal(space, "narrow n=1\nwide n=90\n");
    free(space);
    for (int columns = 256; columns <= 1024; columns *= 4) {
        snprintf(text, sizeof text, "columns=%d %.64s", columns, strstr(problem.text, "edition="));
        assert_int_equal(wt_distance(&problem, text), columns == 256 ? -1 : 7);
    }
    wt_kernel kernel = {0};
    wt_image image = {0};
    assert_refused(wt_generate(&problem, &device, "narrow n=2", &kernel), "/kernel.cu:2: missing is not defined");
    assert_ok(wt_generate(&problem, &device, "wide", &kernel));
    assert_ok(wt_compile(kernel.source, device.arch, &image));
    free(image.bytes);
    free(kernel.source);
}

static void generated_data_keeps_to_its_ranges(void **state) {
    (void)state;
    wt_problem problem;
    job *work = job_of_two_variants(&problem);
    assert_ok(job_fill(work));
    const int32_t *starts = work->arrays[0].data;
    const uint8_t *picks = work->arrays[1].data;
    unsigned seen = 0;
    assert_int_equal(work->arrays[0].length, 2001);
    assert_true(starts[0] == 0 && starts[2000] == 300);
    for (size_t k = 0; k < 2000; k++)
        assert_true(starts[k] <= starts[k + 1]);
    for (size_t k = 0; k < 300; k++)
        seen |= 1U << picks[k] % 32;
    assert_int_equal(seen, 1 << 3 | 1 << 4 | 1 << 5);
    job_destroy(work);
}

static void the_examples_compile_for_old_and_new_gpus(void **state) {
    (void)state;
    static const char *const folders[] = {"docs/families/convolution", "docs/families/softmax",
                                          "docs/families/normalize", "templates/starter", "tests/device/own/pieces"};
    for (size_t turn = 0; turn < 2 * LENGTH(folders); turn++) {
        const workload *family = NULL;
        wt_device on;
        assert_ok(workload_open_folder(folders[turn / 2], &family));
        assert_ok(wt_device_of_arch(turn % 2 ? 75 : 120, &on));
        for (const workload_case *each = family->cases; each->name; each++) {
            const wt_problem problem = problem_of(family->name, each->spec);
            policy_list list;
            sample_policies(&problem, &on, EACH_VARIANT, turn, &list);
            for (size_t k = 0; k < list.count + (family->reference != NULL); k++) {
                wt_kernel kernel = {0};
                wt_image image = {0};
                assert_ok(wt_generate(&problem, &on, k < list.count ? list.policies[k] : family->reference, &kernel));
                assert_ok(wt_compile(kernel.source, on.arch, &image));
                free(image.bytes);
                free(kernel.source);
            }
        }
    }
}

/* A grid's y is mostly the first of several sizes. */
static void drawn_sizes_are_small_and_varied_and_fit_a_grid(void **state) {
    (void)state;
    const workload *family = NULL;
    uint64_t widths = 0;
    assert_ok(workload_open_folder("docs/families/convolution", &family));
    for (uint64_t count = 100; count < 1 << 22; count += count / 3) {
        job *work = NULL;
        char text[WT_RECORD_SIZE], *rest;
        assert_ok(job_create(family, "awkward=1", count, 1, &work));
        const uint64_t height = strtoull(job_size_text(work, text) + strlen("height="), &rest, 10);
        assert_in_range(height, 1, WT_MAX_GRID_ROWS);
        assert_in_range(work->arrays[0].length, 1, count);
        widths |= 1ULL << strtoull(rest + strlen(" width="), NULL, 10) % 64;
        job_destroy(work);
    }
    assert_true(__builtin_popcountll(widths) > 5);
}

/* In the first case, the longest array does not grow with the first size until that has passed the second. */
static void a_case_is_scaled_into_the_size_class_that_it_is_stored_for(void **state) {
    (void)state;
    static const char *const specs[] = {"m=2 n=60", "m=3 n=5", "m=9000000 n=60"};
    const workload *family = NULL;
    write_test_file("kernel.cu", "");
    assert_ok(workload_open_folder(
        write_test_file("family.lua", "local m, n = size('m'), size('n')\n"
                                      "return { name = 'product', cases = { one = { m = 1, n = 1 } },\n"
                                      "  arguments = { output('c', 'u8', m * n), input('b', 'u8', n * n), m, n },\n"
                                      "  variants = { one = { source = 'kernel.cu', plan = type } } }"),
        &family));
    for (size_t k = 0; k < LENGTH(specs); k++) {
        for (int size_class = 12; size_class <= 22; size_class++) {
            job *work = NULL;
            wt_problem problem;
            assert_ok(job_create(family, specs[k], 1ULL << size_class, 1, &work));
            assert_ok(job_problem(work, &problem));
            assert_int_equal(problem.size_class, size_class);
            job_destroy(work);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_family_may_choose_its_default_its_space_and_its_neighbours),
        cmocka_unit_test(generated_data_keeps_to_its_ranges),
        cmocka_unit_test(the_examples_compile_for_old_and_new_gpus),
        cmocka_unit_test(drawn_sizes_are_small_and_varied_and_fit_a_grid),
        cmocka_unit_test(a_case_is_scaled_into_the_size_class_that_it_is_stored_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* A program has its own calls tuned, on the arrays that it passes. */
#include "tests/standin/control.h"
#include "tests/support/folders.h"
#include "tests/support/programs.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { COUNT = 1000 };

/* The stand-in may have every kernel to compile, on a busy machine. */
#define SECONDS (standin_find() ? 12 : 5)

static char command[PATH_MAX];
static int32_t items[COUNT];
static wt_handle *handle;

static int set_up(void **state) {
    const int failed = open_device(state);
    char database[PATH_MAX];
    snprintf(command, sizeof command, "%s/tune", getenv("BUILD") ?: "build");
    snprintf(database, sizeof database, "%s/tuning.db", write_test_file("empty", ""));
    assert_ok(wt_create(&handle, &(wt_options){.database = database}));
    for (size_t k = 0; k < COUNT; k++)
        items[k] = (int32_t)(job_random(1, k) % COUNT);
    return failed;
}

static int tear_down(void **state) {
    wt_destroy(handle);
    return close_device(state);
}

static bool was_tuned(void) {
    return strstr(wt_policy(handle), "(from the database");
}

/* The map follows a pointer that only `params` has, and the result is also the call's `init`. */
static void code_with_params_is_tuned_and_its_data_is_kept(void **state) {
    (void)state;
    const int32_t *in = to_device(items, sizeof items), *table = to_device(items, sizeof items);
    const struct {
        const int32_t *table;
        int64_t scale;
    } params = {table + 1, 3};
    int64_t wanted = 7, *total = ON_DEVICE(int64_t, 7);
    for (size_t k = 1; k < COUNT; k++)
        wanted += items[items[k]] * params.scale;
    const wt_reduce_args args = {.type = WT_I32,
                                 .in = in + 1,
                                 .count = COUNT - 1,
                                 .out = total,
                                 .op = WT_SUM,
                                 .out_type = WT_I64,
                                 .init = wt_device_value(total),
                                 .code = {.declarations = "struct params { const int *table; long long scale; };",
                                          .map = "p.table[x - 1] * p.scale",
                                          .params = &params,
                                          .params_size = sizeof params}};
    assert_ok(wt_tune_next_call(handle, SECONDS, command));
    assert_ok(wt_reduce(handle, &args));
    assert_true(was_tuned());
    assert_device_holds(total, int64_t, wanted);
    check_device(in, items, sizeof items, __FILE__, __LINE__);
}

/* Its pointer is the call's own `in`, and is read far beyond the call's count. It traps if the copy ends sooner. */
static void params_may_reach_past_the_input(void **state) {
    (void)state;
    const int32_t *in = to_device(items, sizeof items);
    const struct {
        const int32_t *all;
        int64_t last;
    } params = {in, items[COUNT - 1]};
    int32_t wanted = 0, *total = ON_DEVICE(int32_t, 0);
    for (size_t k = 0; k < 10; k++)
        wanted += items[items[k]];
    assert_ok(wt_tune_next_call(handle, SECONDS, command));
    assert_ok(wt_reduce(handle,
                        &(wt_reduce_args){.type = WT_I32,
                                          .in = in,
                                          .count = 10,
                                          .out = total,
                                          .op = WT_SUM,
                                          .code = {.declarations = "struct params { const int *all; long long last; };",
                                                   .map = "p.all[999] == p.last ? p.all[x] : (__trap(), 0)",
                                                   .params = &params,
                                                   .params_size = sizeof params}}));
    assert_true(was_tuned());
    assert_device_holds(total, int32_t, wanted);
}

static void a_select_in_place_is_tuned(void **state) {
    (void)state;
    int32_t wanted[COUNT], *in = to_device(items, sizeof items);
    uint64_t kept = 0, *out_count = to_device(NULL, sizeof kept), *indices = to_device(NULL, COUNT * sizeof kept);
    for (size_t k = 0; k < COUNT; k++)
        if (items[k] < 300)
            wanted[kept++] = items[k];
    assert_ok(wt_tune_next_call(handle, SECONDS, command));
    assert_ok(wt_select(handle, &(wt_select_args){.type = WT_I32,
                                                  .in = in,
                                                  .count = COUNT,
                                                  .out = in,
                                                  .out_count = out_count,
                                                  .out_indices = indices,
                                                  .out_type = WT_U64,
                                                  .compare = WT_LESS,
                                                  .value = wt_int(300)}));
    assert_true(was_tuned());
    assert_device_holds(out_count, uint64_t, kept);
    check_device(in, wanted, kept * sizeof *wanted, __FILE__, __LINE__);
}

/* The first is sorted before its kernel runs. The second is sorted after, and its kernel keeps notes in a buffer. */
static void a_top_k_that_a_sort_helps_is_tuned(void **state) {
    (void)state;
    enum { K = 3000, MOST = 800000 };
    static int32_t many[MOST], wanted[K];
    /* A search of a few policies, which ends before its budget does. */
    char script[2 * PATH_MAX], brief[PATH_MAX];
    snprintf(script, sizeof script, "#!/bin/sh\nexec '%s' \"$@\" '--policies=*bits=10*sm=1*256*s=4'\n", command);
    snprintf(brief, sizeof brief, "%s/brief", write_test_file("brief", script));
    assert_int_equal(chmod(brief, 0700), 0);
    for (size_t count = 10000; count <= MOST; count *= 80) {
        for (size_t k = 0; k < count; k++)
            many[k] = (int32_t)(k * 7919 % count); /* each number under `count`, once */
        for (size_t k = 0; k < K; k++)
            wanted[k] = (int32_t)(count - 1 - k);
        int32_t *in = to_device(many, count * sizeof *many), *out = to_device(NULL, sizeof wanted);
        assert_ok(wt_tune_next_call(handle, 120, brief));
        assert_ok(wt_top_k(handle, &(wt_top_k_args){.type = WT_I32, .in = in, .count = count, .k = K, .out = out}));
        assert_true(was_tuned());
        check_device(out, wanted, sizeof wanted, __FILE__, __LINE__);
    }
}

static void a_call_of_too_many_arrays_is_refused(void **state) {
    (void)state;
    enum { MOST = 40 };
    wt_items arrays[MOST];
    for (size_t k = 0; k < MOST; k++)
        arrays[k] = (wt_items){to_device(items, sizeof items), COUNT};
    wt_reduce_arrays_args args = {.type = WT_I32, .arrays = arrays, .op = WT_SUM, .out = to_device(NULL, sizeof items)};
    for (args.array_count = 24; args.array_count <= MOST; args.array_count += 8) {
        assert_ok(wt_tune_next_call(handle, SECONDS, command));
        assert_refused(wt_reduce_arrays(handle, &args), "too many arrays");
    }
}

/* The sound ones dawdle, so that a faulty one would win if it got through. One of those is wrong only for items that
 * generated data never has. */
static const char KERNEL[] =
    "enum { sound, also_sound, wrong, trap };\n"
    "extern \"C\" __global__ void add(int *sums, const int *x, int count) {\n"
    "    for (const long long start = clock64(); WAY < wrong && clock64() - start < 500000;) {}\n"
    "    if (WAY == trap)\n"
    "        __trap();\n"
    "    for (int k = 0; k < count; k++)\n"
    "        sums[k] += WAY == wrong && x[k] > 900 ? 0 : x[k];\n"
    "}\n";

static const char FAMILY[] =
    "local count = size('count')\n"
    "return { name = 'adder', arguments = { updated('sums', 'i32', count), input('x', 'i32', count), count },\n"
    "  cases = { one = { count = 9 } }, variants = { one = { source = 'add.cu',\n"
    "  space = { way = { 'sound', 'also_sound', 'wrong', 'trap' } },\n"
    "  plan = function() return launch { kernel = 'add', grid = 1, block = 1 } end } } }\n";

static wt_status add(wt_handle *with, int32_t *sums) {
    wt_family *family;
    write_test_file("add.cu", KERNEL);
    assert_ok(wt_load_family(with, write_test_file("family.lua", FAMILY), &family));
    const wt_argument arguments[] = {wt_array("sums", sums), wt_array("x", to_device(items, sizeof items)),
                                     wt_value("count", wt_int(COUNT))};
    return wt_invoke(with, family, arguments, LENGTH(arguments));
}

static void candidates_are_held_to_the_default_on_the_real_data(void **state) {
    (void)state;
    int32_t wanted[COUNT], *sums = to_device(items, sizeof items);
    char copy[PATH_MAX];
    wt_family *family;
    write_test_file("copy/add.cu", KERNEL);
    snprintf(copy, sizeof copy, "%s/copy", write_test_file("copy/family.lua", FAMILY));
    assert_ok(wt_load_family(handle, copy, &family));
    assert_ok(add(handle, sums));
    assert_non_null(strstr(wt_policy(handle), "one way=sound (from the default rule"));
    /* The same files were first loaded from a folder that has changed since. */
    write_test_file("copy/add.cu", "");
    assert_ok(wt_tune_next_call(handle, 60, command));
    assert_ok(add(handle, sums));
    assert_non_null(strstr(wt_policy(handle), "sound (from the database"));
    for (size_t k = 0; k < COUNT; k++)
        wanted[k] = 3 * items[k];
    check_device(sums, wanted, sizeof wanted, __FILE__, __LINE__);
}

static void a_call_that_cannot_be_tuned_fails_and_does_not_run(void **state) {
    (void)state;
    int32_t *sums = to_device(items, sizeof items);
    assert_refused(wt_tune_next_call(wt, SECONDS, command), "read_only or untuned");
    assert_refused(wt_tune_next_call(handle, 0, command), "seconds must be");
    assert_ok(wt_tune_next_call(handle, SECONDS, "no/such/tune"));
    assert_refused(add(handle, sums), "cannot run no/such/tune");
    int32_t *other_sums = to_device(items, sizeof items);
    assert_ok(add(handle, other_sums));
    const char *const plan = wt_policy(handle);
    assert_ok(wt_tune_next_call(handle, SECONDS, "false"));
    assert_fails(add(handle, sums), WT_INTERNAL_ERROR, "false failed");
    assert_ok(add(handle, other_sums));
    assert_ptr_equal(wt_policy(handle), plan);
    assert_ok(wt_tune_next_call(handle, SECONDS, command));
    assert_ok(wt_pin_policy(handle, "one way=sound"));
    assert_refused(add(handle, sums), "while a policy is pinned");
    assert_ok(wt_pin_policy(handle, NULL));
    check_device(sums, items, sizeof items, __FILE__, __LINE__);

    CUstream stream = create_stream();
    uint64_t *bits = to_device(NULL, sizeof *bits);
    assert_ok(wt_set_stream(handle, stream));
    assert_ok(wt_tune_next_call(handle, SECONDS, command));
    assert_ok(WT_CUDA(StreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    assert_refused(wt_count_bits(handle, &(wt_count_bits_args){.in = sums, .count = 8, .out = bits}),
                   "while it is captured");
    assert_ok(WT_CUDA(GraphExecDestroy, end_capture(stream)));
    assert_ok(WT_CUDA(StreamDestroy, stream));
}

static void observed_code_is_held_to_the_default_policy(void **state) {
    (void)state;
    const wt_problem problem = {.family = "scan",
                                .text = "code=h0 op=custom type=i32",
                                .code = {[WT_TEXT_OP] = "a ^ b", [WT_TEXT_IDENTITY] = "0"}};
    job *work = NULL;
    void *device[JOB_MAX_ARRAYS];
    assert_ok(job_create_observed(workload_named("scan"), &problem, COUNT, 1, &work));
    assert_ok(job_upload(work, 1));
    assert_ok(job_check(work, wt));
    job_device_arrays(work, 0, device);
    assert_ok(WT_CUDA(MemsetD8Async, wt_address(device[1]) + 40, 0x77, 4, NULL));
    assert_fails(job_verify(work), JOB_WRONG, "out[10] is");
    job_destroy(work);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(code_with_params_is_tuned_and_its_data_is_kept),
                                       cmocka_unit_test(params_may_reach_past_the_input),
                                       cmocka_unit_test(a_select_in_place_is_tuned),
                                       cmocka_unit_test(a_top_k_that_a_sort_helps_is_tuned),
                                       cmocka_unit_test(a_call_of_too_many_arrays_is_refused),
                                       cmocka_unit_test(candidates_are_held_to_the_default_on_the_real_data),
                                       cmocka_unit_test(observed_code_is_held_to_the_default_policy),
                                       cmocka_unit_test(a_call_that_cannot_be_tuned_fails_and_does_not_run)};
    return cmocka_run_group_tests(tests, set_up, tear_down);
}

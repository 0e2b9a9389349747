/* Calls that follow a kernel which lets its dependents start long before it has written their input. */
#include "tests/support/programs.h"

#include <string.h>

/* `produce` idles for some milliseconds and then copies. `peek` is a dependent that fails to wait for it. */
static const char source[] =
    "struct copy { char *to; const char *from; unsigned long long bytes; };\n"
    "struct copies { copy each[24]; };\n"
    "extern \"C\" __global__ void produce(copies all) {\n"
    "    asm volatile(\"griddepcontrol.launch_dependents;\");\n"
    "    for (const long long start = clock64(); clock64() - start < 4000000;) {}\n"
    "    for (const copy &one : all.each)\n"
    "        for (unsigned long long k = blockIdx.x * blockDim.x + threadIdx.x; k < one.bytes;\n"
    "             k += gridDim.x * blockDim.x)\n"
    "            one.to[k] = one.from[k];\n"
    "}\n"
    "extern \"C\" __global__ void peek(copies all) {\n"
    "    *all.each[0].to = *(const volatile char *)all.each[0].from;\n"
    "}\n";

typedef struct copy {
    void *to;
    const void *from;
    uint64_t bytes;
} copy;
_Static_assert(JOB_MAX_ARRAYS == 24, "the kernels take a copy for each of a job's arrays");

static CUfunction produce, peek;
static CUstream stream;
static wt_handle *eager; /* its launches are dependent ones */

static int set_up(void **state) {
    open_device(state);
    if (test_device.arch < 90)
        return 0;
    CUmodule module = load_source(source);
    assert_ok(WT_CUDA(ModuleGetFunction, &produce, module, "produce"));
    assert_ok(WT_CUDA(ModuleGetFunction, &peek, module, "peek"));
    stream = create_stream();
    return wt_create(&eager, &(wt_options){.stream = stream, .untuned = true, .streams_outlive_work = true});
}

/* A small grid leaves room for the dependent's blocks. */
static void launch(CUfunction function, copy copies[JOB_MAX_ARRAYS]) {
    CUlaunchAttribute dependent = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                   .value.programmaticStreamSerializationAllowed = 1};
    const CUlaunchConfig config = {16, 1, 1, 256, 1, 1, 0, stream, &dependent, function == peek};
    assert_ok(WT_CUDA(LaunchKernelEx, &config, function, (void *[]){copies}, NULL));
}

/* Without this, the next test could pass because nothing started early. */
static void a_dependent_that_does_not_wait_sees_stale_data(void **state) {
    (void)state;
    if (!produce)
        skip();
    uint8_t *fresh = ON_DEVICE(uint8_t, 1), *seen = ON_DEVICE(uint8_t, 1), found = 1;
    for (int attempt = 0; attempt < 50 && found; attempt++) {
        uint8_t *input = ON_DEVICE(uint8_t, 0);
        launch(produce, (copy[JOB_MAX_ARRAYS]){{input, fresh, 1}});
        launch(peek, (copy[JOB_MAX_ARRAYS]){{seen, input, 1}});
        from_device(&found, seen, 1);
    }
    assert_int_equal(found, 0);
}

/* The producer puts back both the inputs and the outputs' poison, so an early read and an early write both show. */
static void follow_producer(const variant_sample *variant) {
    job *work = NULL;
    assert_ok(job_create(variant->family, variant->spec, usual_count() / 4, 1, &work));
    assert_ok(job_upload(work, 2));
    assert_ok(call_variant(variant, work, eager));
    verify_variant(variant, work, "alone");

    void *used[JOB_MAX_ARRAYS], *pristine[JOB_MAX_ARRAYS];
    copy copies[JOB_MAX_ARRAYS];
    job_device_arrays(work, 0, used);
    job_device_arrays(work, 1, pristine);
    for (int slot = 0; slot < JOB_MAX_ARRAYS; slot++)
        copies[slot] = (copy){used[slot], pristine[slot], work->arrays[slot].length * work->arrays[slot].item_size};
    for (int round = 0; round < 2; round++) {
        for (int slot = 0; slot < JOB_MAX_ARRAYS; slot++)
            if (copies[slot].bytes)
                assert_ok(WT_CUDA(MemsetD8Async, wt_address(used[slot]), 0, copies[slot].bytes, stream));
        launch(produce, copies);
        assert_ok(call_variant(variant, work, eager));
        verify_variant(variant, work, "after an early trigger");
    }
    job_destroy(work);
}

static void every_variant_waits_for_its_input_and_its_count(void **state) {
    (void)state;
    if (!produce)
        skip();
    static sample_set set;
    char specs[MAX_VARIANTS][WT_RECORD_SIZE];
    add_families(&set);
    for (size_t k = 0; k < set.count; k++) {
        const char *family = set.variants[k].family->name;
        snprintf(specs[k], sizeof *specs, "%s device_count=1", set.variants[k].spec);
        if (strcmp(family, "arrays") != 0 && strcmp(family, "axes") != 0) /* these have no count on the device */
            set.variants[k].spec = specs[k];
    }
    add_variants(&set, &test_device);
    compile_samples(&set, &test_device);
    for (size_t k = 0; k < set.count; k++)
        follow_producer(&set.variants[k]);
}

enum { BRIEF_STREAMS = 32, BRIEF_COUNT = 1 << 24 };
typedef enum brief_use { DIRECTLY, FIRST_ONE_OLD, BY_GRAPHS, REPLAYED } brief_use;

static void sum_twice(CUstream on, const wt_reduce_args *sum) {
    assert_ok(wt_set_stream(wt, on));
    for (int call = 0; call < 2; call++)
        assert_ok(wt_reduce(wt, sum));
    assert_ok(wt_set_stream(wt, stream));
}

static void sort_twice(CUstream on, uint8_t *items, bool prepare) {
    const wt_sort_args sort = {WT_U32, items, BRIEF_COUNT / 16, .out = items + BRIEF_COUNT, .prepare = prepare};
    assert_ok(wt_set_stream(wt, on));
    for (int call = 0; call < 2; call++)
        assert_ok(wt_sort(wt, &sort));
    assert_ok(wt_set_stream(wt, stream));
}

/* With dependent launches on all of these streams, driver 580 never finishes. */
static void sum_on_streams_that_are_destroyed_while_they_wait(brief_use use) {
    if (!produce)
        skip();
    uint8_t *in = to_device(NULL, 2 * BRIEF_COUNT);
    uint64_t *sums = to_device(NULL, BRIEF_STREAMS * sizeof *sums), found[BRIEF_STREAMS];
    wt_reduce_args sum = {WT_U8, in, BRIEF_COUNT, sums, WT_SUM, .out_type = WT_U64};
    CUgraphExec graphs[BRIEF_STREAMS] = {0};
    sum_twice(stream, &sum);
    for (int k = 0; use == BY_GRAPHS && k < BRIEF_STREAMS; k++) {
        sum.out = sums + k;
        assert_ok(WT_CUDA(StreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
        sum_twice(stream, &sum);
        graphs[k] = end_capture(stream);
    }
    CUstream first = create_stream(), prepared[BRIEF_STREAMS] = {0};
    for (int k = 0; use == REPLAYED && k < BRIEF_STREAMS; k += 2)
        sort_twice(prepared[k] = k ? create_stream() : first, in, true);
    for (int calls = 0; use == FIRST_ONE_OLD && calls < 2000; calls += 2)
        sum_twice(first, &sum);
    assert_ok(WT_CUDA(StreamSynchronize, first));

    assert_ok(WT_CUDA(MemsetD8Async, wt_address(sums), 0, sizeof found, stream));
    for (int k = 0; k < 25; k++)
        launch(produce, (copy[JOB_MAX_ARRAYS]){0});
    CUevent produced;
    assert_ok(WT_CUDA(EventCreate, &produced, CU_EVENT_DISABLE_TIMING));
    assert_ok(WT_CUDA(EventRecord, produced, stream));
    for (int k = 0; k < BRIEF_STREAMS; k++) {
        CUstream brief = prepared[k] ?: k ? create_stream() : first;
        assert_ok(DRIVER(StreamWaitEvent, 3020, brief, produced, 0));
        sum.out = sums + k;
        if (graphs[k])
            assert_ok(WT_CUDA(GraphLaunch, graphs[k], brief));
        else
            sum_twice(brief, &sum);
        if (use == REPLAYED)
            sort_twice(brief, in, false);
        assert_ok(WT_CUDA(StreamDestroy, brief));
    }

    from_device(found, sums, sizeof found);
    for (int k = 0; k < BRIEF_STREAMS; k++) {
        assert_int_equal(found[k], 0xa5ULL * BRIEF_COUNT);
        if (graphs[k])
            assert_ok(WT_CUDA(GraphExecDestroy, graphs[k]));
    }
    assert_ok(WT_CUDA(EventDestroy, produced));
}

static void calls_end_on_streams_that_are_destroyed_while_they_wait(void **state) {
    (void)state;
    sum_on_streams_that_are_destroyed_while_they_wait(DIRECTLY);
}

static void so_they_do_when_the_first_stream_has_had_many_calls(void **state) {
    (void)state;
    sum_on_streams_that_are_destroyed_while_they_wait(FIRST_ONE_OLD);
}

static void so_do_graphs_of_calls(void **state) {
    (void)state;
    sum_on_streams_that_are_destroyed_while_they_wait(BY_GRAPHS);
}

static void so_do_calls_that_are_launched_as_graphs(void **state) {
    (void)state;
    sum_on_streams_that_are_destroyed_while_they_wait(REPLAYED);
}

static int tear_down(void **state) {
    wt_destroy(eager);
    return close_device(state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dependent_that_does_not_wait_sees_stale_data),
        cmocka_unit_test(every_variant_waits_for_its_input_and_its_count),
        cmocka_unit_test(calls_end_on_streams_that_are_destroyed_while_they_wait),
        cmocka_unit_test(so_they_do_when_the_first_stream_has_had_many_calls),
        cmocka_unit_test(so_do_graphs_of_calls),
        cmocka_unit_test(so_do_calls_that_are_launched_as_graphs),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}

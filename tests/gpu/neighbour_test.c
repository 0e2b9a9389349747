/* Calls end beside a kernel of another stream that spins until the host lets it go. */
#include "tests/support/programs.h"

#include <sys/param.h>

/* It gives up after about ten seconds, so a call that waits for it fails the test and does not hang it. */
static const char source[] = "struct flags { unsigned started[1024], released; };\n"
                             "extern \"C\" __global__ void spin(volatile flags *shared) {\n"
                             "    if (threadIdx.x == 0) {\n"
                             "        shared->started[blockIdx.x] = 1;\n"
                             "        for (const long long start = clock64();\n"
                             "             !shared->released && clock64() - start < 20000000000;)\n"
                             "            __nanosleep(20000);\n"
                             "    }\n"
                             "    __syncthreads();\n"
                             "}\n";

static volatile struct flags {
    unsigned started[1024], released;
} *flags;
static CUfunction spin;
static CUstream spinning, stream;

static int set_up(void **state) {
    open_device(state);
    CUmodule module = load_source(source);
    assert_ok(WT_CUDA(ModuleGetFunction, &spin, module, "spin"));
    assert_ok(
        WT_CUDA(FuncSetAttribute, spin, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, test_device.shared_bytes));
    assert_ok(WT_CUDA(MemHostAlloc, (void **)&flags, sizeof *flags, CU_MEMHOSTALLOC_DEVICEMAP));
    spinning = create_stream();
    stream = create_stream();
    return wt_set_stream(wt, stream);
}

/* With no `sms` it is one warp. Otherwise it has all the shared memory of so many SMs, but leaves 12 free. */
static void start_spinner(int sms) {
    const unsigned blocks = (unsigned)MAX(MIN(sms, test_device.sm_count - 12), 1);
    const unsigned threads = sms ? 1024 : 32, bytes = sms ? (unsigned)test_device.shared_bytes : 0;
    const CUlaunchConfig config = {blocks, 1, 1, threads, 1, 1, bytes, spinning, NULL, 0};
    assert_ok(WT_CUDA(CtxSynchronize));
    *flags = (struct flags){0};
    assert_ok(WT_CUDA(LaunchKernelEx, &config, spin, (void *[]){(void *)&flags}, NULL));
    for (unsigned block = 0; block < blocks;)
        block += flags->started[block];
}

/* Waits for the calls' stream, and says whether the spinner outlasted it. */
static bool stop_spinner(void) {
    assert_ok(WT_CUDA(StreamSynchronize, stream));
    const bool outlasted = wt_cuda.StreamQuery(spinning) == CUDA_ERROR_NOT_READY;
    flags->released = 1;
    assert_ok(WT_CUDA(StreamSynchronize, spinning));
    return outlasted;
}

/* Loading a kernel waits for the GPU, so the first call is made alone. */
static void call_beside_spinners(const variant_sample *variant, uint64_t count, wt_handle *handle) {
    static const int held_sms[] = {0, 1, 16, 120};
    job *work = upload_variant(variant, count, 1);
    assert_ok(call_variant(variant, work, handle));
    verify_variant(variant, work, "alone");
    for (size_t k = 0; k < LENGTH(held_sms); k++) {
        start_spinner(held_sms[k]);
        const wt_status status = call_variant(variant, work, handle);
        if (!stop_spinner())
            fail_msg("%s %s, %s: it waited for a kernel on %d SMs", variant->family->name, variant->spec,
                     wt_policy(handle), held_sms[k]);
        assert_ok(status);
        verify_variant(variant, work, "beside a spinner");
    }
    job_destroy(work);
}

typedef struct sized_case {
    variant_sample variant;
    uint64_t count;
} sized_case;

enum { COMPILERS = 16 };
static sized_case cases[512];
static size_t case_count;

static wt_status make_first_call(const sized_case *own) {
    job *work = NULL;
    wt_handle *handle = NULL;
    wt_status status = job_create(own->variant.family, own->variant.spec, own->count, 1, &work);
    status = status ?: job_upload(work, 1);
    status = status ?: wt_create(&handle, NULL);
    status = status ?: job_run(work, handle);
    wt_destroy(handle);
    job_destroy(work);
    return status;
}

static wt_status compile_cases(size_t first, void *context) {
    WT_TRY(WT_CUDA(CtxSetCurrent, context));
    for (size_t k = first; k < case_count; k += COMPILERS)
        WT_TRY(make_first_call(&cases[k]));
    return WT_OK;
}

/* The cases have every call among them. */
static void every_case_ends_beside_a_spinner_with_default_options(void **state) {
    (void)state;
    for (const workload *const *family = workloads; *family; family++)
        for (const workload_case *each = (*family)->cases; each->name; each++) {
            assert_true(case_count + 2 <= LENGTH(cases));
            cases[case_count++] =
                (sized_case){{*family, each->spec, ""}, (each - (*family)->cases) % 2 ? 20011 : 500009};
            cases[case_count++] = (sized_case){{*family, each->spec, ""}, 6000011};
        }
    run_threads(COMPILERS, compile_cases, current_context());
    wt_handle *handle;
    assert_ok(wt_create(&handle, &(wt_options){.stream = stream}));
    for (size_t k = 0; k < case_count; k++)
        call_beside_spinners(&cases[k].variant, cases[k].count, handle);
    wt_destroy(handle);
}

static void every_variant_ends_beside_a_spinner(void **state) {
    (void)state;
    static sample_set set;
    add_variants(&set, &test_device);
    compile_samples(&set, &test_device);
    for (size_t k = 0; k < set.count; k++)
        call_beside_spinners(&set.variants[k], 2 * usual_count(), wt);
}

static void new_handles_streams_scratch_and_graphs_wait_for_nothing(void **state) {
    (void)state;
    enum { STREAMS = 200, COUNT = 1 << 24 };
    uint64_t *sums = to_device(NULL, (STREAMS + 1) * sizeof *sums), found[STREAMS + 1];
    wt_reduce_args sum = {WT_U8, to_device(NULL, COUNT), COUNT, sums, WT_SUM, .out_type = WT_U64, .prepare = true};
    assert_ok(wt_reduce(wt, &sum));
    sum.prepare = false;

    start_spinner(16);
    wt_handle *handle;
    assert_ok(wt_create(&handle, &(wt_options){.untuned = true}));
    for (int k = 0; k < STREAMS; k++) {
        CUstream brief = create_stream();
        sum.out = sums + k;
        assert_ok(wt_set_stream(handle, brief));
        assert_ok(wt_reduce(handle, &sum));
        if (k % 3 == 0)
            assert_ok(WT_CUDA(StreamSynchronize, brief));
        assert_ok(WT_CUDA(StreamDestroy, brief));
    }
    sum.out = sums + STREAMS;
    assert_ok(WT_CUDA(StreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    assert_ok(wt_reduce(wt, &sum));
    CUgraphExec graph = end_capture(stream);
    assert_ok(WT_CUDA(GraphLaunch, graph, stream));
    assert_true(stop_spinner());

    from_device(found, sums, sizeof found);
    for (int k = 0; k <= STREAMS; k++)
        assert_int_equal(found[k], 0xa5ULL * COUNT);
    assert_ok(WT_CUDA(GraphExecDestroy, graph));
    wt_destroy(handle);
}

/* Another stream is being captured meanwhile, and must stay so. */
static void a_prepared_call_with_a_large_stack_waits_for_nothing(void **state) {
    (void)state;
    enum { WORDS = 256, COUNT = 1000 };
    uint32_t *out = to_device(NULL, WORDS * sizeof *out);
    wt_reduce_args sum = {WT_STRUCT,
                          to_device(NULL, sizeof *out * WORDS * COUNT),
                          COUNT,
                          out,
                          WT_CUSTOM,
                          .prepare = true,
                          .code = {.declarations =
                                       "struct big { unsigned v[256]; };\n"
                                       "big add(big a, const big &b) {\n"
                                       "    for (int k = 0; k < 256; k++) a.v[k] += b.v[(k + a.v[k]) % 256];\n"
                                       "    return a;\n"
                                       "}",
                                   .item_struct = "big",
                                   .item_size = WORDS * sizeof *out,
                                   .op = "add(a, b)",
                                   .identity = "{}"}};
    size_t before, after;
    assert_ok(WT_CUDA(CtxGetLimit, &before, CU_LIMIT_STACK_SIZE));
    assert_ok(WT_CUDA(StreamBeginCapture, spinning, CU_STREAM_CAPTURE_MODE_GLOBAL));
    assert_ok(wt_reduce(wt, &sum));
    assert_ok(WT_CUDA(GraphExecDestroy, end_capture(spinning)));
    assert_ok(WT_CUDA(CtxGetLimit, &after, CU_LIMIT_STACK_SIZE));
    assert_true(after > before);

    sum.prepare = false;
    start_spinner(1);
    assert_ok(wt_reduce(wt, &sum));
    assert_true(stop_spinner());
    assert_device_holds(out, uint32_t, 0xa5a5a5a5U * COUNT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prepared_call_with_a_large_stack_waits_for_nothing),
        cmocka_unit_test(every_case_ends_beside_a_spinner_with_default_options),
        cmocka_unit_test(every_variant_ends_beside_a_spinner),
        cmocka_unit_test(new_handles_streams_scratch_and_graphs_wait_for_nothing),
    };
    return cmocka_run_group_tests(tests, set_up, close_device);
}

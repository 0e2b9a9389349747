/* Every family in a program that uses the CUDA runtime API, and never names a context. */
#include "tests/support/programs.h"

#include <cuda_runtime_api.h>

#define assert_runtime(call) assert_string_equal(cudaGetErrorName(call), "cudaSuccess")

static sample_set set;

static int set_up(void **state) {
    (void)state;
    assert_runtime(cudaSetDevice(0));
    assert_ok(wt_current_device(&test_device));
    add_families(&set);
    compile_samples(&set, &test_device);
    return wt_create(&wt, &(wt_options){.untuned = true});
}

static void sum_on(cudaStream_t stream) {
    enum { COUNT = 3000000 };
    void *in, *out;
    uint64_t sum = 0;
    assert_runtime(cudaMalloc(&in, COUNT));
    assert_runtime(cudaMallocAsync(&out, sizeof sum, stream));
    assert_runtime(cudaMemsetAsync(in, 3, COUNT, stream));
    assert_ok(wt_set_stream(wt, stream));
    assert_ok(wt_reduce(wt, &(wt_reduce_args){WT_U8, in, COUNT, out, WT_SUM, .out_type = WT_U64}));
    assert_runtime(cudaMemcpyAsync(&sum, out, sizeof sum, cudaMemcpyDeviceToHost, stream));
    assert_runtime(cudaFreeAsync(out, stream));
    assert_runtime(cudaStreamSynchronize(stream));
    assert_runtime(cudaFree(in));
    assert_int_equal(sum, 3 * COUNT);
}

static void the_runtimes_streams_and_memory_serve(void **state) {
    (void)state;
    cudaStream_t streams[] = {NULL, cudaStreamLegacy, cudaStreamPerThread, NULL};
    assert_runtime(cudaStreamCreateWithFlags(&streams[3], cudaStreamNonBlocking));
    upload_families(&set, 1);
    for (size_t k = 0; k < LENGTH(streams); k++) {
        sum_on(streams[k]);
        check_samples(&set, wt, "on a stream of the runtime");
    }
    destroy_samples(&set);
    assert_runtime(cudaStreamDestroy(streams[3]));
    assert_runtime(cudaGetLastError());
}

static void the_runtime_captures_calls_on_the_per_thread_stream(void **state) {
    (void)state;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    upload_families(&set, 2);
    assert_ok(wt_set_stream(wt, cudaStreamPerThread));
    assert_runtime(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
    const wt_status status = call_samples(&set, wt);
    assert_runtime(cudaStreamEndCapture(cudaStreamPerThread, &graph));
    assert_ok(status);
    assert_runtime(cudaGraphInstantiate(&executable, graph, 0));
    assert_runtime(cudaGraphDestroy(graph));
    for (int round = 0; round < 2; round++) {
        assert_runtime(cudaGraphLaunch(executable, cudaStreamPerThread));
        verify_samples(&set, "in a graph of the runtime");
    }
    assert_runtime(cudaGraphExecDestroy(executable));
    destroy_samples(&set);
}

static void a_handle_outlives_cudaDeviceReset(void **state) {
    (void)state;
    sum_on(NULL);
    assert_runtime(cudaDeviceReset());
    sum_on(NULL);
    upload_families(&set, 3);
    check_samples(&set, wt, "after cudaDeviceReset");
    wt_destroy(wt);
    assert_ok(wt_create(&wt, &(wt_options){.untuned = true}));
    check_samples(&set, wt, "after the old handle has gone");
    destroy_samples(&set);
    assert_runtime(cudaGetLastError());
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_runtimes_streams_and_memory_serve),
        cmocka_unit_test(the_runtime_captures_calls_on_the_per_thread_stream),
        cmocka_unit_test(a_handle_outlives_cudaDeviceReset),
    };
    return cmocka_run_group_tests(tests, set_up, close_device);
}

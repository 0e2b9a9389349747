/* The stand-in driver keeps the real one's rules for streams, capture and contexts, and fails on request. */
#include "harness.h"

#include "runtime/cuda/driver.h"

static CUstream side_stream(void) {
    CUstream stream;
    assert_success(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    return stream;
}

static void has_every_function_that_the_runtime_asks_for(void **state) {
    (void)state;
    void *function;
#define X(name, version)                                                                                               \
    if (cuGetProcAddress("cu" #name, &function, version, 0, NULL) || !function)                                        \
        fail_msg("cu%s is missing", #name);
    WT_DRIVER_FUNCTIONS(X)
#undef X
}

static void work_runs_only_when_something_waits_for_it(void **state) {
    (void)state;
    CUstream first = side_stream(), second = side_stream(), blocking;
    CUevent event;
    assert_success(cuEventCreate(&event, 0));
    assert_success(launch("add", 1, 1, first, NULL));
    assert_success(cuEventRecord(event, first));
    assert_success(launch("add", 1, 10, first, NULL));
    assert_int_equal(read_word(0), 0);

    assert_success(cuStreamWaitEvent(second, event, 0));
    assert_success(cuEventDestroy(event));
    assert_success(cuStreamSynchronize(second));
    assert_int_equal(read_word(0), 1);

    assert_success(cuStreamCreate(&blocking, 0));
    assert_success(launch("add", 1, 100, blocking, NULL));
    assert_int_equal(read_word(0), 101);
    assert_success(cuCtxSynchronize());
    assert_int_equal(read_word(0), 111);
}

static void count_destruction(void *count) {
    ++*(int *)count;
}

static void graphs_replay_frozen_arguments_and_hold_user_objects(void **state) {
    (void)state;
    CUstream stream = side_stream();
    CUgraph graph;
    CUgraphExec executable;
    CUuserObject object;
    int destroyed = 0;
    assert_success(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    assert_success(launch("add", 1, 5, stream, NULL));
    assert_success(cuStreamEndCapture(stream, &graph));
    assert_success(cuUserObjectCreate(&object, &destroyed, count_destruction, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
    assert_success(cuGraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE));
    assert_success(cuGraphInstantiate(&executable, graph, 0));
    assert_success(cuGraphDestroy(graph));
    assert_success(cuGraphLaunch(executable, stream));
    assert_success(cuGraphLaunch(executable, stream));
    assert_int_equal(destroyed, 0);
    assert_success(cuGraphExecDestroy(executable));
    assert_int_equal(destroyed, 1);
    assert_int_equal(read_word(0), 10);
}

static void unsafe_calls_end_a_capture_unless_the_thread_is_relaxed(void **state) {
    (void)state;
    CUstream stream = side_stream();
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    CUdeviceptr memory;
    CUgraph graph;
    assert_success(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    assert_success(cuThreadExchangeStreamCaptureMode(&mode));
    assert_success(cuMemAlloc(&memory, 1));
    assert_success(cuThreadExchangeStreamCaptureMode(&mode));
    assert_success(launch("add", 1, 1, stream, NULL));
    assert_result(cuMemFree(memory), STREAM_CAPTURE_UNSUPPORTED);
    assert_result(cuStreamEndCapture(stream, &graph), STREAM_CAPTURE_INVALIDATED);
}

static void asking_for_a_capturing_streams_id_ends_the_capture(void **state) {
    (void)state;
    CUstreamCaptureStatus status;
    CUgraph graph;
    unsigned long long id;
    assert_success(cuStreamBeginCapture(CU_STREAM_PER_THREAD, CU_STREAM_CAPTURE_MODE_RELAXED));
    assert_result(cuStreamIsCapturing(NULL, &status), STREAM_CAPTURE_IMPLICIT);
    assert_success(launch("add", 1, 1, CU_STREAM_PER_THREAD, NULL));
    assert_result(cuStreamGetId(CU_STREAM_PER_THREAD, &id), STREAM_CAPTURE_UNSUPPORTED);
    assert_result(cuStreamEndCapture(CU_STREAM_PER_THREAD, &graph), STREAM_CAPTURE_INVALIDATED);
}

static void a_reset_frees_memory_and_changes_the_contexts_id(void **state) {
    CUcontext before, after;
    unsigned long long old_id, new_id;
    assert_success(cuCtxGetCurrent(&before) || cuCtxGetId(before, &old_id));
    start_afresh(state);
    assert_success(cuCtxGetCurrent(&after) || cuCtxGetId(after, &new_id));
    assert_ptr_equal(before, after);
    assert_int_not_equal(old_id, new_id);
    assert_int_equal(standin_find()->counts().bytes, WORDS * sizeof(unsigned));
}

static void only_the_chosen_call_fails(void **state) {
    (void)state;
    CUdeviceptr memory;
    standin_find()->inject("cuMemAlloc", 2, 0);
    assert_success(cuMemAlloc(&memory, 1));
    assert_success(cuMemFree(memory));
    assert_result(cuMemAlloc(&memory, 1), OUT_OF_MEMORY);
    assert_success(cuMemAlloc(&memory, 1));
    standin_find()->inject(NULL, 1, CUDA_ERROR_UNKNOWN);
    assert_result(cuMemFree(memory), UNKNOWN);
    assert_int_equal(standin_find()->counts().allocations, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(has_every_function_that_the_runtime_asks_for),
        cmocka_unit_test_setup(work_runs_only_when_something_waits_for_it, start_afresh),
        cmocka_unit_test_setup(graphs_replay_frozen_arguments_and_hold_user_objects, start_afresh),
        cmocka_unit_test_setup(unsafe_calls_end_a_capture_unless_the_thread_is_relaxed, start_afresh),
        cmocka_unit_test_setup(asking_for_a_capturing_streams_id_ends_the_capture, start_afresh),
        cmocka_unit_test_setup(a_reset_frees_memory_and_changes_the_contexts_id, start_afresh),
        cmocka_unit_test_setup(only_the_chosen_call_fails, start_afresh),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Every family on each kind of stream, and in each kind of context. */
#include "tests/support/programs.h"

#include <stdlib.h>

static sample_set sets[2];

static void make_current(CUcontext context) {
    assert_ok(WT_CUDA(CtxSetCurrent, context));
}

/* A stream's own wait must be enough: the copy is queued behind the call, and nothing else waits for either. */
static void calls_run_on_the_default_per_thread_and_users_streams(void **state) {
    (void)state;
    CUstream blocking, own = create_stream();
    assert_ok(WT_CUDA(StreamCreate, &blocking, CU_STREAM_DEFAULT));
    const CUstream streams[] = {NULL, CU_STREAM_LEGACY, CU_STREAM_PER_THREAD, blocking, own};
    uint8_t *in = to_device(NULL, 100);
    uint64_t *sum = to_device(NULL, 8), *copy = to_device(NULL, 8);
    upload_families(sets, 1);
    for (size_t k = 0; k < LENGTH(streams); k++) {
        assert_ok(wt_set_stream(wt, streams[k]));
        check_samples(sets, wt, "on one kind of stream");

        uint64_t found = 0;
        assert_ok(WT_CUDA(MemsetD8Async, wt_address(in), (uint8_t)(k + 1), 100, streams[k]));
        assert_ok(wt_reduce(wt, &(wt_reduce_args){WT_U8, in, 100, sum, WT_SUM, .out_type = WT_U64}));
        assert_ok(WT_CUDA(MemcpyDtoDAsync, wt_address(copy), wt_address(sum), 8, streams[k]));
        assert_ok(WT_CUDA(StreamSynchronize, streams[k]));
        assert_ok(WT_CUDA(MemcpyDtoH, &found, wt_address(copy), 8));
        assert_int_equal(found, 100 * (k + 1));
    }
    assert_ok(wt_set_stream(wt, NULL));
    destroy_samples(sets);
    assert_ok(WT_CUDA(StreamDestroy, blocking));
    assert_ok(WT_CUDA(StreamDestroy, own));
}

/* It also destroys the handle with its work pending. */
static wt_status call_with_no_context(size_t index, void *stream) {
    (void)index;
    wt_handle *handle;
    CUcontext after;
    WT_TRY(wt_create(&handle, &(wt_options){.stream = stream, .untuned = true}));
    const wt_status status = call_samples(sets, handle);
    wt_destroy(handle);
    WT_TRY(status);
    WT_TRY(WT_CUDA(CtxGetCurrent, &after));
    return after ? wt_fail(JOB_WRONG, "the thread was left with a current context") : WT_OK;
}

static void a_thread_needs_no_current_context_and_is_left_with_none(void **state) {
    (void)state;
    CUstream streams[] = {NULL, CU_STREAM_PER_THREAD, create_stream()};
    upload_families(sets, 2);
    const long before = live_allocations();
    for (size_t k = 0; k < LENGTH(streams); k++) {
        run_threads(1, call_with_no_context, streams[k]);
        verify_samples(sets, "from a thread with no context");
        assert_int_equal(live_allocations(), before);
    }
    destroy_samples(sets);
    assert_ok(WT_CUDA(StreamDestroy, streams[2]));
}

/* The default stream is the current context's, and a user's stream brings its own context. */
static void alternate_with(CUcontext first, CUcontext second) {
    CUcontext contexts[] = {first, second};
    CUstream streams[2];
    for (size_t k = 0; k < 2; k++) {
        make_current(contexts[k]);
        upload_families(&sets[k], 3 + k);
        streams[k] = create_stream();
    }
    for (size_t turn = 0; turn < 6; turn++) {
        const size_t own = turn % 2;
        const bool foreign = turn / 2 == 1;
        CUcontext current = contexts[foreign ? 1 - own : own];
        make_current(current);
        assert_ok(wt_set_stream(wt, foreign ? streams[own] : NULL));
        assert_ok(call_samples(&sets[own], wt));
        assert_ptr_equal(current_context(), current);
        make_current(contexts[own]);
        verify_samples(&sets[own], foreign ? "on another context's stream" : "in one of two contexts");
    }
    for (size_t k = 2; k--;) {
        make_current(contexts[k]);
        destroy_samples(&sets[k]);
        assert_ok(WT_CUDA(StreamDestroy, streams[k]));
    }
}

static void one_handle_serves_two_contexts_and_outlives_one(void **state) {
    (void)state;
    CUcontext primary = current_context(), created;
    CUdevice device;
    assert_ok(WT_CUDA(CtxGetDevice, &device));
    assert_ok(DRIVER(CtxCreate, 3020, &created, 0, device));
    assert_ok(WT_CUDA(CtxPopCurrent, &created));
    alternate_with(primary, created);
    assert_ok(DRIVER(CtxDestroy, 4000, created));

    upload_families(sets, 5);
    check_samples(sets, wt, "after a context has gone");
    destroy_samples(sets);
}

static void one_handle_serves_two_devices(void **state) {
    (void)state;
    int count;
    assert_ok(WT_CUDA(DeviceGetCount, &count));
    if (count < 2)
        skip();
    CUcontext first = current_context();
    assert_ok(wt_use_device(1));
    alternate_with(first, current_context());
}

/* New arrays may lie where the old scratch did, so the handle must neither write nor free that. */
static void a_handle_outlives_a_device_reset(void **state) {
    CUdevice device;
    assert_ok(WT_CUDA(CtxGetDevice, &device));
    close_device(state);
    open_device(state);
    upload_families(sets, 6);
    check_samples(sets, wt, "before a reset");
    destroy_samples(sets);

    assert_ok(DRIVER(DevicePrimaryCtxReset, 11000, device));
    assert_ok(wt_use_device(0));
    upload_families(sets, 7);
    check_samples(sets, wt, "after a reset");
    close_device(state);
    open_device(state);
    run_threads(1, call_with_no_context, NULL);
    verify_samples(sets, "after the old handle has gone");
    destroy_samples(sets);
}

static int set_up(void **state) {
    open_device_for_families(state);
    watch_driver();
    return 0;
}

int main(void) {
    setenv("STANDIN_DEVICES", "2", 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_run_on_the_default_per_thread_and_users_streams),
        cmocka_unit_test(a_thread_needs_no_current_context_and_is_left_with_none),
        cmocka_unit_test(one_handle_serves_two_contexts_and_outlives_one),
        cmocka_unit_test(one_handle_serves_two_devices),
        cmocka_unit_test(a_handle_outlives_a_device_reset),
    };
    return cmocka_run_group_tests(tests, set_up, close_device);
}

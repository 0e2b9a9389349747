/* What captures cost, and what they must not disturb. shared/scratch_test.c replays every variant. */
#include "tests/support/programs.h"

#include <unistd.h>

enum { GRAPHS = 10000 };

static sample_set set;
static CUstream stream;

static int set_up(void **state) {
    open_device(state);
    watch_driver();
    stream = create_stream();
    upload_families(&set, 1);
    return 0;
}

static int tear_down(void **state) {
    destroy_samples(&set);
    assert_ok(WT_CUDA(StreamDestroy, stream));
    return close_device(state);
}

static void replay(CUgraphExec executable, const char *when) {
    for (int round = 0; round < 2; round++) {
        assert_ok(WT_CUDA(GraphLaunch, executable, stream));
        verify_samples(&set, when);
    }
    assert_ok(WT_CUDA(GraphExecDestroy, executable));
}

/* It runs first, and its cache can hold nothing: every kernel is compiled and loaded inside the capture. */
static void a_capture_may_hold_every_familys_first_call_with_a_cold_cache(void **state) {
    (void)state;
    wt_handle *handle;
    assert_ok(wt_create(&handle, &(wt_options){.stream = stream, .cache = "/dev/null/cache", .untuned = true}));
    assert_ok(WT_CUDA(StreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    assert_ok(call_samples(&set, handle));
    CUgraphExec executable = end_capture(stream);
    assert_int_equal(driver_calls.loads, set.count);
    wt_destroy(handle);
    replay(executable, "captured cold");
}

static wt_status call_on_a_new_handle(size_t index, void *handle) {
    (void)index;
    return call_samples(&set, handle);
}

/* A new handle allocates, which a global capture forbids to every thread that does not relax it. */
static void another_threads_calls_do_not_break_a_capture(void **state) {
    (void)state;
    CUstream other = create_stream();
    wt_handle *handle;
    assert_ok(wt_create(&handle, &(wt_options){.stream = other, .untuned = true}));
    assert_ok(wt_set_stream(wt, stream));
    assert_ok(WT_CUDA(StreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    run_threads(1, call_on_a_new_handle, handle);
    assert_ok(call_samples(&set, wt));
    CUgraphExec executable = end_capture(stream);
    verify_samples(&set, "beside a capture");
    replay(executable, "captured beside other calls");
    wt_destroy(handle);
    assert_ok(WT_CUDA(StreamDestroy, other));
}

/* The driver hands a graph's scratch back on a thread of its own, some time after the graph has gone. */
static void wait_until_allocations_are(long wanted) {
    for (int naps = 0; naps < 500 && live_allocations() != wanted; naps++) {
        wt_handle *handle;
        usleep(10000);
        assert_ok(WT_CUDA(CtxSynchronize));
        assert_ok(wt_create(&handle, NULL));
        wt_destroy(handle);
    }
    assert_int_equal(live_allocations(), wanted);
}

static void ten_thousand_graphs_use_their_scratch_again_and_leave_none(void **state) {
    (void)state;
    const size_t launch_every = is_thorough() ? 7 : 499;
    assert_ok(wt_set_stream(wt, stream));
    const long before = driver_calls.allocations;
    for (size_t graph = 0; graph < GRAPHS; graph++) {
        const size_t k = graph % set.count;
        CUgraphExec executable = capture_variant(&set.variants[k], set.jobs[k], wt, stream);
        if (graph % launch_every == 0)
            assert_ok(WT_CUDA(GraphLaunch, executable, stream));
        assert_ok(WT_CUDA(GraphExecDestroy, executable));
        if (graph % 500 == 0)
            assert_ok(WT_CUDA(StreamSynchronize, stream));
    }
    verify_samples(&set, "in the last of many graphs");
    print_message("%d graphs made %ld allocations\n", GRAPHS, driver_calls.allocations - before);
    assert_in_range(driver_calls.allocations - before, 0, GRAPHS / 5);

    destroy_samples(&set);
    set.count = 0;
    wait_until_allocations_are(0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_capture_may_hold_every_familys_first_call_with_a_cold_cache),
        cmocka_unit_test(another_threads_calls_do_not_break_a_capture),
        cmocka_unit_test(ten_thousand_graphs_use_their_scratch_again_and_leave_none),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}

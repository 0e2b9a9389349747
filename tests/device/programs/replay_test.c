/* Calls that repeat on a stream are launched as graphs, and give what plain launches give. */
#include "runtime/plan/replay.h"
#include "tests/standin/control.h"
#include "tests/support/programs.h"

#include <stdlib.h>

enum { COUNT = 1000, CALLS = 12, PLAIN_CALLS = WT_FIRST_REPLAYED_CALL - 1, KEPT_GRAPHS = 1024 };

static const uint32_t *ones;

static int set_up(void **state) {
    uint32_t items[COUNT];
    for (size_t k = 0; k < COUNT; k++)
        items[k] = 1;
    open_device_for_families(state);
    watch_driver();
    ones = to_device(items, sizeof items);
    return 0;
}

static wt_handle *handle_on(CUstream stream) {
    wt_handle *handle;
    assert_ok(wt_create(&handle, &(wt_options){.stream = stream, .untuned = true}));
    return handle;
}

static wt_status count_ones(wt_handle *handle, uint32_t count, uint32_t *out) {
    return wt_reduce(handle, &(wt_reduce_args){WT_U32, ones, count, out, .op = WT_SUM});
}

/* Nothing waits between the calls, so each launch must keep the arguments that it had. Gives how many were graphs. */
static long count_prefixes(wt_handle *handle) {
    uint32_t *sums = to_device(NULL, CALLS * sizeof *sums), found[CALLS];
    const long before = driver_calls.graph_launches;
    for (uint32_t k = 0; k < CALLS; k++)
        assert_ok(count_ones(handle, COUNT - k, sums + k));
    from_device(found, sums, sizeof found);
    for (uint32_t k = 0; k < CALLS; k++)
        assert_int_equal(found[k], COUNT - k);
    return driver_calls.graph_launches - before;
}

static void pending_calls_keep_their_own_arguments(void **state) {
    (void)state;
    wt_handle *handle = handle_on(create_stream());
    assert_int_equal(count_prefixes(handle), CALLS - PLAIN_CALLS);
    wt_destroy(handle);
}

static void every_family_follows_new_arrays_and_counts(void **state) {
    (void)state;
    static sample_set sets[2];
    wt_handle *handle = handle_on(create_stream());
    for (uint64_t k = 0; k < 2; k++) {
        add_families(&sets[k]);
        upload_samples(&sets[k], usual_count() - 1001 * k, k + 1);
    }
    for (int turn = 0; turn < PLAIN_CALLS; turn++)
        check_samples(&sets[0], handle, "launched plainly");
    const long before = driver_calls.launches;
    for (size_t k = 0; k < 2; k++)
        assert_ok(call_samples(&sets[k], handle));
    assert_int_equal(driver_calls.launches, before);
    for (size_t k = 0; k < 2; k++) {
        verify_samples(&sets[k], "as a graph");
        destroy_samples(&sets[k]);
    }
    wt_destroy(handle);
}

static void the_environment_turns_graphs_off(void **state) {
    (void)state;
    setenv("WARPTUNE_GRAPHS", "0", 1);
    wt_handle *handle = handle_on(create_stream());
    unsetenv("WARPTUNE_GRAPHS");
    assert_int_equal(count_prefixes(handle), 0);
    wt_destroy(handle);
}

static void a_repeated_call_can_still_be_captured(void **state) {
    (void)state;
    CUstream stream = create_stream();
    wt_handle *handle = handle_on(stream);
    uint32_t *out = to_device(NULL, sizeof *out);
    count_prefixes(handle);
    assert_ok(WT_CUDA(StreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    assert_ok(count_ones(handle, 777, out));
    CUgraphExec graph = end_capture(stream);
    count_prefixes(handle);
    assert_ok(WT_CUDA(GraphLaunch, graph, stream));
    assert_device_holds(out, uint32_t, 777);
    assert_ok(WT_CUDA(GraphExecDestroy, graph));
    wt_destroy(handle);
}

static void brief_streams_leave_a_bounded_number_of_graphs(void **state) {
    (void)state;
    enum { STREAMS = 2 * KEPT_GRAPHS };
    static uint32_t found[STREAMS];
    uint32_t *sums = to_device(NULL, sizeof found);
    wt_handle *handle = handle_on(NULL);
    const long before = driver_calls.graphs_made;
    for (uint32_t k = 0; k < STREAMS; k++) {
        CUstream brief = create_stream();
        assert_ok(wt_set_stream(handle, brief));
        for (int call = 0; call < WT_FIRST_REPLAYED_CALL; call++)
            assert_ok(count_ones(handle, k % COUNT, sums + k));
        assert_ok(WT_CUDA(StreamDestroy, brief));
    }
    from_device(found, sums, sizeof found);
    for (uint32_t k = 0; k < STREAMS; k++)
        assert_int_equal(found[k], k % COUNT);
    assert_int_equal(driver_calls.graphs_made - before, STREAMS);
    assert_true(driver_calls.graphs_made - driver_calls.graphs_destroyed <= KEPT_GRAPHS);
    wt_destroy(handle);
}

static void without_memory_for_a_graph_calls_are_launched_plainly(void **state) {
    (void)state;
    static const char *const makers[] = {"cuGraphCreate", "cuGraphAddKernelNode", "cuGraphInstantiateWithFlags"};
    const standin_controls *standin = standin_find();
    if (!standin)
        skip();
    for (size_t k = 0; k < LENGTH(makers); k++) {
        wt_handle *handle = handle_on(create_stream());
        const long graphs = standin->counts().graphs;
        standin->inject(makers[k], 1, 0);
        assert_int_equal(count_prefixes(handle), 0);
        assert_true(standin->counts().graphs <= graphs);
        wt_destroy(handle);
    }
}

/* The graph still has the arguments of the call before, so the same call again must not take it as it is. */
static void a_call_after_a_failed_change_gets_its_own_arguments(void **state) {
    (void)state;
    const standin_controls *standin = standin_find();
    if (!standin)
        skip();
    wt_handle *handle = handle_on(create_stream());
    uint32_t *out = to_device(NULL, sizeof *out);
    count_prefixes(handle);
    standin->inject("cuGraphExecKernelNodeSetParams", 1, 0);
    assert_int_equal(count_ones(handle, 777, out), WT_OUT_OF_MEMORY);
    assert_ok(count_ones(handle, 777, out));
    assert_device_holds(out, uint32_t, 777);
    wt_destroy(handle);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pending_calls_keep_their_own_arguments),
        cmocka_unit_test(the_environment_turns_graphs_off),
        cmocka_unit_test(a_repeated_call_can_still_be_captured),
        cmocka_unit_test(without_memory_for_a_graph_calls_are_launched_plainly),
        cmocka_unit_test(a_call_after_a_failed_change_gets_its_own_arguments),
        cmocka_unit_test(every_family_follows_new_arrays_and_counts),
        cmocka_unit_test(brief_streams_leave_a_bounded_number_of_graphs),
    };
    return cmocka_run_group_tests(tests, set_up, close_device);
}

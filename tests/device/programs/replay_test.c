/* A plan's kernels are launched as a graph on the stream that first called or prepared it, with the same results. */
#include "runtime/plan/replay.h"
#include "tests/standin/control.h"
#include "tests/support/folders.h"
#include "tests/support/programs.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { COUNT = 1000, CALLS = 12 };

/* out[0] = count, by way of a buffer. The last kernel adds 1000000, and has no blocks up to a count of 500. */
static const char KERNELS[] = "extern \"C\" __global__ void note(int *noted, int count) { *noted = count; }\n"
                              "extern \"C\" __global__ void give(int *out, const int *noted) { *out = *noted; }\n"
                              "extern \"C\" __global__ void add(int *out) { *out += 1000000; }\n";

static const char FAMILY[] =
    "local count, out = size('count'), output('out', 'i32', 1)\n"
    "local function plan()\n"
    "  local noted = buffer('noted', 'i32', 1)\n"
    "  return { launch { kernel = 'note', grid = 1, block = 1, arguments = { noted, count } },\n"
    "    launch { kernel = 'give', grid = 1, block = 1, arguments = { out, noted } },\n"
    "    launch { kernel = 'add', grid = count // 501, block = 1, arguments = { out } } }\n"
    "end\n"
    "return { name = 'relay', arguments = { out, count }, cases = { one = { count = 9 } },\n"
    "  variants = { three = { template = 'kernels.cu', space = { unused = { 0 } }, plan = plan } } }\n";

static wt_family *family;

static int set_up(void **state) {
    open_device_for_families(state);
    watch_driver();
    write_test_file("kernels.cu", KERNELS);
    assert_ok(wt_load_family(wt, write_test_file("family.lua", FAMILY), &family));
    return 0;
}

static wt_handle *handle_on(CUstream stream) {
    wt_handle *handle;
    assert_ok(wt_create(&handle, &(wt_options){.stream = stream, .untuned = true}));
    return handle;
}

/* Its next call is a first call. */
static wt_handle *fresh_handle(void) {
    wt_forget_choices();
    return handle_on(create_stream());
}

static wt_status relay(wt_handle *handle, int32_t count, int32_t *out, bool prepare) {
    const wt_argument arguments[] = {wt_array("out", out), wt_value("count", wt_int(count))};
    return (prepare ? wt_prepare_invoke : wt_invoke)(handle, family, arguments, LENGTH(arguments));
}

/* Nothing waits between the calls, so each launch must keep the arguments that it had. Gives how many were graphs. */
static long relay_from(wt_handle *handle, int32_t most) {
    int32_t *out = to_device(NULL, CALLS * sizeof *out), found[CALLS];
    const long before = driver_calls.graph_launches;
    for (int32_t k = 0; k < CALLS; k++)
        assert_ok(relay(handle, most - k, out + k, false));
    from_device(found, out, sizeof found);
    for (int32_t k = 0; k < CALLS; k++)
        assert_int_equal(found[k], most - k + (most - k > 500 ? 1000000 : 0));
    return driver_calls.graph_launches - before;
}

static void pending_calls_keep_their_own_arguments(void **state) {
    (void)state;
    wt_handle *handle = fresh_handle();
    assert_int_equal(relay_from(handle, COUNT), CALLS);
    wt_destroy(handle);
}

static void a_call_that_leaves_out_a_step_does_not_take_the_graph_that_has_it(void **state) {
    (void)state;
    wt_handle *handle = fresh_handle();
    assert_int_equal(relay_from(handle, 505), 5);
    wt_destroy(handle);
}

/* Making a graph can wait for unrelated work. */
static void another_stream_gets_a_graph_only_by_preparing(void **state) {
    (void)state;
    wt_handle *first = fresh_handle(), *other = handle_on(create_stream());
    relay_from(first, COUNT);
    const long made = driver_calls.graphs_made;
    assert_int_equal(relay_from(other, COUNT), 0);
    assert_int_equal(driver_calls.graphs_made, made);
    assert_ok(relay(other, COUNT, to_device(NULL, 4), true));
    assert_int_equal(relay_from(other, COUNT), CALLS);
    wt_destroy(first);
    wt_destroy(other);
}

/* It prepares a sort of its own at every call. */
static void a_large_top_k_on_another_stream_makes_no_graph(void **state) {
    (void)state;
    enum { ITEMS = 3000, KEPT = 2500 };
    wt_handle *first = fresh_handle(), *other = handle_on(create_stream());
    const wt_top_k_args top = {
        .type = WT_U8, .in = to_device(NULL, ITEMS), .count = ITEMS, .k = KEPT, .out = to_device(NULL, KEPT)};
    assert_ok(wt_top_k(first, &top));
    assert_ok(WT_CUDA(CtxSynchronize));
    const long made = driver_calls.graphs_made;
    assert_ok(wt_top_k(other, &top));
    assert_int_equal(driver_calls.graphs_made, made);
    wt_destroy(first);
    wt_destroy(other);
}

/* While `tick` is set, this thread's clock moves by so many nanoseconds at each reading. */
static _Thread_local long tick;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
int clock_gettime(clockid_t clock, struct timespec *now) {
    static _Thread_local long nanoseconds;
    if (!tick)
        return (int)syscall(SYS_clock_gettime, clock, now);
    nanoseconds += tick;
    *now = (struct timespec){1 + nanoseconds / 1000000000, nanoseconds % 1000000000};
    return 0;
}

/* Gives how many of the calls were graphs. */
static long count_ones(wt_handle *handle, long nanoseconds_apart) {
    const uint32_t *ones = to_device((const uint32_t[CALLS]){[0 ... CALLS - 1] = 1}, sizeof(uint32_t[CALLS]));
    uint32_t *sums = to_device(NULL, CALLS * sizeof *sums), found[CALLS];
    long before = 0;
    for (uint32_t k = 0; k < CALLS; k++) {
        assert_ok(wt_reduce(handle, &(wt_reduce_args){WT_U32, ones, CALLS - k, sums + k, .op = WT_SUM}));
        tick = nanoseconds_apart;
        before = k < 2 ? driver_calls.graph_launches : before;
    }
    tick = 0;
    from_device(found, sums, sizeof found);
    for (uint32_t k = 0; k < CALLS; k++)
        assert_int_equal(found[k], CALLS - k);
    return driver_calls.graph_launches - before;
}

static void a_lone_kernel_is_a_graph_only_in_a_tight_loop(void **state) {
    (void)state;
    wt_handle *handle = fresh_handle();
    assert_int_equal(count_ones(handle, 500), CALLS - 2);
    assert_int_equal(count_ones(handle, 20000), 0);
    wt_destroy(handle);
}

static void every_family_follows_new_arrays_and_counts(void **state) {
    (void)state;
    static sample_set sets[2];
    wt_handle *handle = fresh_handle();
    const long before = driver_calls.graph_launches;
    for (uint64_t k = 0; k < 2; k++) {
        add_families(&sets[k]);
        upload_samples(&sets[k], usual_count() - 1001 * k, k + 1);
    }
    for (size_t k = 0; k < 2; k++)
        assert_ok(call_samples(&sets[k], handle));
    assert_true(driver_calls.graph_launches > before);
    for (size_t k = 0; k < 2; k++) {
        verify_samples(&sets[k], "as a graph");
        destroy_samples(&sets[k]);
    }
    wt_destroy(handle);
}

static void the_environment_turns_graphs_off(void **state) {
    (void)state;
    setenv("WARPTUNE_GRAPHS", "0", 1);
    wt_handle *handle = fresh_handle();
    unsetenv("WARPTUNE_GRAPHS");
    assert_int_equal(relay_from(handle, COUNT), 0);
    wt_destroy(handle);
}

static void graphs_are_bounded_and_go_with_their_plan(void **state) {
    (void)state;
    wt_handle *handle = fresh_handle();
    int32_t *out = to_device(NULL, sizeof *out);
    const long made = driver_calls.graphs_made;
    for (int k = 0; k < 2 * WT_MAX_REPLAYS; k++) {
        CUstream brief = create_stream();
        assert_ok(wt_set_stream(handle, brief));
        assert_ok(relay(handle, COUNT, out, true));
        assert_ok(WT_CUDA(StreamDestroy, brief));
    }
    assert_int_equal(driver_calls.graphs_made - made, WT_MAX_REPLAYS);
    wt_destroy(handle);

    wt_limit_plans(0);
    handle = fresh_handle();
    relay_from(handle, COUNT);
    wt_limit_plans(WT_KEPT_PLANS);
    assert_int_equal(driver_calls.graphs_made - driver_calls.graphs_destroyed, 1);
    wt_destroy(handle);
}

static void old_graphs_make_way_for_new_ones_but_one_in_use_stays(void **state) {
    (void)state;
    enum { PLANS = WT_KEPT_GRAPHS / WT_MAX_REPLAYS + 1 };
    wt_handle *handle = fresh_handle(), *brief = handle_on(NULL);
    int32_t *out = to_device(NULL, sizeof *out);
    const void *in = to_device(NULL, COUNT << PLANS);
    assert_ok(relay(handle, COUNT, out, true));
    for (int k = 0; k < PLANS * WT_MAX_REPLAYS; k++) {
        CUstream stream = create_stream();
        assert_ok(wt_set_stream(brief, stream));
        assert_ok(wt_reduce(brief, &(wt_reduce_args){WT_U8, in, COUNT << k % PLANS, out, WT_MAX, .prepare = true}));
        assert_ok(WT_CUDA(StreamDestroy, stream));
        if (k % 50 == 0)
            assert_int_equal(relay_from(handle, COUNT), CALLS);
    }
    assert_int_equal(driver_calls.graphs_made - driver_calls.graphs_destroyed, WT_KEPT_GRAPHS);
    wt_destroy(brief);
    wt_destroy(handle);
}

static void without_memory_for_a_graph_calls_are_launched_plainly(void **state) {
    (void)state;
    static const char *const makers[] = {"cuGraphCreate", "cuGraphAddKernelNode", "cuGraphInstantiateWithFlags"};
    const standin_controls *standin = standin_find();
    if (!standin)
        skip();
    for (size_t k = 0; k < LENGTH(makers); k++) {
        wt_handle *handle = fresh_handle();
        const long graphs = standin->counts().graphs;
        standin->inject(makers[k], 1, 0);
        assert_int_equal(relay_from(handle, COUNT), 0);
        assert_int_equal(standin->counts().graphs, graphs);
        wt_destroy(handle);
    }
}

/* The graph still has the arguments of the call before, so the same call again must not take it as it is. */
static void a_call_after_a_failed_change_gets_its_own_arguments(void **state) {
    (void)state;
    const standin_controls *standin = standin_find();
    if (!standin)
        skip();
    wt_handle *handle = fresh_handle();
    int32_t *out = to_device(NULL, sizeof *out);
    relay_from(handle, COUNT);
    standin->inject("cuGraphExecKernelNodeSetParams", 1, 0);
    assert_int_equal(relay(handle, 777, out, false), WT_OUT_OF_MEMORY);
    assert_ok(relay(handle, 777, out, false));
    assert_device_holds(out, int32_t, 1000777);
    wt_destroy(handle);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pending_calls_keep_their_own_arguments),
        cmocka_unit_test(a_call_that_leaves_out_a_step_does_not_take_the_graph_that_has_it),
        cmocka_unit_test(another_stream_gets_a_graph_only_by_preparing),
        cmocka_unit_test(a_large_top_k_on_another_stream_makes_no_graph),
        cmocka_unit_test(a_lone_kernel_is_a_graph_only_in_a_tight_loop),
        cmocka_unit_test(the_environment_turns_graphs_off),
        cmocka_unit_test(without_memory_for_a_graph_calls_are_launched_plainly),
        cmocka_unit_test(a_call_after_a_failed_change_gets_its_own_arguments),
        cmocka_unit_test(every_family_follows_new_arrays_and_counts),
        cmocka_unit_test(old_graphs_make_way_for_new_ones_but_one_in_use_stays),
        cmocka_unit_test(graphs_are_bounded_and_go_with_their_plan),
    };
    return cmocka_run_group_tests(tests, set_up, close_device);
}

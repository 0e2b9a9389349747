/* A program that makes up new code without end keeps a bounded number of kernels, and loses none that it still needs.
 */
#include "runtime/plan/plan.h"
#include "tests/support/programs.h"

#include <string.h>

enum { KEPT = 3, COUNT = 100 };

static const uint32_t *in;

static int set_up(void **state) {
    open_device(state);
    watch_driver();
    wt_limit_plans(KEPT);
    in = to_device((const uint32_t[COUNT]){0}, sizeof(uint32_t[COUNT]));
    return 0;
}

/* Each number is another kernel, which gives COUNT times that number. */
static void sum_of(wt_handle *handle, int number, uint32_t *out) {
    char map[32];
    snprintf(map, sizeof map, "x + %d", number);
    assert_ok(wt_reduce(handle, &(wt_reduce_args){WT_U32, in, COUNT, out, WT_SUM, .code.map = map}));
}

static void old_kernels_are_unloaded_with_their_calls_pending_and_come_back(void **state) {
    (void)state;
    uint32_t *sums = to_device(NULL, 7 * sizeof *sums);
    for (int k = 0; k < 7; k++)
        sum_of(wt, k % 6, sums + k);
    assert_int_equal(driver_calls.loads, 7);
    assert_int_equal(driver_calls.loads - driver_calls.unloads, KEPT);
    assert_device_holds(sums, uint32_t, 0, 100, 200, 300, 400, 500, 0);
}

static void a_kernel_in_steady_use_stays(void **state) {
    (void)state;
    uint32_t *out = to_device(NULL, sizeof *out);
    sum_of(wt, 0, out);
    const long loads = driver_calls.loads;
    for (int k = 1; k <= 4; k++) {
        sum_of(wt, k, out);
        sum_of(wt, 0, out);
    }
    assert_int_equal(driver_calls.loads, loads + 4);
}

static void a_graph_keeps_its_kernel_and_a_handle_its_policy(void **state) {
    (void)state;
    uint32_t *out = to_device(NULL, sizeof *out);
    CUstream stream = create_stream();
    wt_handle *captures, *idle;
    assert_ok(wt_create(&captures, &(wt_options){.stream = stream, .untuned = true}));
    assert_ok(wt_create(&idle, &(wt_options){.untuned = true}));
    assert_ok(WT_CUDA(StreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    sum_of(captures, 5, out);
    CUgraphExec graph = end_capture(stream);
    wt_destroy(captures);
    sum_of(idle, 4, out);
    const char *policy = wt_policy(idle);

    for (int k = 0; k < 4; k++)
        sum_of(wt, k, out);
    assert_device_holds(out, uint32_t, 300);
    assert_non_null(strstr(policy, "the default rule"));
    assert_ok(WT_CUDA(GraphLaunch, graph, stream));
    assert_device_holds(out, uint32_t, 500);
    assert_int_equal(driver_calls.loads - driver_calls.unloads, 4); /* those two, and the last two of `wt` */
    assert_ok(WT_CUDA(GraphExecDestroy, graph));
    assert_ok(WT_CUDA(StreamDestroy, stream));
    wt_destroy(idle);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(old_kernels_are_unloaded_with_their_calls_pending_and_come_back),
        cmocka_unit_test(a_kernel_in_steady_use_stays),
        cmocka_unit_test(a_graph_keeps_its_kernel_and_a_handle_its_policy),
    };
    return cmocka_run_group_tests(tests, set_up, close_device);
}

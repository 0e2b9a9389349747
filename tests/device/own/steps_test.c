/* A family of several steps and a buffer keeps the promises about memory, streams, graphs and threads. */
#include "tests/standin/control.h"
#include "tests/support/folders.h"
#include "tests/support/programs.h"

#include "runtime/plan/plan.h"
#include "runtime/scratch/graph.h"

#include <string.h>

enum { COUNT = 1000, THREADS = 4 };

/* out[k] = base + the sum of all of x + x[k], by way of a cleared total and a copy of x. */
static const char KERNELS[] =
    "extern \"C\" __global__ void gather(int *total, int *copy, const int *x, int count) {\n"
    "    const int k = ((blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x) * 32 +\n"
    "                  (threadIdx.z * 2 + threadIdx.y) * 8 + threadIdx.x;\n"
    "    if (k < count)\n"
    "        atomicAdd(total, copy[k] = x[k]);\n"
    "}\n"
    "extern \"C\" __global__ void spread(int *out, const int *total, const int *copy, long long count, short base) {\n"
    "    if (blockIdx.x * 64 + threadIdx.x < count)\n"
    "        out[blockIdx.x * 64 + threadIdx.x] = base + *total + copy[blockIdx.x * 64 + threadIdx.x];\n"
    "}\n";

static const char FAMILY[] =
    "local count, base = size('count'), scalar('base', 'i16', { default = -5 })\n"
    "local out, x = output('out', 'i32', count), input('x', 'i32', count)\n"
    "local function plan(p)\n"
    "  local total, copy = buffer('total', 'i32', 1), buffer('copy', 'i32', count)\n"
    "  local last = { out, total, copy, p.fault == 'size' and count or count + 0, p.fault ~= 'number' and base or nil }\n"
    "  return { clear(total),\n"
    "    launch { kernel = 'gather', grid = { 2, ceil_div(count, 192), 3 }, block = { 8, 2, 2 }, arguments = { total, copy, x, count } },\n"
    "    launch { kernel = p.fault == 'name' and 'sprad' or 'spread', grid = ceil_div(count, 64), block = 64, arguments = last } }\n"
    "end\n"
    "return { name = 'steps', arguments = { out, x, count, base }, cases = { one = { count = 9 } },\n"
    "  variants = { two = { template = 'kernels.cu', space = { fault = { 'none', 'name', 'number', 'size' } }, plan = plan } } }\n";

static wt_family *family;
static int32_t items[COUNT], *x;

static wt_status invoke(wt_handle *handle, int32_t *out, int64_t count) {
    const wt_argument arguments[] = {wt_array("out", out), wt_array("x", x), wt_value("count", wt_int(count))};
    return wt_invoke(handle, family, arguments, LENGTH(arguments));
}

static void assert_right(const int32_t *out, size_t count) {
    int32_t found[COUNT], total = -5;
    from_device(found, out, sizeof found);
    for (size_t k = 0; k < count; k++)
        total += items[k];
    for (size_t k = 0; k < COUNT; k++)
        assert_int_equal(found[k], k < count ? total + items[k] : (int32_t)0xa5a5a5a5);
}

static int32_t *fresh_output(void) {
    return to_device(NULL, sizeof items);
}

static int set_up(void **state) {
    const int failed = open_device(state);
    for (size_t k = 0; k < COUNT; k++)
        items[k] = (int32_t)(job_random(1, k) % 1000);
    x = to_device(items, sizeof items);
    write_test_file("kernels.cu", KERNELS);
    assert_ok(wt_load_family(wt, write_test_file("family.lua", FAMILY), &family));
    watch_driver();
    return failed;
}

static void steps_run_in_order_at_any_size(void **state) {
    (void)state;
    for (size_t count = 0; count <= COUNT; count += 333) {
        int32_t *out = fresh_output();
        assert_ok(invoke(wt, out, (int64_t)count));
        assert_right(out, count);
    }
}

static struct {
    void *memory;
    size_t taken, returned;
} lent;

static void *lend(void *user, size_t bytes, void *stream) {
    (void)user, (void)stream;
    lent.taken += lent.memory ? bytes : 0;
    return lent.memory;
}

static void take_back(void *user, void *memory, size_t bytes, void *stream) {
    (void)user, (void)stream;
    lent.returned += memory == lent.memory ? bytes : 0;
}

static void buffers_come_from_the_allocator_at_their_true_size(void **state) {
    (void)state;
    const size_t bytes = 256 + sizeof items;
    int32_t *out = fresh_output();
    wt_handle *handle;
    assert_ok(wt_create(&handle, &(wt_options){.untuned = true, .allocator = {lend, take_back, NULL}}));
    const wt_argument arguments[] = {wt_array("out", out), wt_array("x", x), wt_value("count", wt_int(COUNT))};
    assert_ok(wt_prepare_invoke(handle, family, arguments, LENGTH(arguments)));
    assert_int_equal(wt_buffer_bytes(handle), bytes);
    assert_fails(invoke(handle, out, COUNT), WT_OUT_OF_MEMORY, "the call needs 4256 bytes of buffers");
    assert_right(out, 0);
    lent.memory = to_device(NULL, bytes);
    assert_ok(invoke(handle, out, COUNT));
    assert_int_equal(lent.taken, bytes);
    assert_int_equal(lent.returned, bytes);
    assert_right(out, COUNT);
    wt_destroy(handle);
}

static void a_warm_call_loads_nothing_and_keeps_no_memory(void **state) {
    (void)state;
    const standin_controls *standin = standin_find();
    int32_t *out = fresh_output();
    assert_ok(invoke(wt, out, COUNT));
    assert_right(out, COUNT);
    const long loads = driver_calls.loads, launches = driver_calls.launches, early = driver_calls.dependent_launches;
    const long graphs = driver_calls.graph_launches, bytes = standin ? standin->counts().bytes : 0;
    for (int turn = 0; turn < 10; turn++)
        assert_ok(invoke(wt, out, COUNT));
    assert_right(out, COUNT);
    assert_int_equal(driver_calls.loads, loads);
    assert_int_equal(driver_calls.launches - launches + 2 * (driver_calls.graph_launches - graphs), 20);
    assert_int_equal(driver_calls.dependent_launches, early); /* plain CUDA does not wait for the kernel before it */
    assert_int_equal(standin ? standin->counts().bytes : 0, bytes);
}

static void a_graph_outlives_its_handle_and_its_evicted_plan(void **state) {
    (void)state;
    CUstream stream = create_stream();
    int32_t *out = fresh_output();
    wt_handle *handle;
    assert_ok(wt_create(&handle, &(wt_options){.stream = stream, .read_only = true}));
    assert_ok(WT_CUDA(StreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    assert_ok(invoke(handle, out, COUNT));
    CUgraphExec graph = end_capture(stream);
    wt_destroy(handle);
    wt_limit_plans(0);
    assert_ok(wt_count_bits(wt, &(wt_count_bits_args){.in = x, .count = 64, .out = to_device(NULL, 8)}));
    wt_limit_plans(WT_KEPT_PLANS);
    assert_right(out, 0);
    for (int replay = 0; replay < 3; replay++) {
        assert_ok(WT_CUDA(GraphLaunch, graph, stream));
        assert_right(out, COUNT);
    }
    assert_ok(WT_CUDA(GraphExecDestroy, graph));
    assert_ok(WT_CUDA(StreamDestroy, stream));
}

static wt_status load_and_invoke(size_t index, void *outputs) {
    wt_family *same;
    WT_TRY(wt_load_family(wt, family->folder, &same));
    for (int turn = 0; turn < 5; turn++)
        WT_TRY(invoke(wt, ((int32_t **)outputs)[index], COUNT - (int64_t)index));
    return same == family ? WT_OK : wt_fail(WT_INTERNAL_ERROR, "the same files gave another family");
}

static void threads_share_a_family_and_a_handle(void **state) {
    (void)state;
    int32_t *outputs[THREADS];
    for (size_t k = 0; k < THREADS; k++)
        outputs[k] = fresh_output();
    run_threads(THREADS, load_and_invoke, (void *)outputs);
    for (size_t k = 0; k < THREADS; k++)
        assert_right(outputs[k], COUNT - k);
}

static void a_step_that_cannot_run_is_named_before_any_runs(void **state) {
    (void)state;
    static const struct {
        const char *policy, *place, *cause;
        wt_status status;
    } faults[] = {{"two fault=name", "family.lua:8", "sprad", WT_COMPILE_FAILED},
                  {"two fault=number", "family.lua:8", "the kernel spread is passed 4 arguments, and takes another",
                   WT_COMPILE_FAILED},
                  {"two fault=size", "family.lua:8", "parameter 4 of the kernel spread has 8 bytes, and is passed 4",
                   WT_BAD_ARGUMENT},
                  {"two fault=other", "", "fault must be one of none, name", WT_BAD_ARGUMENT}};
    int32_t *out = fresh_output();
    const long launches = driver_calls.launches + driver_calls.graph_launches;
    for (size_t k = 0; k < LENGTH(faults); k++) {
        assert_ok(wt_pin_policy(wt, faults[k].policy));
        assert_fails(invoke(wt, out, COUNT), faults[k].status, faults[k].cause);
        /* NVRTC writes a place its own way. */
        assert_true(strstr(wt_message(), faults[k].place) || strstr(wt_message(), "family.lua(8)"));
    }
    assert_ok(wt_pin_policy(wt, NULL));
    assert_refused(invoke(wt, wt_pointer(1ULL << 60), 192 << 16), "family.lua:7: the count is too large");
    assert_int_equal(driver_calls.launches + driver_calls.graph_launches, launches);
}

/* Each of the driver's calls fails in turn, in a handle's first call. */
static void a_failing_driver_leaks_nothing(void **state) {
    (void)state;
    const standin_controls *standin = standin_find();
    if (!standin)
        skip();
    int32_t *out = fresh_output();
    assert_ok(WT_CUDA(CtxSynchronize));
    wt_free_spare_graph_scratch();
    for (long nth = 1, injected = -1; injected != standin->counts().injected; nth++) {
        const standin_counts before = standin->counts();
        wt_handle *handle;
        assert_ok(wt_create(&handle, &(wt_options){.untuned = true}));
        wt_forget_choices();
        standin->inject(NULL, nth, 0);
        const wt_status status = invoke(handle, out, COUNT);
        standin->inject(NULL, 0, 0);
        if (status != WT_OK)
            assert_ok(invoke(handle, out, COUNT));
        assert_right(out, COUNT);
        wt_destroy(handle);
        injected = before.injected;
        if (strcmp(standin->counts().failed, "cuMemFreeAsync") != 0)
            assert_int_equal(standin->counts().bytes, before.bytes);
    }
}

static void a_policy_can_be_pinned_as_it_was_reported(void **state) {
    (void)state;
    char policy[2048];
    assert_ok(invoke(wt, fresh_output(), COUNT));
    snprintf(policy, sizeof policy, "%s", wt_policy(wt));
    assert_ok(wt_pin_policy(wt, policy));
    assert_ok(invoke(wt, fresh_output(), COUNT));
    assert_string_equal(wt_policy(wt), "two fault=none (from the caller)");
    memset(policy, 'x', 300);
    assert_refused(wt_pin_policy(wt, policy), "255 characters at most");
    assert_ok(wt_pin_policy(wt, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(steps_run_in_order_at_any_size),
                                       cmocka_unit_test(buffers_come_from_the_allocator_at_their_true_size),
                                       cmocka_unit_test(a_warm_call_loads_nothing_and_keeps_no_memory),
                                       cmocka_unit_test(a_graph_outlives_its_handle_and_its_evicted_plan),
                                       cmocka_unit_test(threads_share_a_family_and_a_handle),
                                       cmocka_unit_test(a_step_that_cannot_run_is_named_before_any_runs),
                                       cmocka_unit_test(a_failing_driver_leaks_nothing),
                                       cmocka_unit_test(a_policy_can_be_pinned_as_it_was_reported)};
    return cmocka_run_group_tests(tests, set_up, close_device);
}

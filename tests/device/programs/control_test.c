/* What a program can decide and ask: when to compile and allocate, where scratch comes from, and which policy it got.
 */
#include "tests/programs/calls.h"
#include "tests/standin/control.h"
#include "tests/support/programs.h"

static sample_set set;

static int set_up(void **state) {
    open_device_for_families(state);
    watch_driver();
    return 0;
}

static wt_status compile_call(size_t which, void *arrays) {
    wt_handle *handle;
    WT_TRY(wt_create(&handle, &(wt_options){.untuned = true}));
    const wt_status status = make_call((int)which, handle, arrays, true);
    wt_destroy(handle);
    return status;
}

static void a_prepared_call_launches_nothing_and_then_neither_loads_nor_allocates(void **state) {
    (void)state;
    static call_arrays untouched, found;
    fill_arrays(&untouched);
    call_arrays *arrays = to_device(&untouched, sizeof untouched);

    run_threads(CALL_COUNT, compile_call, arrays);
    for (int which = 0; which < CALL_COUNT; which++)
        assert_ok(make_call(which, wt, arrays, true));
    from_device(&found, arrays, sizeof found);
    assert_memory_equal(&found, &untouched, sizeof untouched);
    assert_int_equal(driver_calls.launches + driver_calls.graph_launches, 0);
    assert_int_equal(driver_calls.loads, CALL_COUNT);
    assert_true(wt_scratch_bytes(wt) > 0);

    const long allocations = driver_calls.allocations, graphs = driver_calls.graphs_made;
    for (int which = 0; which < CALL_COUNT; which++) {
        assert_ok(WT_CUDA(MemcpyHtoD, wt_address(arrays), &untouched, sizeof untouched));
        assert_ok(make_call(which, wt, arrays, false));
        from_device(&found, arrays, sizeof found);
        assert_true(is_answered(which, &found));
        if (which < ONE_LAUNCH_CALLS)
            assert_int_equal(driver_calls.launches + driver_calls.graph_launches, which + 1);
    }
    assert_int_equal(driver_calls.loads, CALL_COUNT);
    assert_int_equal(driver_calls.allocations, allocations);
    assert_int_equal(driver_calls.graphs_made, graphs);
}

static void a_handle_says_which_policy_its_last_call_got_and_why(void **state) {
    (void)state;
    wt_handle *handle;
    assert_ok(wt_create(&handle, &(wt_options){.untuned = true}));
    assert_string_equal(wt_policy(handle), "");
    upload_families(&set, 1);
    for (size_t k = 0; k < set.count; k++) {
        wt_problem problem;
        char policy[WT_RECORD_SIZE], wanted[2 * WT_RECORD_SIZE];
        assert_ok(job_problem(set.jobs[k], &problem));
        assert_ok(wt_default_policy(&problem, &test_device, policy));
        snprintf(wanted, sizeof wanted, "%s (from the default rule, since tuning is turned off)", policy);
        assert_ok(job_call(set.jobs[k], handle, 0));
        assert_string_equal(wt_policy(handle), wanted);
    }
    wt_destroy(handle);
    destroy_samples(&set);
}

/* The driver's stream-ordered pool, handed out full of junk. */
typedef struct pool {
    long live_bytes, requests;
    size_t misalignment;
    bool empty;
} pool;

static void *take_from_pool(void *user, size_t bytes, void *stream) {
    pool *self = user;
    CUdeviceptr address = 0;
    self->requests++;
    if (self->empty)
        return NULL;
    assert_ok(DRIVER(MemAllocAsync, 11020, &address, bytes + self->misalignment, stream));
    assert_ok(WT_CUDA(MemsetD8Async, address, 0xff, bytes, stream));
    self->live_bytes += (long)bytes;
    return wt_pointer(address + self->misalignment);
}

static void give_to_pool(void *user, void *memory, size_t bytes, void *stream) {
    pool *self = user;
    assert_ok(DRIVER(MemFreeAsync, 11020, wt_address(memory) - self->misalignment, stream));
    self->live_bytes -= (long)bytes;
}

static wt_handle *create_on(pool *from, CUstream stream) {
    wt_handle *handle = NULL;
    const wt_options options = {.stream = stream, .untuned = true, .allocator = {take_from_pool, give_to_pool, from}};
    assert_ok(wt_create(&handle, &options));
    return handle;
}

static void all_scratch_comes_from_the_callers_allocator_and_goes_back(void **state) {
    (void)state;
    pool own = {0};
    CUstream streams[] = {create_stream(), NULL, CU_STREAM_PER_THREAD};
    wt_handle *handle = create_on(&own, NULL);
    upload_families(&set, 2);
    const long allocations = driver_calls.allocations;
    for (size_t k = 0; k < LENGTH(streams); k++) {
        assert_ok(wt_set_stream(handle, streams[k]));
        check_samples(&set, handle, "with the caller's allocator");
    }
    assert_true(own.live_bytes > 0);
    assert_int_equal(own.live_bytes, wt_scratch_bytes(handle));
    assert_ok(call_samples(&set, handle));
    wt_destroy(handle);
    verify_samples(&set, "pending while its scratch went back");
    assert_int_equal(own.live_bytes, 0);
    assert_int_equal(driver_calls.allocations, allocations);
    destroy_samples(&set);
    assert_ok(WT_CUDA(StreamDestroy, streams[0]));
}

static void an_allocators_failures_are_named_and_the_handle_goes_on(void **state) {
    (void)state;
    pool own = {.empty = true};
    wt_handle *handle = create_on(&own, NULL);
    upload_families(&set, 3);
    assert_fails(call_samples(&set, handle), WT_OUT_OF_MEMORY, "the handle's allocator has no");
    own = (pool){.misalignment = 16};
    assert_refused(call_samples(&set, handle), "not aligned to 256");
    assert_int_equal(own.live_bytes, 0);
    own.misalignment = 0;
    check_samples(&set, handle, "after the allocator failed");
    wt_destroy(handle);
    destroy_samples(&set);
    assert_refused(wt_create(&handle, &(wt_options){.allocator.allocate = take_from_pool}), "allocate and release");
}

static void a_graph_takes_nothing_from_an_allocator_that_it_may_outlive(void **state) {
    (void)state;
    pool own = {0};
    CUstream stream = create_stream();
    wt_handle *handle = create_on(&own, stream);
    upload_families(&set, 4);
    for (size_t k = 0; k < set.count; k++)
        assert_ok(WT_CUDA(GraphExecDestroy, capture_variant(&set.variants[k], set.jobs[k], handle, stream)));
    assert_int_equal(own.requests, 0);
    wt_destroy(handle);
    destroy_samples(&set);
    assert_ok(WT_CUDA(StreamDestroy, stream));
}

static long dependent_launches_of(int calls, const wt_options *options, bool captured) {
    const wt_reduce_args sum = {WT_U32, to_device(NULL, 40), 10, to_device(NULL, 4), .op = WT_SUM};
    const long before = driver_calls.dependent_launches;
    wt_handle *handle;
    setenv("WARPTUNE_GRAPHS", "0", 1); /* so that every call is a launch; a replayed one is never dependent */
    assert_ok(wt_create(&handle, options));
    unsetenv("WARPTUNE_GRAPHS");
    if (captured)
        assert_ok(WT_CUDA(StreamBeginCapture, options->stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    for (int call = 0; call < calls; call++)
        assert_ok(wt_reduce(handle, &sum));
    if (captured)
        assert_ok(WT_CUDA(GraphExecDestroy, end_capture(options->stream)));
    assert_ok(WT_CUDA(StreamSynchronize, options->stream));
    wt_destroy(handle);
    return driver_calls.dependent_launches - before;
}

static void only_the_legacy_stream_and_promised_ones_get_dependent_launches(void **state) {
    (void)state;
    if (test_device.arch < 90)
        skip();
    CUstream own = create_stream();
    const wt_options promised = {.stream = own, .streams_outlive_work = true};
    assert_int_equal(dependent_launches_of(2, &(wt_options){0}, false), 2);
    assert_int_equal(dependent_launches_of(2, &(wt_options){.stream = CU_STREAM_LEGACY}, false), 2);
    assert_int_equal(dependent_launches_of(2, &(wt_options){.stream = CU_STREAM_PER_THREAD}, false), 0);
    assert_int_equal(dependent_launches_of(1100, &(wt_options){.stream = own}, false), 0);
    assert_int_equal(dependent_launches_of(2, &(wt_options){.stream = own}, true), 0);
    assert_int_equal(dependent_launches_of(2, &promised, false), 2);
    assert_int_equal(dependent_launches_of(2, &promised, true), 0);
    assert_ok(WT_CUDA(StreamDestroy, own));
}

/* Each stream is destroyed with its call pending, and a later one may get its address. The host waits after each
 * batch, so no more than a batch's scratch is ever in use. */
static void a_handle_that_meets_many_short_lived_streams_keeps_bounded_scratch_and_frees_none(void **state) {
    (void)state;
    enum { STREAMS = 150, KEPT = 64, BATCH = 10 };
    const uint64_t count = is_thorough() ? 1 << 24 : 1 << 17;
    uint8_t *in = to_device(NULL, count);
    uint64_t *sums = to_device(NULL, STREAMS * sizeof *sums), found[STREAMS];
    wt_handle *handle;
    assert_ok(wt_create(&handle, &(wt_options){.untuned = true}));
    const long frees = driver_calls.frees, live = live_allocations();
    size_t each = 0;
    for (int k = 0; k < STREAMS; k++) {
        CUstream stream = create_stream();
        assert_ok(wt_set_stream(handle, stream));
        assert_ok(wt_reduce(handle, &(wt_reduce_args){WT_U8, in, count, sums + k, WT_SUM, .out_type = WT_U64}));
        assert_ok(WT_CUDA(StreamDestroy, stream));
        each = each ?: wt_scratch_bytes(handle);
        if (k % BATCH == 0)
            assert_ok(WT_CUDA(CtxSynchronize));
    }
    assert_true(each > 0);
    /* On the stand-in all of a batch is pending, so none of it may share. */
    assert_in_range(wt_scratch_bytes(handle), (KEPT + (standin_find() ? BATCH : 1)) * each, (KEPT + BATCH) * each);
    assert_int_equal(driver_calls.frees, frees);
    wt_destroy(handle);
    assert_int_equal(live_allocations(), live);
    assert_true(!standin_find() || standin_find()->counts().events == 0);
    from_device(found, sums, sizeof found);
    for (int k = 0; k < STREAMS; k++)
        assert_int_equal(found[k], 0xa5 * count);
}

static void the_callers_allocator_gets_back_the_scratch_of_all_but_the_last_64_streams(void **state) {
    (void)state;
    enum { STREAMS = 70, KEPT = 64, COUNT = 1 << 18 };
    const wt_reduce_args sum = {WT_U8,  to_device(NULL, COUNT), COUNT,          to_device(NULL, 8),
                                WT_SUM, .out_type = WT_U64,     .prepare = true};
    pool own = {0};
    wt_handle *handle = create_on(&own, NULL);
    CUstream streams[STREAMS];
    long each = 0;
    for (int k = 0; k < STREAMS; k++) {
        streams[k] = create_stream();
        assert_ok(wt_set_stream(handle, streams[k]));
        assert_ok(wt_reduce(handle, &sum));
        each = each ?: own.live_bytes;
    }
    assert_true(each > 0);
    assert_int_equal(own.live_bytes, KEPT * each);
    wt_destroy(handle);
    assert_int_equal(own.live_bytes, 0);
    for (int k = 0; k < STREAMS; k++)
        assert_ok(WT_CUDA(StreamDestroy, streams[k]));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_prepared_call_launches_nothing_and_then_neither_loads_nor_allocates),
        cmocka_unit_test(a_handle_says_which_policy_its_last_call_got_and_why),
        cmocka_unit_test(only_the_legacy_stream_and_promised_ones_get_dependent_launches),
        cmocka_unit_test(all_scratch_comes_from_the_callers_allocator_and_goes_back),
        cmocka_unit_test(an_allocators_failures_are_named_and_the_handle_goes_on),
        cmocka_unit_test(a_graph_takes_nothing_from_an_allocator_that_it_may_outlive),
        cmocka_unit_test(a_handle_that_meets_many_short_lived_streams_keeps_bounded_scratch_and_frees_none),
        cmocka_unit_test(the_callers_allocator_gets_back_the_scratch_of_all_but_the_last_64_streams),
    };
    return cmocka_run_group_tests(tests, set_up, close_device);
}

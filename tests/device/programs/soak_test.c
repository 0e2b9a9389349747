/* A long run of every variant in a random order on eight streams: a million calls on a GPU. After each call a reduce
 * adds the bytes of its outputs to a running total, so one wrong result anywhere shows at the end. */
#include "tests/support/programs.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

enum { STREAMS = 8, HOST_SLACK_BYTES = 4 << 20 };

static sample_set set;
static CUstream streams[STREAMS];
static uint64_t *totals, turns[LENGTH(set.jobs)];

/* Enough that blocks work together, and few enough that any policy is quick. */
static uint64_t a_few_tiles(const variant_sample *variant) {
    const wt_problem problem = problem_of(variant->family->name, variant->spec);
    wt_kernel kernel;
    assert_ok(wt_generate(&problem, &test_device, variant->policy, &kernel));
    free(kernel.source);
    return MIN(5 * (uint64_t)kernel.geometry.tile_items + 3, usual_count() / 5);
}

/* Gives how many calls it made. A job keeps to one stream, and a stream has several families' jobs. */
static long take_turn(size_t k) {
    const job *work = set.jobs[k];
    void *device[JOB_MAX_ARRAYS];
    job_device_arrays(work, 0, device);
    assert_ok(wt_set_stream(wt, streams[k % STREAMS]));
    assert_ok(call_variant(&set.variants[k], work, wt));
    long calls = 1;
    for (int slot = 0; slot < JOB_MAX_ARRAYS; slot++) {
        const job_array *array = &work->arrays[slot];
        if (!(array->role & JOB_OUTPUT))
            continue;
        assert_ok(wt_reduce(wt, &(wt_reduce_args){WT_U8, device[slot], array->length * array->item_size, totals + k,
                                                  WT_SUM, .out_type = WT_U64, .init = wt_device_value(totals + k)}));
        calls++;
    }
    turns[k]++;
    return calls;
}

static void take_turns(long calls, uint64_t seed) {
    for (uint64_t step = 0; calls > 0; step++)
        calls -= take_turn(job_random(seed, step) % set.count);
    assert_ok(WT_CUDA(CtxSynchronize));
}

static void results_stay_right_and_memory_stays_flat(void **state) {
    (void)state;
    const long calls = is_thorough() ? 1000000 : 300;
    uint64_t first[LENGTH(turns)] = {0}, last[LENGTH(turns)];
    watch_driver();
    totals = to_device(first, sizeof first);
    add_variants(&set, &test_device);
    compile_samples(&set, &test_device);
    for (size_t k = 0; k < set.count; k++)
        set.jobs[k] = upload_variant(&set.variants[k], a_few_tiles(&set.variants[k]), k);
    for (int s = 0; s < STREAMS; s++)
        streams[s] = create_stream();

    for (size_t k = 0; k < set.count; k++)
        take_turn(k);
    from_device(first, totals, sizeof first);
    verify_samples(&set, "before the soak");
    take_turns(calls / 20, 1); /* lets the driver's queues grow */

    const long allocations = driver_calls.allocations, host_bytes = live_host_bytes();
    take_turns(calls, 2);
    assert_int_equal(driver_calls.allocations, allocations);
    print_message("the host's heap grew by %ld bytes\n", live_host_bytes() - host_bytes);
    assert_true(live_host_bytes() - host_bytes < HOST_SLACK_BYTES);

    for (size_t k = 0; k < set.count; k++)
        take_turn(k);
    from_device(last, totals, sizeof last);
    verify_samples(&set, "after the soak");
    for (size_t k = 0; k < set.count; k++)
        if (last[k] != first[k] * turns[k])
            fail_msg("%s %s, %s: some of %" PRIu64 " calls gave other results", set.variants[k].family->name,
                     set.variants[k].spec, set.variants[k].policy, turns[k]);
    destroy_samples(&set);
    for (int s = 0; s < STREAMS; s++)
        assert_ok(WT_CUDA(StreamDestroy, streams[s]));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(results_stay_right_and_memory_stays_flat)};
    return cmocka_run_group_tests(tests, open_device, close_device);
}

/* The timers call what they are given, in turns, and the floor's kernel moves the bytes that it is asked to. */
#include "tune/measure/floor.h"
#include "tune/measure/probe.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <cmocka.h>

enum { SUBJECTS = 3, COPIES = 3, LOG_SIZE = 8192 };

static timer *stopwatch;

/* The calls that were made, in order. */
static struct {
    int subject;
    size_t copy;
} calls[LOG_SIZE];
static size_t call_count, failing_call;

static wt_status log_call(void *subject, CUstream stream, size_t copy) {
    assert_ptr_equal(stream, timer_stream(stopwatch));
    assert_true(call_count < LOG_SIZE);
    calls[call_count].subject = *(int *)subject;
    calls[call_count++].copy = copy;
    return call_count == failing_call ? wt_fail(WT_OUT_OF_MEMORY, "a planted failure") : WT_OK;
}

static wt_status measure_logged(timer_mode mode, size_t samples, size_t fail_at) {
    static int numbers[SUBJECTS] = {0, 1, 2};
    timed subjects[SUBJECTS];
    for (int k = 0; k < SUBJECTS; k++)
        subjects[k] = (timed){log_call, &numbers[k], COPIES, NULL};
    call_count = 0;
    failing_call = fail_at;
    double microseconds[SUBJECTS * samples];
    for (size_t k = 0; k < SUBJECTS * samples; k++)
        microseconds[k] = -1;
    WT_TRY(timer_measure(stopwatch, mode, subjects, SUBJECTS, samples, microseconds));
    for (size_t k = 0; k < SUBJECTS * samples; k++)
        assert_true(microseconds[k] >= 0);
    return WT_OK;
}

static void cold_samples_take_turns_in_a_changing_order(void **state) {
    (void)state;
    assert_int_equal(measure_logged(TIMER_COLD, 25, 0), WT_OK);
    assert_int_equal(call_count, SUBJECTS * 25);
    const int everyone = (1 << SUBJECTS) - 1;
    int have_led = 0;
    for (size_t first = 0; first < call_count; first += SUBJECTS) {
        int in_round = 0;
        for (size_t k = first; k < first + SUBJECTS; k++) {
            in_round |= 1 << calls[k].subject;
            assert_int_equal(calls[k].copy, 0);
        }
        assert_int_equal(in_round, everyone);
        have_led |= 1 << calls[first].subject;
    }
    assert_int_equal(have_led, everyone);
}

static void stream_samples_rotate_through_the_copies(void **state) {
    (void)state;
    assert_int_equal(measure_logged(TIMER_STREAM, 2, 0), WT_OK);
    size_t turns = 1, uses[COPIES] = {1};
    for (size_t k = 1; k < call_count; k++) {
        turns += calls[k].subject != calls[k - 1].subject;
        assert_true(calls[k].copy == 0 || calls[k].copy == calls[k - 1].copy + 1);
        assert_in_range(calls[k].copy, 0, COPIES - 1);
        uses[calls[k].copy]++;
    }
    assert_int_equal(turns, SUBJECTS * 2);
    assert_true(uses[COPIES - 1] >= turns);
}

static void a_failed_call_ends_the_measurement_and_the_timer_goes_on(void **state) {
    (void)state;
    for (timer_mode mode = 0; mode < TIMER_MODE_COUNT; mode++) {
        assert_int_equal(measure_logged(mode, 4, 2), WT_OUT_OF_MEMORY);
        assert_string_equal(wt_message(), "a planted failure");
        assert_int_equal(call_count, 2);
        assert_int_equal(measure_logged(mode, 1, 0), WT_OK);
    }
}

static wt_status wait_for_stream(void *context, CUstream stream, size_t copy) {
    (void)context, (void)copy;
    return WT_CUDA(StreamSynchronize, stream);
}

static void a_call_that_waits_for_its_stream_gets_past_the_gate(void **state) {
    (void)state;
    double microseconds = 0;
    const timed waiting = {wait_for_stream, NULL, 1, NULL};
    assert_int_equal(timer_measure(stopwatch, TIMER_COLD, &waiting, 1, 1, &microseconds), WT_OK);
}

static void copies_outgrow_l2(void **state) {
    (void)state;
    wt_device device;
    assert_int_equal(wt_current_device(&device), WT_OK);
    const uint64_t l2 = (uint64_t)device.l2_bytes;
    for (uint64_t footprint = l2 / 32; footprint < 64 * l2; footprint = footprint * 3 + 1)
        assert_true(timer_copies(stopwatch, footprint) * footprint > 2 * l2);
    assert_int_equal(timer_copies(stopwatch, 64 * l2), 1);
    assert_true(timer_copies(stopwatch, 0) >= 1);
}

/* Runs the traffic kernel on zeros but for the byte at `marked`, and gives how much of its output it wrote. A byte
 * that is not zero shows in the output's first word, which is how a read can be seen. */
static uint64_t run_traffic(const probe *kernel, uint64_t read, uint64_t written, uint64_t marked, bool *saw_mark) {
    enum { ROOM = 1 << 15, THREADS = 64, POISON = 0xa5 };
    static unsigned char out[ROOM];
    CUdeviceptr memory = 0;
    CUstream stream = timer_stream(stopwatch);
    assert_int_equal(WT_CUDA(MemAlloc, &memory, 2UL * ROOM), WT_OK);
    wt_cuda.MemsetD8Async(memory, 0, ROOM, stream);
    wt_cuda.MemsetD8Async(memory + marked, 1, 1, stream);
    wt_cuda.MemsetD8Async(memory + ROOM, POISON, ROOM, stream);
    traffic_args args = probe_tiles(kernel, THREADS, read, written);
    args.in = wt_pointer(memory);
    args.out = wt_pointer(memory + ROOM);
    assert_int_equal(probe_launch(kernel, (probe_grid){MIN(args.tiles, 3), THREADS, false}, stream, &args), WT_OK);
    assert_int_equal(WT_CUDA(StreamSynchronize, stream), WT_OK);
    assert_int_equal(WT_CUDA(MemcpyDtoH, out, memory + ROOM, ROOM), WT_OK);
    wt_cuda.MemFree(memory);
    *saw_mark = out[0] == 1;
    uint64_t touched = 0;
    for (size_t k = 0; k < ROOM; k++)
        touched += out[k] != POISON;
    return touched;
}

static void the_traffic_kernel_moves_the_bytes_it_is_asked_to(void **state) {
    (void)state;
    probe kernel = {0};
    assert_int_equal(probe_load(&kernel, NULL, "traffic", 2, false), WT_OK);
    const uint64_t sizes[] = {0, 16, 2048, 2064, 30000};
    for (size_t pair = 0; pair < 25; pair++) {
        const uint64_t read = sizes[pair / 5], written = sizes[pair % 5];
        bool saw_mark = false;
        assert_int_equal(run_traffic(&kernel, read, written, read, &saw_mark), written);
        assert_false(saw_mark);
        if (read) {
            run_traffic(&kernel, read, 0, read - PROBE_VECTOR_BYTES, &saw_mark);
            assert_true(saw_mark);
        }
    }
    probe_unload(&kernel);
}

static void the_floor_can_be_timed_as_its_bytes_grow(void **state) {
    (void)state;
    floor_probe *floor = NULL;
    assert_int_equal(floor_create(stopwatch, NULL, &floor), WT_OK);
    for (timer_mode mode = 0; mode < TIMER_MODE_COUNT; mode++) {
        timed fastest;
        double microseconds = 0;
        for (int fit = 0; fit < 2; fit++) /* the second is remembered */
            assert_int_equal(floor_fit(floor, mode, mode * 70001UL, mode * 999UL, &fastest), WT_OK);
        assert_int_equal(timer_measure(stopwatch, mode, &fastest, 1, 1, &microseconds), WT_OK);
        assert_true(microseconds > 0);
    }
    timed bare;
    double microseconds = 0;
    assert_int_equal(floor_bare_launch(floor, &bare), WT_OK);
    assert_int_equal(timer_measure(stopwatch, TIMER_COLD, &bare, 1, 1, &microseconds), WT_OK);
    floor_destroy(floor);
}

static int open_timer(void **state) {
    (void)state;
    if (wt_use_device(0) == WT_OK && timer_open(NULL, &stopwatch) == WT_OK)
        return 0;
    print_error("%s\n", wt_message());
    return -1;
}

static int close_timer(void **state) {
    (void)state;
    timer_close(stopwatch);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cold_samples_take_turns_in_a_changing_order),
        cmocka_unit_test(stream_samples_rotate_through_the_copies),
        cmocka_unit_test(a_failed_call_ends_the_measurement_and_the_timer_goes_on),
        cmocka_unit_test(a_call_that_waits_for_its_stream_gets_past_the_gate),
        cmocka_unit_test(copies_outgrow_l2),
        cmocka_unit_test(the_traffic_kernel_moves_the_bytes_it_is_asked_to),
        cmocka_unit_test(the_floor_can_be_timed_as_its_bytes_grow),
    };
    return cmocka_run_group_tests(tests, open_timer, close_timer);
}

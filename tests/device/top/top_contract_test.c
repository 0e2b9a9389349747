/* What wt_top_k and wt_kth promise, in examples small enough to work out by hand, and what they refuse. */
#include "tests/support/programs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NONE UINT32_MAX
#define RANKS(...) .ranks = (const int64_t[]){__VA_ARGS__}, .rank_count = LENGTH(((const int64_t[]){__VA_ARGS__}))
#define TOP(...) wt_top_k(wt, &(wt_top_k_args){.type = WT_F32, __VA_ARGS__})
#define KTH(...) wt_kth(wt, &(wt_kth_args){.type = WT_F32, __VA_ARGS__})
#define BOTH .out = out, .out_indices = indices, .out_type = WT_U32

enum { LARGE_K = 3000, ROOM = 2 * LARGE_K };
enum { ONE = 0x3f800000, INF = 0x7f800000, A_NAN = 0x7fc00001 };
#define MINUS(bits) (0x80000000U | (bits))

static float *seven, *out;
static uint32_t *indices;

static int set_up(void **state) {
    open_device(state);
    seven = ON_DEVICE(float, 5, 9, 5, 5, 1, 7, 3);
    out = to_device(NULL, ROOM * sizeof *out);
    indices = to_device(NULL, ROOM * sizeof *indices);
    return 0;
}

static void the_best_come_first_and_ties_go_to_the_lowest_index(void **state) {
    (void)state;
    assert_ok(TOP(.in = seven, .count = 4, .k = 2, BOTH));
    assert_device_holds(out, float, 9, 5);
    assert_device_holds(indices, uint32_t, 1, 0);
    assert_ok(TOP(.in = seven, .count = 7, .k = 4, BOTH, .smallest = true));
    assert_device_holds(out, float, 1, 3, 5, 5);
    assert_device_holds(indices, uint32_t, 4, 6, 0, 2);
}

static void zeros_tie_and_nans_are_greatest_and_all_keep_their_bits(void **state) {
    (void)state;
    const void *in = ON_DEVICE(uint32_t, MINUS(A_NAN), MINUS(0), MINUS(INF), 0, ONE, A_NAN + 1, INF);
    assert_ok(TOP(.in = in, .count = 7, .k = 6, BOTH));
    assert_device_holds(out, uint32_t, MINUS(A_NAN), A_NAN + 1, INF, ONE, MINUS(0), 0);
    assert_ok(TOP(.in = in, .count = 7, .k = 7, BOTH, .smallest = true));
    assert_device_holds(indices, uint32_t, 2, 1, 3, 4, 6, 0, 5);
    assert_ok(KTH(.in = in, .count = 7, .out = out, RANKS(1, 2, 5, -1)));
    assert_device_holds(out, uint32_t, MINUS(0), 0, MINUS(A_NAN), A_NAN + 1);
}

static void a_short_segment_is_padded_and_indices_count_from_its_start(void **state) {
    (void)state;
    assert_ok(TOP(.in = seven, .count = 7, .k = 2, BOTH, .segments = {ON_DEVICE(int32_t, 2, 6, 6, 70), WT_I32, 3}));
    assert_device_holds(out, float, 7, 5, -INFINITY, -INFINITY, 3, -INFINITY);
    assert_device_holds(indices, uint32_t, 3, 0, NONE, NONE, 0, NONE);
    assert_ok(TOP(.count = 0, .k = 2, BOTH, .smallest = true));
    assert_device_holds(out, float, INFINITY, INFINITY);
}

static void rows_past_a_count_on_the_device_are_empty(void **state) {
    (void)state;
    assert_ok(TOP(.in = seven, .count = 7, .k = 2, BOTH, .segments.length = 3, .device_count = ON_DEVICE(uint64_t, 4)));
    assert_device_holds(indices, uint32_t, 1, 0, 0, NONE, NONE, NONE);
}

/* A sort finishes such a call, and would put the +inf before the NaN. */
static void the_padding_of_a_large_k_comes_after_nans(void **state) {
    (void)state;
    const void *in = ON_DEVICE(uint32_t, A_NAN, ONE, 0, INF);
    const wt_segments two = {ON_DEVICE(int32_t, 0, 3, 4), WT_I32, .count = 2};
    assert_ok(TOP(.in = in, .count = 4, .k = LARGE_K, BOTH, .smallest = true, .segments = two));
    assert_device_holds(out, uint32_t, 0, ONE, A_NAN, INF, INF);
    assert_device_holds(indices, uint32_t, 2, 1, 0, NONE, NONE);
    assert_device_holds(indices + LARGE_K - 1, uint32_t, NONE, 0, NONE);
}

static void ranks_count_from_either_end_and_give_identities_beyond(void **state) {
    (void)state;
    assert_ok(KTH(.in = seven, .count = 7, .out = out, RANKS(-2, 0, 7, -8)));
    assert_device_holds(out, float, 7, 1, INFINITY, -INFINITY);
    assert_ok(KTH(.in = seven, .count = 7, .out = out, RANKS(INT64_MAX, INT64_MIN, 3, 3)));
    assert_device_holds(out, float, INFINITY, -INFINITY, 5, 5);
}

static void fractions_follow_each_segments_length(void **state) {
    (void)state;
    const wt_segments cut = {ON_DEVICE(int32_t, 0, 2, 7, 7), WT_I32, .count = 3};
    assert_ok(KTH(.in = seven, .count = 7, .out = out, RANKS(0, 1, 1), .fractions = (const double[]){0.5, 0.3, 1},
                  .segments = cut));
    assert_device_holds(out, float, 5, 9, 9, 5, 5, 7, INFINITY, INFINITY, INFINITY);
}

static void a_call_for_no_results_needs_no_outputs(void **state) {
    (void)state;
    assert_ok(TOP(.in = seven, .count = 7, .k = 0));
    assert_ok(KTH(.in = seven, .count = 7));
    assert_ok(TOP(.count = 0, .k = LARGE_K, .segments.length = LARGE_K));
}

static void bad_arguments_are_refused_by_name(void **state) {
    (void)state;
    assert_refused(wt_top_k(wt, &(wt_top_k_args){WT_STRUCT, seven, 7, out, .k = 1}), "type cannot be WT_STRUCT");
    assert_refused(TOP(.in = seven, .count = 7, .k = 2), "give out, out_indices or both");
    assert_refused(TOP(.in = seven, .count = 7, .k = 2, .out_indices = indices), "out_indices needs out_type");
    assert_refused(TOP(.in = seven, .count = 7, .k = 2, .out_indices = indices, .out_type = WT_I16),
                   "WT_U32 or WT_U64");
    assert_refused(TOP(.in = seven, .count = 1ULL << 33, .k = 2, BOTH), "could overflow");
    assert_refused(TOP(.in = seven, .count = 7, .k = 2, .out = seven + 6), "out overlaps in");
    assert_refused(TOP(.in = seven, .count = 7, .k = LARGE_K, .out_indices = seven, .out_type = WT_U32), "overlaps in");
    assert_refused(TOP(.in = seven, .count = 7, .k = UINT64_MAX / 2, BOTH, .segments.length = 2), "limit of 2^44");
    assert_refused(TOP(.in = seven, .count = 7, .k = 2, BOTH, .segments.keys = seven), "no segments.keys");
    assert_refused(KTH(.in = seven, .count = 7, RANKS(1)), "out is NULL");
    assert_refused(KTH(.in = seven, .count = 7, .out = out, .rank_count = 1), "give ranks, fractions or both");
    assert_refused(KTH(.in = seven, .count = 7, .out = out, .rank_count = 17), "rank_count is 17");
    assert_refused(KTH(.in = seven, .count = 7, .out = out, RANKS(0), .fractions = &(double){NAN}), "fractions[0]");
}

/* The stand-in also stops at any access outside the arrays, and at a hang. Overlapping giants claim too many blocks. */
static void offsets_out_of_order_write_nothing_stray_and_spoil_no_later_call(void **state) {
    (void)state;
    enum { ITEMS = 100000, SEGMENTS = 24, K = 3 };
    int32_t offsets[SEGMENTS + 1];
    for (uint64_t k = 0; k <= SEGMENTS; k++)
        offsets[k] = k % 8 == 7 ? (int32_t)job_random(1, k) : (int32_t)(job_random(2, k) % ITEMS);
    float *items = calloc(ITEMS, sizeof *items);
    for (uint64_t k = 0; k < ITEMS; k++)
        items[k] = (float)(job_random(3, k) % 50);
    const void *in = to_device(items, ITEMS * sizeof *items);
    free(items);
    const wt_segments cut = {to_device(offsets, sizeof offsets), WT_I32, .count = SEGMENTS};
    float *few = to_device(NULL, (SEGMENTS * K + 1) * sizeof *few);

    assert_ok(
        TOP(.in = in, .count = ITEMS, .k = K, .out = few, .out_indices = indices, .out_type = WT_U32, .segments = cut));
    check_count("top", "type=f32 k=3 descending=1 indices=u32 by=offsets length=60000", NULL, ITEMS, 1);
    assert_ok(KTH(.in = in, .count = ITEMS, .out = few, RANKS(0, 5, -9), .segments = cut));
    check_count("top", "type=f32 rank_count=3 by=offsets length=60000", NULL, ITEMS, 1);
    assert_device_holds(few + (size_t)SEGMENTS * K, uint32_t, 0xa5a5a5a5);
}

static void a_graph_of_a_large_top_k_with_no_out_sees_new_items(void **state) {
    (void)state;
    CUstream stream = create_stream();
    float *in = ON_DEVICE(float, 2, 8, 4);
    assert_ok(wt_set_stream(wt, stream));
    assert_ok(WT_CUDA(StreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    assert_ok(TOP(.in = in, .count = 3, .k = LARGE_K, .out_indices = indices, .out_type = WT_U32));
    CUgraphExec executable = end_capture(stream);
    assert_non_null(strstr(wt_policy(wt), "passes"));
    assert_in_range(wt_buffer_bytes(wt), LARGE_K * sizeof *in, SIZE_MAX);

    assert_ok(WT_CUDA(GraphLaunch, executable, stream));
    assert_device_holds(indices, uint32_t, 1, 2, 0, NONE);
    assert_ok(WT_CUDA(MemsetD8Async, wt_address(in + 1), 0, sizeof *in, stream));
    assert_ok(WT_CUDA(GraphLaunch, executable, stream));
    assert_device_holds(indices, uint32_t, 2, 0, 1, NONE);
    assert_ok(WT_CUDA(GraphExecDestroy, executable));
    assert_ok(wt_set_stream(wt, NULL));
    assert_ok(WT_CUDA(StreamDestroy, stream));
}

static void *allocate_few(void *allowed, size_t bytes, void *stream) {
    (void)stream;
    return bytes <= *(size_t *)allowed ? to_device(NULL, bytes) : NULL;
}

static void keep(void *allowed, void *memory, size_t bytes, void *stream) {
    (void)allowed, (void)memory, (void)bytes, (void)stream;
}

static void with_too_little_memory_a_large_top_k_names_all_it_needs_and_writes_nothing(void **state) {
    (void)state;
    enum { COUNT = 60000 };
    size_t allowed = SIZE_MAX;
    wt_handle *handle;
    assert_ok(wt_create(&handle, &(wt_options){.untuned = true, .allocator = {allocate_few, keep, &allowed}}));
    uint32_t *many = to_device(NULL, COUNT * sizeof *many);
    wt_top_k_args args = {WT_F32,
                          to_device(NULL, COUNT * sizeof(float)),
                          COUNT,
                          .k = COUNT - 1,
                          .out_indices = many,
                          .out_type = WT_U32,
                          .prepare = true};
    assert_ok(wt_top_k(handle, &args));
    assert_in_range(wt_buffer_bytes(handle), 2 * args.k * sizeof(float), SIZE_MAX);
    char needed[64];
    snprintf(needed, sizeof needed, "needs %zu bytes", wt_buffer_bytes(handle));

    args.prepare = false;
    allowed = wt_buffer_bytes(handle) - 1;
    assert_fails(wt_top_k(handle, &args), WT_OUT_OF_MEMORY, needed);
    assert_device_holds(many, uint32_t, 0xa5a5a5a5);
    allowed++;
    assert_ok(wt_top_k(handle, &args));
    assert_device_holds(many + COUNT - 3, uint32_t, COUNT - 3, COUNT - 2, 0xa5a5a5a5);
    wt_destroy(handle);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_best_come_first_and_ties_go_to_the_lowest_index),
        cmocka_unit_test(zeros_tie_and_nans_are_greatest_and_all_keep_their_bits),
        cmocka_unit_test(a_short_segment_is_padded_and_indices_count_from_its_start),
        cmocka_unit_test(rows_past_a_count_on_the_device_are_empty),
        cmocka_unit_test(the_padding_of_a_large_k_comes_after_nans),
        cmocka_unit_test(ranks_count_from_either_end_and_give_identities_beyond),
        cmocka_unit_test(fractions_follow_each_segments_length),
        cmocka_unit_test(a_call_for_no_results_needs_no_outputs),
        cmocka_unit_test(bad_arguments_are_refused_by_name),
        cmocka_unit_test(offsets_out_of_order_write_nothing_stray_and_spoil_no_later_call),
        cmocka_unit_test(a_graph_of_a_large_top_k_with_no_out_sees_new_items),
        cmocka_unit_test(with_too_little_memory_a_large_top_k_names_all_it_needs_and_writes_nothing),
    };
    return cmocka_run_group_tests(tests, set_up, close_device);
}

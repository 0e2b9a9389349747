/* What wt_reduce_arrays promises, in small cases whose answers are written out. */
#include "tests/support/programs.h"

#include <string.h>

#define REDUCE(list, ...)                                                                                              \
    wt_reduce_arrays(wt, &(wt_reduce_arrays_args){.arrays = list, .array_count = LENGTH(list), __VA_ARGS__})

static void empty_arrays_and_lists_give_positive_zero_and_negative_zeros_stay(void **state) {
    (void)state;
    const float *in = ON_DEVICE(float, 1, 2, 4, -0.0F);
    float *out = to_device(NULL, 5 * sizeof *out);
    const wt_items arrays[] = {{in, 3}, {NULL, 0}, {in + 3, 1}, {in + 1, 2}}, empty[] = {{NULL, 0}, {in, 0}};
    assert_ok(REDUCE(arrays, .type = WT_F32, .op = WT_SUM, .out = out, .out_total = out + 4));
    assert_device_holds(out, float, 7, 0, -0.0F, 6, 13);
    assert_ok(REDUCE(empty, .type = WT_F32, .op = WT_SUM, .out = out, .out_total = out + 2));
    assert_ok(wt_reduce_arrays(wt, &(wt_reduce_arrays_args){WT_F32, .out_total = out + 3, .op = WT_SUM}));
    assert_ok(wt_reduce_arrays(wt, &(wt_reduce_arrays_args){WT_F32, .out = out + 4, .op = WT_SUM}));
    assert_device_holds(out, float, 0, 0, 0, 0, 13);
}

static void init_comes_first_in_each_result_and_once_in_the_total(void **state) {
    (void)state;
    const int32_t *in = ON_DEVICE(int32_t, 1, 2, 4);
    int32_t *out = to_device(NULL, 4 * sizeof *out);
    const wt_items arrays[] = {{in, 3}, {in, 0}, {in + 2, 1}};
    assert_ok(REDUCE(arrays, .type = WT_I32, .op = WT_SUM, .out = out, .out_total = out + 3, .init = wt_int(100)));
    assert_device_holds(out, int32_t, 107, 100, 104, 111);
}

static void a_graph_keeps_the_list_and_repeats_every_bit(void **state) {
    (void)state;
    enum { ITEMS = 60000, ARRAYS = 30 };
    static float items[ITEMS];
    for (size_t k = 0; k < ITEMS; k++)
        items[k] = (float)job_uniform(1, k);
    const float *in = to_device(items, sizeof items);
    float *out = to_device(NULL, (ARRAYS + 1) * sizeof *out), first[ARRAYS + 1];
    wt_items arrays[ARRAYS];
    for (size_t k = 0; k < ARRAYS; k++)
        arrays[k] = (wt_items){in + k, (ITEMS - ARRAYS) >> k % 15};
    const wt_reduce_arrays_args args = {WT_F32, arrays, ARRAYS, out, out + ARRAYS, .op = WT_SUM};
    assert_ok(wt_reduce_arrays(wt, &args));
    from_device(first, out, sizeof first);

    CUstream stream = create_stream();
    assert_ok(wt_set_stream(wt, stream));
    assert_ok(WT_CUDA(StreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    assert_ok(wt_reduce_arrays(wt, &args));
    CUgraphExec graph = end_capture(stream);
    memset(arrays, 0, sizeof arrays);
    for (int replay = 0; replay < 5; replay++) {
        assert_ok(WT_CUDA(MemsetD8Async, wt_address(out), 0, sizeof first, stream));
        assert_ok(WT_CUDA(GraphLaunch, graph, stream));
        check_device(out, first, sizeof first, __FILE__, __LINE__);
    }
    assert_ok(wt_set_stream(wt, NULL));
    assert_ok(WT_CUDA(GraphExecDestroy, graph));
    assert_ok(WT_CUDA(StreamDestroy, stream));
}

static void a_bad_array_is_named_however_late_it_comes_and_nothing_is_written(void **state) {
    (void)state;
    static wt_items arrays[2500];
    int32_t *in = ON_DEVICE(int32_t, 1, 2), *out = to_device(NULL, LENGTH(arrays) * sizeof *out);
    for (size_t k = 0; k < LENGTH(arrays); k++)
        arrays[k] = (wt_items){in, 2};
    const struct {
        wt_items array;
        const char *words;
    } faults[] = {{{NULL, 1}, "arrays[2400].in is NULL"},
                  {{(char *)in + 1, 1}, "arrays[2400].in (0x"},
                  {{in, UINT64_MAX}, "arrays[2400].count is"},
                  {{out + 9, 1}, "out overlaps arrays[2400]"}};
    for (size_t k = 0; k < LENGTH(faults); k++) {
        arrays[2400] = faults[k].array;
        assert_refused(REDUCE(arrays, .type = WT_I32, .op = WT_SUM, .out = out), faults[k].words);
    }
    assert_device_holds(out, uint32_t, 0xa5a5a5a5);
}

static void what_a_list_lacks_is_refused(void **state) {
    (void)state;
    int32_t *in = ON_DEVICE(int32_t, 1, 2), *out = to_device(NULL, 256);
    const wt_items arrays[] = {{in, 2}};
    assert_refused(REDUCE(arrays, .type = WT_I32, .op = WT_SUM), "an output is required");
    assert_refused(REDUCE(arrays, .type = WT_I32, .op = WT_ARGMAX, .out = out), "op is argmax");
    assert_refused(REDUCE(arrays, .type = WT_I32, .op = WT_SUM, .out = out, .out_total = out),
                   "out_total overlaps out");
    assert_refused(REDUCE(arrays, .type = WT_I32, .op = WT_SUM, .out_total = out, .init = wt_device_value(out)),
                   "out_total overlaps init");
    assert_refused(REDUCE(arrays, .type = WT_I32, .op = WT_CUSTOM, .out = out, .out_type = WT_STRUCT,
                          .code = {.out_struct = "big", .out_size = 132, .op = "a", .identity = "{}", .map = "{}"}),
                   "limit of 128");
    assert_refused(wt_reduce_arrays(wt, &(wt_reduce_arrays_args){WT_I32, NULL, 1, out, .op = WT_SUM}),
                   "arrays is NULL");
}

static void a_long_lists_total_is_the_same_wherever_its_arrays_lie(void **state) {
    (void)state;
    enum { ARRAYS = 9000, ITEMS = 4, WIDE = 17 * ITEMS };
    static float items[ARRAYS * WIDE];
    static wt_items arrays[ARRAYS];
    float *out = to_device(NULL, 2 * sizeof *out), totals[2];
    for (size_t turn = 0; turn < 2; turn++) {
        const size_t stride = turn ? WIDE : ITEMS;
        for (size_t k = 0; k < (size_t)ARRAYS * ITEMS; k++)
            items[k / ITEMS * stride + k % ITEMS] = (float)((int32_t)job_random(1, k)) / 3;
        const float *in = to_device(items, sizeof items);
        for (size_t k = 0; k < ARRAYS; k++)
            arrays[k] = (wt_items){in + k * stride, ITEMS};
        assert_ok(REDUCE(arrays, .type = WT_F32, .op = WT_SUM, .out_total = out + turn));
    }
    from_device(totals, out, sizeof totals);
    assert_memory_equal(&totals[0], &totals[1], sizeof *totals);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(empty_arrays_and_lists_give_positive_zero_and_negative_zeros_stay),
        cmocka_unit_test(init_comes_first_in_each_result_and_once_in_the_total),
        cmocka_unit_test(a_graph_keeps_the_list_and_repeats_every_bit),
        cmocka_unit_test(a_long_lists_total_is_the_same_wherever_its_arrays_lie),
        cmocka_unit_test(a_bad_array_is_named_however_late_it_comes_and_nothing_is_written),
        cmocka_unit_test(what_a_list_lacks_is_refused),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

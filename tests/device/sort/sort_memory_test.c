/* The memory that a sort takes, and sorts in graphs. */
#include "tests/support/programs.h"

typedef struct ledger {
    size_t allowed, held;
} ledger;

static void *allocate(void *user, size_t bytes, void *stream) {
    (void)stream;
    ledger *own = user;
    own->held += bytes <= own->allowed ? bytes : 0;
    return bytes <= own->allowed ? to_device(NULL, bytes) : NULL;
}

static void release(void *user, void *memory, size_t bytes, void *stream) {
    (void)memory, (void)stream;
    ((ledger *)user)->held -= bytes;
}

static void with_too_little_memory_it_says_how_much_and_leaves_the_input(void **state) {
    (void)state;
    enum { COUNT = 70001 };
    static uint32_t keys[COUNT];
    for (uint32_t k = 0; k < COUNT; k++)
        keys[k] = COUNT - k;
    ledger memory = {.allowed = sizeof keys - 1};
    wt_handle *handle;
    assert_ok(wt_create(&handle, &(wt_options){.untuned = true, .allocator = {allocate, release, &memory}}));
    uint32_t *array = to_device(keys, sizeof keys);
    wt_sort_args args = {WT_U32, array, COUNT, array, .prepare = true};
    assert_ok(wt_sort(handle, &args));
    char needed[64];
    snprintf(needed, sizeof needed, "needs %zu bytes", wt_buffer_bytes(handle));

    args.prepare = false;
    assert_fails(wt_sort(handle, &args), WT_OUT_OF_MEMORY, needed);
    check_device(array, keys, sizeof keys, __FILE__, __LINE__);
    memory.allowed = wt_buffer_bytes(handle);
    assert_ok(wt_sort(handle, &args));
    assert_device_holds(array, uint32_t, 1, 2, 3);
    assert_int_equal(memory.held, 0);
    wt_destroy(handle);
}

/* Prepared calls touch no array, so the addresses are made up. The lists may take a byte for each item. */
static void it_takes_one_copy_of_the_items_and_little_more(void **state) {
    (void)state;
    const uint64_t count = 1 << 26;
    wt_sort_args args = {WT_U32, wt_pointer(1ULL << 40), count, wt_pointer(2ULL << 40), .prepare = true};
    assert_ok(wt_sort(wt, &args));
    assert_in_range(wt_buffer_bytes(wt), 4 * count, 5 * count);
    args.segments.length = 1000;
    assert_ok(wt_sort(wt, &args));
    assert_int_equal(wt_buffer_bytes(wt), 0);

    args = (wt_sort_args){WT_U32, args.in, count, .out_indices = args.out, .out_type = WT_U64, .prepare = true};
    assert_ok(wt_sort(wt, &args));
    assert_in_range(wt_buffer_bytes(wt), 8 * count, 9 * count);
    args.count = 1ULL << 32;
    assert_ok(wt_sort(wt, &args));
    assert_in_range(wt_buffer_bytes(wt), 12 * args.count, 13 * args.count);
}

/* What is short, long or empty changes with the count, and no step may have been chosen by it. */
static void a_graph_of_segments_follows_its_count_on_the_device(void **state) {
    (void)state;
    enum { COUNT = 30000, FIRST = 100 };
    static int32_t keys[COUNT], found[COUNT];
    for (int32_t k = 0; k < COUNT; k++)
        keys[k] = -k;
    uint64_t *count = ON_DEVICE(uint64_t, 0);
    const wt_sort_args args = {WT_I32,
                               to_device(keys, sizeof keys),
                               COUNT,
                               to_device(NULL, sizeof keys),
                               .segments = {ON_DEVICE(int32_t, 0, FIRST, COUNT), WT_I32, 2},
                               .device_count = count};
    CUstream stream = create_stream();
    assert_ok(wt_set_stream(wt, stream));
    assert_ok(WT_CUDA(StreamBeginCapture, stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    assert_ok(wt_sort(wt, &args));
    CUgraphExec graph = end_capture(stream);
    for (uint64_t items = COUNT; items > FIRST; items /= 5) {
        assert_ok(WT_CUDA(MemcpyHtoD, wt_address(count), &items, sizeof items));
        assert_ok(WT_CUDA(CtxSynchronize));
        assert_ok(WT_CUDA(GraphLaunch, graph, stream));
        from_device(found, args.out, sizeof found);
        for (uint64_t k = 0; k < items; k++)
            assert_int_equal(found[k], keys[k < FIRST ? FIRST - 1 - k : items - 1 - (k - FIRST)]);
    }
    assert_ok(WT_CUDA(GraphExecDestroy, graph));
    assert_ok(wt_set_stream(wt, NULL));
    assert_ok(WT_CUDA(StreamDestroy, stream));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_too_little_memory_it_says_how_much_and_leaves_the_input),
        cmocka_unit_test(it_takes_one_copy_of_the_items_and_little_more),
        cmocka_unit_test(a_graph_of_segments_follows_its_count_on_the_device),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

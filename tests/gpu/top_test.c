/* Top-k and ranks at sizes that only a GPU gets through. */
#include "tests/support/support.h"

#define HALF (1ULL << 31)
#define MOST (2 * HALF + 5000)

enum { LARGE_K = 4000 };

static uint8_t *bytes, *out;
static uint64_t *indices;

static void put(uint64_t first, uint8_t value, uint64_t count) {
    assert_ok(WT_CUDA(MemsetD8Async, wt_address(bytes + first), value, count, NULL));
}

/* All are 7, but for a 9 at either side of 2^32, and an 8 and a 1 at the end. */
static int set_up(void **state) {
    open_device(state);
    bytes = to_device(NULL, MOST);
    out = to_device(NULL, LARGE_K);
    indices = to_device(NULL, LARGE_K * sizeof *indices);
    put(0, 7, MOST);
    put(2 * HALF - 1, 9, 2);
    put(MOST - 2, 8, 1);
    put(MOST - 1, 1, 1);
    return 0;
}

static void top_of(uint64_t count, uint64_t k, wt_segments cut) {
    assert_ok(wt_top_k(wt, &(wt_top_k_args){WT_U8, bytes, count, out, k, indices, WT_U64, .segments = cut}));
}

static void indices_pass_2_to_the_32(void **state) {
    (void)state;
    top_of(MOST, 5, (wt_segments){0});
    assert_device_holds(out, uint8_t, 9, 9, 8, 7, 7);
    assert_device_holds(indices, uint64_t, 2 * HALF - 1, 2 * HALF, MOST - 2, 0, 1);
    top_of(MOST, LARGE_K, (wt_segments){0});
    assert_device_holds(indices, uint64_t, 2 * HALF - 1, 2 * HALF, MOST - 2, 0, 1);
    assert_device_holds(indices + LARGE_K - 1, uint64_t, LARGE_K - 4);
}

static void segments_may_start_and_end_past_2_to_the_32(void **state) {
    (void)state;
    top_of(MOST, 2, (wt_segments){ON_DEVICE(uint64_t, 3, 2 * HALF + 1, MOST), WT_U64, .count = 2});
    assert_device_holds(indices, uint64_t, 2 * HALF - 4, 2 * HALF - 3, 4997, 0);
    /* Kernels count in 32 bits within rows that are shorter than 2^31. */
    top_of(MOST, 1, (wt_segments){.length = HALF - 1});
    assert_device_holds(indices, uint64_t, 0, 0, 1);
    top_of(MOST, 1, (wt_segments){.length = HALF});
    assert_device_holds(indices, uint64_t, 0, HALF - 1, 0);
}

static void ranks_and_their_ties_pass_2_to_the_32(void **state) {
    (void)state;
    const int64_t ranks[] = {0, 1, MOST - 4, MOST - 3, -2};
    assert_ok(wt_kth(wt, &(wt_kth_args){WT_U8, bytes, MOST, out, ranks, .rank_count = LENGTH(ranks)}));
    assert_device_holds(out, uint8_t, 1, 7, 7, 8, 9);
}

static void tall_pyramids_and_many_passes_match_the_reference(void **state) {
    (void)state;
    check_count("top", "type=f32 k=1000 descending=1 indices=u32 offset=1", NULL, (1 << 26) + 3, 1);
    check_count("top", "type=bf16 k=2048 indices=u32 data=few", NULL, 1 << 26, 1);
    check_count("top", "type=f64 k=1000000 indices=u64 data=zeros", NULL, 1 << 24, 1);
    check_count("top", "type=f64 rank_count=5 data=giant", NULL, 1 << 24, 1);
    check_count("top", "type=i32 k=9 indices=u32 by=offsets lengths=power", NULL, 1 << 24, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(indices_pass_2_to_the_32),
        cmocka_unit_test(segments_may_start_and_end_past_2_to_the_32),
        cmocka_unit_test(ranks_and_their_ties_pass_2_to_the_32),
        cmocka_unit_test(tall_pyramids_and_many_passes_match_the_reference),
    };
    return cmocka_run_group_tests(tests, set_up, close_device);
}

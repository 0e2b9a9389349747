/* Lists of arrays, gathers and tables at sizes that only a GPU gets through. */
#include "tests/support/support.h"

static const uint64_t most = (1ULL << 32) + 5;
static uint8_t *in, *out;
static uint64_t *found;

/* `in` is ones, but for its last two bytes, which are 2 and 3. */
static int set_up(void **state) {
    open_device(state);
    in = to_device(NULL, most);
    out = to_device(NULL, most);
    found = to_device(NULL, 4 * sizeof *found);
    assert_ok(WT_CUDA(MemsetD8Async, wt_address(in), 1, most, NULL));
    assert_ok(WT_CUDA(MemcpyHtoD, wt_address(in + most - 2), (const uint8_t[]){2, 3}, 2));
    return 0;
}

static void arrays_may_have_more_than_2_to_the_32_items(void **state) {
    (void)state;
    const wt_items arrays[] = {{in + 1, most - 1}, {in + most - 1, 1}, {in, 1ULL << 31}};
    assert_ok(wt_reduce_arrays(
        wt, &(wt_reduce_arrays_args){WT_U8, arrays, LENGTH(arrays), found, found + 3, WT_SUM, .out_type = WT_U64}));
    assert_device_holds(found, uint64_t, most + 2, 3, 1ULL << 31, most + 5 + (1ULL << 31));
}

/* Equal items round the same way at every step, which is the worst case for a running sum. */
static void float_sums_of_arrays_keep_their_bound(void **state) {
    (void)state;
    job *sums = NULL;
    assert_ok(job_create(workload_named("arrays"), "op=sum type=f32 data=constant sizes=giant arrays=3 each=1", 1 << 28,
                         1, &sums));
    sums->arrays[1].tolerance = 48 * 0x1p-24;
    assert_ok(job_upload(sums, 1));
    assert_ok(job_check(sums, wt));
    job_destroy(sums);
}

static void a_gather_reaches_past_2_to_the_32(void **state) {
    (void)state;
    const int64_t *indices = ON_DEVICE(int64_t, (int64_t)most - 2, -1, (int64_t)most, 1LL << 32);
    assert_ok(wt_gather(wt, &(wt_gather_args){WT_U8, in, 4, out, .in_count = most, .indices = indices,
                                              .index_type = WT_I64, .out_missing = found, .wrap = true}));
    assert_device_holds(out, uint8_t, 2, 3, 0, 1);
    assert_device_holds(found, uint64_t, 1);

    assert_ok(wt_gather(wt, &(wt_gather_args){WT_STRUCT, in + 5, 1, out, 1 << 20, .in_count = 1 << 12,
                                              .indices = indices + 1, .index_type = WT_I32, .wrap = true}));
    assert_device_holds(out + (1 << 20) - 3, uint8_t, 1, 2, 3);
}

static void three_parts_count_past_2_to_the_32(void **state) {
    (void)state;
    uint8_t *few = to_device(NULL, 2);
    const wt_column column = {"n", WT_U8, .in = in, .out = few, .out_rejected = few + 1, .out_second = out};
    assert_ok(WT_CUDA(MemsetD8Async, wt_address(out), 0, most, NULL));
    assert_ok(wt_partition(wt, &(wt_partition_args){.count = most,
                                                    .out_count = found,
                                                    .out_indices = found + 2,
                                                    .out_type = WT_U64,
                                                    .where = "n == 3",
                                                    .columns = &column,
                                                    .column_count = 1,
                                                    .where_second = "n == 1",
                                                    .out_second_count = found + 1}));
    assert_device_holds(found, uint64_t, 1, most - 2, most - 1);
    assert_device_holds(few, uint8_t, 3, 2);
    assert_device_holds(out + most - 4, uint8_t, 1, 1, 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_may_have_more_than_2_to_the_32_items),
        cmocka_unit_test(float_sums_of_arrays_keep_their_bound),
        cmocka_unit_test(a_gather_reaches_past_2_to_the_32),
        cmocka_unit_test(three_parts_count_past_2_to_the_32),
    };
    return cmocka_run_group_tests(tests, set_up, close_device);
}

/* Sort at sizes that only a GPU gets through. The data is made and checked on the device. */
#include "tests/support/programs.h"

#define MOST ((1ULL << 32) + (1 << 17))

/* Each row of `length` keys holds 0, 0, 1, 1 and so on, in another order. A row of bytes holds each value many times.
 */
static const char source[] =
    "typedef unsigned long long u64;\n"
    "#define KERNEL extern \"C\" __global__ void\n"
    "#define EACH for (u64 i = blockIdx.x * 256ull + threadIdx.x; i < count; i += gridDim.x * 256ull)\n"
    "KERNEL fill(unsigned *keys, u64 count, u64 length, u64 *) { EACH keys[i] = i % length * 1000003 % length / 2; }\n"
    "KERNEL check(unsigned *keys, u64 count, u64 length, u64 *right) {\n"
    "    u64 own = 0;\n"
    "    EACH own += keys[i] == i % length / 2;\n"
    "    atomicAdd(right, own);\n"
    "}\n"
    "template <class Key> __device__ void check_order(Key *keys, u64 count, u64 *at, u64 *right) {\n"
    "    u64 own = 0;\n"
    "    EACH own += at[i] < count && (i == 0 || (at[i - 1] < count && (keys[at[i - 1]] < keys[at[i]] ||\n"
    "                                 (keys[at[i - 1]] == keys[at[i]] && at[i - 1] < at[i]))));\n"
    "    atomicAdd(right, own);\n"
    "}\n"
    "KERNEL check_indices(unsigned char *keys, u64 count, u64 *at, u64 *right) { check_order(keys, count, at, right); }\n"
    "KERNEL check_word_indices(unsigned *keys, u64 count, u64 *at, u64 *right) { check_order(keys, count, at, right); }\n"
    "KERNEL fill_values(unsigned *keys, u64 count, unsigned char *values, u64 *) { EACH values[i] = keys[i] % 251; }\n"
    "KERNEL check_values(unsigned *, u64 count, unsigned char *values, u64 *right) {\n"
    "    u64 own = 0;\n"
    "    EACH own += values[i] == i / 2 % 251;\n"
    "    atomicAdd(right, own);\n"
    "}\n";

static CUmodule kernels;
static char *memory; /* 9 bytes for each of MOST items */

static int set_up(void **state) {
    open_device(state);
    kernels = load_source(source);
    memory = to_device(NULL, 9 * MOST);
    return 0;
}

/* Gives how many items the kernel found right. */
static uint64_t run(const char *name, uint64_t count, uint64_t third) {
    uint64_t *right = ON_DEVICE(uint64_t, 0), found;
    CUfunction kernel;
    assert_ok(WT_CUDA(ModuleGetFunction, &kernel, kernels, name));
    const CUlaunchConfig config = {4096, 1, 1, 256, 1, .blockDimZ = 1};
    assert_ok(
        WT_CUDA(LaunchKernelEx, &config, kernel, (void *[]){(void *)&memory, &count, &third, (void *)&right}, NULL));
    from_device(&found, right, sizeof found);
    return found;
}

static void check_rows(uint64_t count, uint64_t length, wt_segments segments) {
    run("fill", count, length);
    assert_ok(wt_sort(wt, &(wt_sort_args){WT_U32, memory, count, memory, .segments = segments}));
    assert_int_equal(run("check", count, length), count);
}

static void whole_arrays_around_2_to_the_30_and_past_2_to_the_32_are_sorted(void **state) {
    (void)state;
    const uint64_t counts[] = {1 << 30, (1 << 30) + 2, MOST};
    for (size_t k = 0; k < LENGTH(counts); k++)
        check_rows(counts[k], counts[k], (wt_segments){0});
}

static void segments_may_lie_past_2_to_the_32(void **state) {
    (void)state;
    check_rows(MOST, 32, (wt_segments){.length = 32});
    check_rows(MOST, 1 << 17, (wt_segments){.length = 1 << 17});
    check_rows(MOST, MOST / 2, (wt_segments){ON_DEVICE(uint64_t, 0, MOST / 2, MOST), WT_U64, .count = 2});
}

static void indices_count_past_2_to_the_32(void **state) {
    (void)state;
    run("fill", MOST / 4, MOST);
    wt_sort_args args = {WT_U8, memory, MOST, .out_indices = memory + MOST, .out_type = WT_U64};
    assert_ok(wt_sort(wt, &args));
    assert_int_equal(run("check_indices", MOST, (uintptr_t)args.out_indices), MOST);
    args.out_type = WT_U32;
    assert_refused(wt_sort(wt, &args), "could overflow");
}

static void sorts_without_out_go_past_2_to_the_30_and_2_to_the_32(void **state) {
    (void)state;
    const uint64_t count = (1 << 30) + 2;
    char *const after_keys = memory + 4 * MOST;
    run("fill", count, count);
    assert_ok(wt_sort(wt, &(wt_sort_args){WT_U32, memory, count, .out_indices = after_keys, .out_type = WT_U64}));
    assert_int_equal(run("check_word_indices", count, (uintptr_t)after_keys), count);

    run("fill", MOST, MOST);
    run("fill_values", MOST, (uintptr_t)after_keys);
    assert_ok(wt_sort(wt, &(wt_sort_args){WT_U32, memory, MOST, .value_type = WT_U8, .values = after_keys,
                                          .out_values = after_keys}));
    assert_int_equal(run("check_values", MOST, (uintptr_t)after_keys), MOST);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_arrays_around_2_to_the_30_and_past_2_to_the_32_are_sorted),
        cmocka_unit_test(segments_may_lie_past_2_to_the_32),
        cmocka_unit_test(indices_count_past_2_to_the_32),
        cmocka_unit_test(sorts_without_out_go_past_2_to_the_30_and_2_to_the_32),
    };
    return cmocka_run_group_tests(tests, set_up, close_device);
}

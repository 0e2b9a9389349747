/* Reduces of small structs whose size is no power of two, from every address. */
#include "tests/support/support.h"

enum { MOST_SIZE = 14, MOST_COUNT = 5003, SKEWS = 18 };

static void check_bytewise_sums(size_t size, bool commutative) {
    char declarations[256];
    snprintf(declarations, sizeof declarations,
             "struct bytes { uint8_t at[%zu]; };\n"
             "bytes add(bytes a, bytes b) { for (int k = 0; k < %zu; k++) a.at[k] += b.at[k]; return a; }",
             size, size);
    const wt_code code = {.declarations = declarations,
                          .item_struct = "bytes",
                          .item_size = size,
                          .op = "add(a, b)",
                          .identity = "{}",
                          .commutative = commutative};
    static uint8_t bytes[SKEWS + MOST_SIZE * MOST_COUNT];
    for (size_t k = 0; k < sizeof bytes; k++)
        bytes[k] = (uint8_t)job_random(size, k);

    uint8_t *out = to_device(NULL, size);
    for (size_t skew = 0; skew < SKEWS; skew += size % 2 ? 1 : 2) {
        const uint64_t counts[] = {1 + skew % 5, MOST_COUNT - skew / 4};
        for (size_t k = 0; k < LENGTH(counts); k++) {
            uint8_t sums[MOST_SIZE] = {0};
            for (size_t byte = 0; byte < counts[k] * size; byte++)
                sums[byte % size] += bytes[skew + byte];
            const uint8_t *in = (const uint8_t *)to_device(bytes, skew + counts[k] * size) + skew;
            assert_ok(wt_reduce(wt, &(wt_reduce_args){WT_STRUCT, in, counts[k], out, WT_CUSTOM, .code = code}));
            check_device(out, sums, size, __FILE__, __LINE__);
        }
    }
}

static void in_any_order(void **state) {
    (void)state;
    check_bytewise_sums(5, true);
    check_bytewise_sums(6, true);
    check_bytewise_sums(7, true);
}

static void in_order(void **state) {
    (void)state;
    check_bytewise_sums(3, false);
    check_bytewise_sums(14, false);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(in_any_order), cmocka_unit_test(in_order)};
    return cmocka_run_group_tests(tests, open_device, close_device);
}

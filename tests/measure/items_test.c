/* The workloads' quick loads and stores give what the library's plain ones do. */
#include "tune/workloads/items.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

static void stores_agree(const wt_type_info *type, double value) {
    uint64_t quick = 0, plain = 0;
    store_real(type, &quick, value);
    wt_store_real(type, &plain, value);
    assert_int_equal(quick, plain);
}

static void every_half_loads_and_stores_alike_with_the_ties_beside_it(void **state) {
    (void)state;
    for (wt_type half = WT_F16; half <= WT_BF16; half++)
        for (uint32_t bits = 0; bits < UINT16_MAX; bits++) {
            const wt_type_info *type = wt_type_of(half);
            const double value = wt_load_real(type, &(uint64_t){bits}), quick = load_real(type, &(uint64_t){bits});
            const double tie = (value + wt_load_real(type, &(uint64_t){bits + 1})) / 2;
            assert_memory_equal(&quick, &value, sizeof value);
            const double near[] = {value,          tie,          nextafter(tie, 0), nextafter(tie, 2 * tie),
                                   value * 0x1p-9, value * 0x1p9};
            for (size_t k = 0; k < sizeof near / sizeof *near; k++)
                stores_agree(type, near[k]);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_half_loads_and_stores_alike_with_the_ties_beside_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

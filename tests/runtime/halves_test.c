/* The host's 16-bit floats. */
#include "tests/support/support.h"

#include <math.h>

static uint16_t rounded(wt_type type, long double value) {
    uint16_t bits;
    wt_store_real(wt_type_of(type), &bits, value);
    return bits;
}

static void known_values_have_their_known_bits(void **state) {
    (void)state;
    assert_int_equal(rounded(WT_F16, 1), 0x3c00);
    assert_int_equal(rounded(WT_F16, -65504), 0xfbff);
    assert_int_equal(rounded(WT_F16, 65520), 0x7c00);
    assert_int_equal(rounded(WT_F16, 0x1p-24), 1);
    assert_int_equal(rounded(WT_F16, 1e300), 0x7c00);
    assert_int_equal(rounded(WT_BF16, 3.140625), 0x4049);
    assert_int_equal(rounded(WT_BF16, -0.0), 0x8000);
}

static void every_value_returns_and_every_midpoint_goes_to_even(void **state) {
    (void)state;
    for (wt_type type = WT_F16; type <= WT_BF16; type++)
        for (uint16_t bits = 0, next = 1; isfinite(wt_load_real(wt_type_of(type), &next)); bits++, next++) {
            const double low = wt_load_real(wt_type_of(type), &bits), high = wt_load_real(wt_type_of(type), &next);
            assert_int_equal(rounded(type, low), bits);
            assert_int_equal(rounded(type, (low + high) / 2), bits % 2 ? next : bits);
            assert_int_equal(rounded(type, nextafter((low + high) / 2, high)), next);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_values_have_their_known_bits),
        cmocka_unit_test(every_value_returns_and_every_midpoint_goes_to_even),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Scan against the CPU reference, over its space of policies, types and operators. */
#include "tests/support/support.h"

static void every_parameter_value_keeps_operands_in_order(void **state) {
    (void)state;
    sweep("scan", EACH_VALUE, "op=custom own=affine total=1 init=device");
}

static void every_variant_is_right_in_place_with_a_count_on_the_device(void **state) {
    (void)state;
    sweep("scan", EACH_VARIANT, "op=sum type=u8 in_place=1 device_count=1 total=1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variant_is_right_in_place_with_a_count_on_the_device),
        cmocka_unit_test(every_parameter_value_keeps_operands_in_order),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

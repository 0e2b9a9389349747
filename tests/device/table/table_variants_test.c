/* Select and partition of several columns, and into three parts, against the CPU reference. */
#include "tests/support/support.h"

static void every_parameter_value_is_right(void **state) {
    (void)state;
    sweep("table", is_thorough() ? EACH_VALUE : EACH_VARIANT, "type=i32 width4=2 width1=1 width8=1");
}

static void columns_may_stay_in_place(void **state) {
    (void)state;
    spot_check("table", "type=u8 width1=1 width16=1 structs=2 size=6 in_place=1 keep=90 nullable=1");
    spot_check("table", "type=struct bytes=500 test=where structs=1 size=500 in_place=1 rejects=apart");
}

static void tests_read_columns_by_their_names(void **state) {
    (void)state;
    spot_check("table", "test=where no_items=1 no_in=1 width2=1 width4=1 named=2 keep=3 indices=4 out_mask=1");
}

static void partitions_have_two_parts_or_three(void **state) {
    (void)state;
    spot_check("table", "type=f16 test=flags width2=1 width8=1 rejects=back device_count=1");
    spot_check("table", "type=i64 test=mask width8=2 width1=1 rejects=apart second=1 named=1 sparing=1");
}

static void rows_in_registers_go_to_every_part(void **state) {
    (void)state;
    static const char policy[] = "tree fetch=direct load=vectors vectors=2 warps=4";
    check_policy("table", "type=i64 test=where width8=1 width16=1 width1=1 rejects=apart second=1 named=2 sparing=1",
                 policy);
    check_policy("table", "type=f16 test=flags width2=1 width8=1 rejects=back indices=4 out_mask=1", policy);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_parameter_value_is_right),     cmocka_unit_test(columns_may_stay_in_place),
        cmocka_unit_test(tests_read_columns_by_their_names),  cmocka_unit_test(partitions_have_two_parts_or_three),
        cmocka_unit_test(rows_in_registers_go_to_every_part),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

/* wt_gather against the CPU reference, over its policies, indices and columns. */
#include "tests/support/support.h"

static void every_parameter_value_is_right(void **state) {
    (void)state;
    sweep("gather", EACH_VALUE, "type=i32 width1=1 width8=1 strays=1 wrap=1 from=30");
}

static void indices_out_of_range_give_zeros_and_are_counted(void **state) {
    (void)state;
    spot_check("gather", "type=i64 width2=1 width16=1 structs=1 size=12 strays=1 missing=1");
    spot_check("gather", "type=u32 width4=1 strays=1 wrap=1 missing=1 device_count=1");
}

/* Windows that shared memory holds and that it does not, and tiles that are gathered at once. */
static void windows_serve_any_indices(void **state) {
    (void)state;
    check_policy("gather", "width4=1 strays=1 missing=1 device_count=1", "windows threads=256 rows=8 windows=64");
    check_policy("gather", "width4=1 from=300", "windows threads=256 rows=8 windows=32");
    check_policy("gather", "width4=1 order=rising from=300", "windows threads=256 rows=8 windows=32");
}

static void more_columns_than_registers_hold_are_moved(void **state) {
    (void)state;
    spot_check("gather", "type=u64 width16=5 width8=5 from=3");
}

static void rows_may_be_wider_than_a_block(void **state) {
    (void)state;
    spot_check("gather", "type=i64 structs=1 size=40000 from=10 strays=1");
    spot_check("gather", "type=i32 width2=1 structs=2 size=4100 strays=1 missing=1 device_count=1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_parameter_value_is_right),
        cmocka_unit_test(indices_out_of_range_give_zeros_and_are_counted),
        cmocka_unit_test(windows_serve_any_indices),
        cmocka_unit_test(more_columns_than_registers_hold_are_moved),
        cmocka_unit_test(rows_may_be_wider_than_a_block),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

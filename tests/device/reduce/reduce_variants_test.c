/* Reduce against the CPU reference, over its space of policies, types and operators. */
#include "tests/support/support.h"

static void every_parameter_value_is_right(void **state) {
    (void)state;
    sweep("reduce", EACH_VALUE, "op=sum type=u8 out=u64");
}

/* Each type meets each operator on a GPU. The stand-in takes a diagonal through the table. */
static void every_type_and_operator_is_right(void **state) {
    (void)state;
    for (wt_type type = WT_I8; type <= WT_F64; type++)
        for (wt_op op = WT_SUM; op <= WT_MINMAX; op++) {
            const bool bitwise = op == WT_AND || op == WT_OR || op == WT_XOR;
            if ((bitwise && wt_type_of(type)->kind == WT_FLOAT) || (!is_thorough() && (type + op) % 6 != 0))
                continue;
            spot_check("reduce", "op=%s type=%s", wt_op_name(op), wt_type_of(type)->name);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_parameter_value_is_right),
        cmocka_unit_test(every_type_and_operator_is_right),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

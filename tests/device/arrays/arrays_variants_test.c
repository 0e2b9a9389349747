/* wt_reduce_arrays against the CPU reference, over its policies, operators and lists. */
#include "tests/support/support.h"

static void every_parameter_value_is_right(void **state) {
    (void)state;
    sweep("arrays", EACH_VALUE, "op=sum type=i32 each=1 total=1 arrays=29 apart=1");
    sweep("arrays", is_thorough() ? EACH_VALUE : EACH_VARIANT, "op=sum type=f32 each=1 small=1 arrays=40 apart=1");
    sweep("arrays", EACH_VARIANT, "op=custom own=affine total=1 small=1 arrays=9 apart=1 init=host");
}

static void an_operator_that_does_not_commute_sees_the_items_in_order(void **state) {
    (void)state;
    spot_check("arrays", "op=custom own=affine each=1 total=1 arrays=70 sizes=giant apart=1 init=host");
}

static void a_list_may_be_longer_than_one_launch_holds(void **state) {
    (void)state;
    static const char spec[] = "op=custom own=affine each=1 total=1 arrays=7001 apart=1 init=device sizes=giant";
    check_count("arrays", spec, "shares threads=128 vectors=2", 200000, 1);
    check_count("arrays", "op=sum type=i32 each=1 total=1 arrays=2401 apart=1 sizes=even", NULL, 20000, 1);
    if (is_thorough())
        check_policy("arrays", "op=custom own=affine each=1 total=1 arrays=9001 apart=1 init=device", NULL);
}

static void a_map_is_given_each_item_with_its_index_in_its_own_array(void **state) {
    (void)state;
    spot_check("arrays", "op=sum type=u8 out=u32 map=1 each=1 arrays=300 sizes=giant apart=1");
}

static void every_type_is_served(void **state) {
    (void)state;
    static const char *const operators[] = {"max data=bits", "sum", "min data=bits"};
    for (wt_type type = WT_I8; type <= WT_F64; type++)
        if (is_thorough() || type == WT_I8 || type == WT_BF16)
            spot_check("arrays", "op=%s type=%s out=%s each=1 total=1 apart=1", operators[type % 3],
                       wt_type_of(type)->name, type == WT_BF16 ? "f32" : wt_type_of(type)->name);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_parameter_value_is_right),
        cmocka_unit_test(an_operator_that_does_not_commute_sees_the_items_in_order),
        cmocka_unit_test(a_list_may_be_longer_than_one_launch_holds),
        cmocka_unit_test(a_map_is_given_each_item_with_its_index_in_its_own_array),
        cmocka_unit_test(every_type_is_served),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

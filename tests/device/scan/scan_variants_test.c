/* Scan against the CPU reference, over its space of policies, its types and operators, and its optional fields. */
#include "tests/support/support.h"

/* A chain traps if it is given padding, junk or operands out of order. */
static void every_parameter_value_keeps_operands_in_order(void **state) {
    (void)state;
    sweep("scan", EACH_VALUE, "op=custom own=chain total=1 init=device");
}

static void every_variant_is_right_in_place_with_a_count_on_the_device(void **state) {
    (void)state;
    sweep("scan", EACH_VARIANT, "op=sum type=u8 in_place=1 device_count=1 total=1");
    sweep("scan", EACH_VARIANT, "op=sum type=i64 in_place=1 device_count=2 exclusive=1");
}

/* Each type meets each operator on a GPU. The stand-in takes a diagonal through the table. */
static void every_type_and_operator_is_right(void **state) {
    (void)state;
    for (wt_type type = WT_I8; type <= WT_F64; type++)
        for (wt_op op = WT_SUM; op <= WT_XOR; op++) {
            const bool bitwise = op == WT_AND || op == WT_OR || op == WT_XOR;
            if ((bitwise && wt_type_of(type)->kind == WT_FLOAT) || (!is_thorough() && (type + op) % 5 != 0))
                continue;
            spot_check("scan", "op=%s type=%s exclusive=%d total=1", wt_op_name(op), wt_type_of(type)->name,
                       (type / 2 + op) % 2);
        }
}

static void items_are_converted_to_wider_outputs_first(void **state) {
    (void)state;
    static const char *const specs[] = {
        "op=sum type=i8 out=u32 exclusive=1",
        "op=sum type=u8 out=u16 init=host",
        "op=sum type=u8 out=i64 total=1",
        "op=sum type=i16 out=i32",
        "op=sum type=i32 out=f64",
        "op=sum type=f16 out=f32 init=device",
        "op=max type=i8 out=u16 exclusive=1",
    };
    for (size_t k = 0; k < LENGTH(specs); k++)
        spot_check("scan", "%s", specs[k]);
}

static void any_float_bits_are_ordered_as_the_reference_does(void **state) {
    (void)state;
    spot_check("scan", "op=max type=f16 data=bits");
    spot_check("scan", "op=min type=f32 data=bits exclusive=1");
    spot_check("scan", "op=min type=f64 data=bits exclusive=1");
}

static void structs_of_any_size_and_alignment_are_scanned(void **state) {
    (void)state;
    spot_check("scan", "op=custom own=affine exclusive=1 in_place=1");
    spot_check("scan", "op=custom own=affine offset=1 init=host total=1");
    spot_check("scan", "op=custom own=rgb total=1");
    check_policy("scan", "op=custom own=matrix total=1", NULL);
}

static void a_map_sees_the_item_its_index_and_the_params(void **state) {
    (void)state;
    spot_check("scan", "op=sum type=u8 out=u32 map=1 total=1");
    spot_check("scan", "op=custom type=f32 map=1 exclusive=1");
    spot_check("scan", "op=sum type=f32 nullable=1 exclusive=1 total=1");
    spot_check("scan", "op=custom type=u8 map=1 nullable=1 device_count=1");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variant_is_right_in_place_with_a_count_on_the_device),
        cmocka_unit_test(every_parameter_value_keeps_operands_in_order),
        cmocka_unit_test(structs_of_any_size_and_alignment_are_scanned),
        cmocka_unit_test(items_are_converted_to_wider_outputs_first),
        cmocka_unit_test(any_float_bits_are_ordered_as_the_reference_does),
        cmocka_unit_test(a_map_sees_the_item_its_index_and_the_params),
        cmocka_unit_test(every_type_and_operator_is_right),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

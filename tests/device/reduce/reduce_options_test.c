/* Reduce's optional fields and users' own code, against the CPU reference. */
#include "tests/support/support.h"

static void items_are_converted_to_wider_outputs_first(void **state) {
    (void)state;
    static const char *const specs[] = {
        "op=sum type=i8 out=u32",
        "op=sum type=i16 out=i64 init=host",
        "op=sum type=f16 out=f32 init=device",
        "op=sum type=u16 out=f32",
        "op=max type=i8 out=u16",
        "op=minmax type=u8 out=i32 init=host",
        "op=argmin type=bf16 out=f64 init=host",
        "op=and type=i8 out=i64",
    };
    for (size_t k = 0; k < LENGTH(specs); k++)
        spot_check("reduce", "%s", specs[k]);
}

static void any_float_bits_are_ordered_as_the_reference_does(void **state) {
    (void)state;
    spot_check("reduce", "op=argmax type=f16 data=bits");
    spot_check("reduce", "op=minmax type=bf16 data=bits");
    spot_check("reduce", "op=argmin type=f32 data=bits");
}

static void operators_that_do_not_commute_keep_their_order_and_never_see_padding(void **state) {
    (void)state;
    sweep("reduce", EACH_VALUE, "op=custom own=chain init=host");
    spot_check("reduce", "op=custom own=affine");
    spot_check("reduce", "op=custom own=affine offset=1 init=device");
    spot_check("reduce", "op=custom own=matrix");
}

static void operators_that_commute_take_either_variant(void **state) {
    (void)state;
    sweep("reduce", EACH_VARIANT, "op=custom own=rgb");
    spot_check("reduce", "op=custom type=f32");
}

static void a_map_sees_the_item_its_index_and_the_params(void **state) {
    (void)state;
    spot_check("reduce", "op=sum type=u8 out=u32 map=1");
    spot_check("reduce", "op=argmax type=f32 map=1");
}

static void null_items_are_passed_over(void **state) {
    (void)state;
    static const char *const specs[] = {
        "op=sum type=i8 out=i32 nullable=1", "op=min type=u16 nullable=1", "op=or type=u8 nullable=1",
        "op=argmax type=u8 nullable=1",      "op=sum type=f32 nullable=2", "op=custom own=chain nullable=1",
    };
    for (size_t k = 0; k < LENGTH(specs); k++)
        spot_check("reduce", "%s", specs[k]);
}

static void gaps_between_rows_do_not_count(void **state) {
    (void)state;
    static const int lengths[] = {1, 13, 16, 1000};
    for (size_t k = 0; k < LENGTH(lengths); k++) {
        check_policy("reduce", k % 2 ? "op=argmax type=u8 rows=1 row_length=37" : "op=argmax type=u8 rows=1", NULL);
        char spec[WT_RECORD_SIZE];
        snprintf(spec, sizeof spec, "op=sum type=i16 out=i64 rows=1 row_length=%d device_count=1", lengths[k]);
        check_policy("reduce", spec, NULL);
        snprintf(spec, sizeof spec, "op=custom own=affine rows=1 row_length=%d", lengths[k]);
        check_policy("reduce", spec, NULL);
    }
}

/* Narrow gaps are read and masked out, and wider ones are stepped over. */
static void rows_of_every_shape_keep_their_items_and_indices(void **state) {
    (void)state;
    static const char *const calls[] = {"op=sum type=u8 out=u64", "op=min type=i16", "op=argmin type=u8",
                                        "op=sum type=u32 map=1"};
    static const int shapes[][2] = {{1, 1}, {6, 1}, {2, 7}, {17, 2}, {3, 15}, {5, 31}, {2, 32}, {41, 70}};
    for (size_t k = 0; k < LENGTH(calls) * LENGTH(shapes); k++) {
        char spec[WT_RECORD_SIZE];
        const int *shape = shapes[k % LENGTH(shapes)];
        snprintf(spec, sizeof spec, "%s rows=1 row_length=%d row_gap=%d", calls[k / LENGTH(shapes)], shape[0],
                 shape[1]);
        check_policy("reduce", spec, NULL);
    }
}

static void nulls_and_gaps_go_together(void **state) {
    (void)state;
    check_policy("reduce", "op=min type=i8 rows=1 row_length=21 row_gap=1 nullable=1", NULL);
    check_policy("reduce", "op=sum type=f64 rows=1 row_length=3 nullable=1", NULL);
    check_policy("reduce", "op=min type=i8 rows=1 row_length=2 row_gap=1", NULL);
}

static void a_count_on_the_device_is_used_and_clamped(void **state) {
    (void)state;
    check_policy("reduce", "op=sum type=i32 device_count=1", NULL);
    check_policy("reduce", "op=sum type=i32 device_count=2", NULL);
    check_policy("reduce", "op=custom own=affine device_count=1", NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(items_are_converted_to_wider_outputs_first),
        cmocka_unit_test(any_float_bits_are_ordered_as_the_reference_does),
        cmocka_unit_test(operators_that_do_not_commute_keep_their_order_and_never_see_padding),
        cmocka_unit_test(operators_that_commute_take_either_variant),
        cmocka_unit_test(a_map_sees_the_item_its_index_and_the_params),
        cmocka_unit_test(null_items_are_passed_over),
        cmocka_unit_test(gaps_between_rows_do_not_count),
        cmocka_unit_test(rows_of_every_shape_keep_their_items_and_indices),
        cmocka_unit_test(nulls_and_gaps_go_together),
        cmocka_unit_test(a_count_on_the_device_is_used_and_clamped),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

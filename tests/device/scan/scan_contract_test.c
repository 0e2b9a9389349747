/* Scan on values written out by hand, and the calls that it refuses. */
#include "tests/support/support.h"

#include <math.h>

static void *out, *total;

static int set_up(void **state) {
    open_device(state);
    out = to_device(NULL, 64);
    total = to_device(NULL, 16);
    return 0;
}

#define scan(type, in, count, ...) assert_ok(wt_scan(wt, &(wt_scan_args){type, in, count, out, .op = __VA_ARGS__}))

static void bytes_are_widened_first_and_otherwise_wrap(void **state) {
    (void)state;
    const void *bytes = ON_DEVICE(uint8_t, 200, 100, 7);
    scan(WT_U8, bytes, 3, WT_SUM, .out_type = WT_U32);
    assert_device_holds(out, uint32_t, 200, 300, 307);
    scan(WT_U8, bytes, 3, WT_SUM, .out_type = WT_U8);
    assert_device_holds(out, uint8_t, 200, 44, 51);
}

static void an_exclusive_scan_starts_at_init_and_its_total_has_the_last_item(void **state) {
    (void)state;
    scan(WT_I32, ON_DEVICE(int32_t, 3, 1, 4), 3, WT_SUM, .init = wt_int(-10), .out_total = total, .exclusive = true);
    assert_device_holds(out, int32_t, -10, -7, -6);
    assert_device_holds(total, int32_t, -2);
}

static void no_items_total_init_or_the_identity(void **state) {
    (void)state;
    assert_ok(wt_scan(wt, &(wt_scan_args){.type = WT_F32, .op = WT_SUM, .out_total = total}));
    assert_device_holds(total, float, +0.0F);
    scan(WT_F32, NULL, 0, WT_SUM, .init = wt_real(-0.0), .out_total = total);
    assert_device_holds(total, float, -0.0F);
    scan(WT_F32, NULL, 0, WT_MIN, .out_total = total);
    assert_device_holds(total, float, INFINITY);
}

static void padding_never_shows_in_a_float(void **state) {
    (void)state;
    const void *zeros = ON_DEVICE(float, -0.0F, -0.0F, -0.0F);
    scan(WT_F32, zeros, 3, WT_SUM, .out_total = total);
    assert_device_holds(out, float, -0.0F, -0.0F, -0.0F);
    assert_device_holds(total, float, -0.0F);
    scan(WT_F32, zeros, 3, WT_SUM, .exclusive = true);
    assert_device_holds(out, float, +0.0F, -0.0F, -0.0F);
}

static void max_keeps_minus_infinity_the_two_zeros_and_subnormals_apart(void **state) {
    (void)state;
    scan(WT_F32, ON_DEVICE(float, -INFINITY, -0x1p-149F, -0.0F, 0.0F, -0.0F, 0x1p-149F), 6, WT_MAX);
    assert_device_holds(out, float, -INFINITY, -0x1p-149F, -0.0F, 0.0F, 0.0F, 0x1p-149F);
    scan(WT_F64, ON_DEVICE(double, -INFINITY, -0x1p-1074, -0.0, 0.0, -0.0, 0x1p-1074), 6, WT_MAX);
    assert_device_holds(out, double, -INFINITY, -0x1p-1074, -0.0, 0.0, 0.0, 0x1p-1074);
}

static void min_puts_minus_zero_below_plus_zero_and_passes_a_nan_on(void **state) {
    (void)state;
    scan(WT_F32, ON_DEVICE(float, INFINITY, 0.0F, -0.0F, 0.0F, NAN, -1), 6, WT_MIN);
    assert_device_holds(out, float, INFINITY, 0.0F, -0.0F, -0.0F);
    float found[6];
    from_device(found, out, sizeof found);
    assert_true(isnan(found[4]) && isnan(found[5]));
}

/* 2048 + 1 is not an f16, so a sum that ran in f16 would stay at 2048. */
static void halves_are_summed_in_f32(void **state) {
    (void)state;
    scan(WT_F16, ON_DEVICE(uint16_t, 0x6800, 0x3c00, 0x3c00), 3, WT_SUM);
    assert_device_holds(out, uint16_t, 0x6800, 0x6800, 0x6801);
}

static void affine_maps_compose_in_order(void **state) {
    (void)state;
    const wt_code affine = {.declarations = "typedef struct { float m, c; } affine;",
                            .item_struct = "affine",
                            .item_size = 8,
                            .op = "{a.m * b.m, a.c * b.m + b.c}",
                            .identity = "{1, 0}"};
    scan(WT_STRUCT, ON_DEVICE(float, 2, 1, 3, 4, 5, 0, 1, 7), 4, WT_CUSTOM, .code = affine);
    assert_device_holds(out, float, 2, 1, 6, 7, 30, 35, 30, 42);
}

static void a_map_may_narrow_a_struct_to_a_number(void **state) {
    (void)state;
    const wt_code lengths = {.declarations = "struct span { int from, to, tag; };",
                             .item_struct = "span",
                             .item_size = 12,
                             .map = "x.to - x.from"};
    scan(WT_STRUCT, ON_DEVICE(int32_t, 1, 4, 0, 10, 15, 0, 2, 3, 0), 3, WT_SUM, WT_U16, .code = lengths);
    assert_device_holds(out, uint16_t, 3, 8, 9);
}

static void a_running_total_may_be_both_init_and_out_total_under_every_variant(void **state) {
    (void)state;
    enum { COUNT = 100000 };
    uint8_t *ones = to_device(NULL, COUNT);
    uint32_t *sums = to_device(NULL, COUNT * sizeof *sums), *so_far = ON_DEVICE(uint32_t, 0);
    assert_ok(WT_CUDA(MemsetD8Async, wt_address(ones), 1, COUNT, NULL));
    const wt_problem problem = problem_of("scan", "op=sum type=u8 out=u32");
    policy_list list;
    sample_policies(&problem, &test_device, EACH_VARIANT, 1, &list);
    for (uint32_t k = 0; k < list.count; k++) {
        wt_pin_policy(wt, list.policies[k]);
        assert_ok(wt_scan(wt, &(wt_scan_args){WT_U8, ones, COUNT, sums, WT_SUM, WT_U32, wt_device_value(so_far),
                                              .out_total = so_far}));
        for (uint32_t at = 0; at < COUNT; at += 997)
            assert_device_holds(sums + at, uint32_t, (k * COUNT) + at + 1);
        assert_device_holds(so_far, uint32_t, (k + 1) * COUNT);
    }
    wt_pin_policy(wt, NULL);
}

static void a_bad_call_names_its_field_and_writes_nothing(void **state) {
    (void)state;
    uint32_t *in = to_device(NULL, 16), *to = to_device(NULL, 32);
    const struct {
        const char *words;
        wt_scan_args args;
    } calls[] = {
        {"type", {.in = in, 2, to, WT_SUM}},
        {"op is required", {WT_U32, in, 2, .out = to}},
        {"only a reduce", {WT_U32, in, 2, to, .op = WT_ARGMAX}},
        {"only a reduce", {WT_U32, in, 2, to, .op = WT_MINMAX}},
        {"f32 lacks", {WT_F32, in, 2, to, .op = WT_XOR}},
        {"out_type is required", {WT_U8, in, 2, to, .op = WT_SUM}},
        {"narrower", {WT_U32, in, 2, to, WT_SUM, .out_type = WT_U16}},
        {"in is NULL", {WT_U32, NULL, 2, to, .op = WT_SUM}},
        {"out is NULL", {WT_U32, in, 2, NULL, .op = WT_SUM}},
        {"aligned", {WT_U32, in, 2, (char *)to + 2, .op = WT_SUM}},
        {"overlap", {WT_U32, to, 2, to + 1, .op = WT_SUM}},
        {"overlap", {WT_U32, to, 2, to, WT_SUM, .out_type = WT_U64}},
        {"out_total", {WT_U32, in, 2, to, WT_SUM, .out_total = to + 1}},
        {"out_total", {WT_U32, to, 2, in, WT_SUM, .out_total = to}},
        {"init", {WT_U32, in, 2, to, WT_SUM, .init = wt_int(-1)}},
        {"init", {WT_U32, in, 2, to, WT_SUM, .init = wt_device_value(to)}},
        {"device_count", {WT_U32, in, 2, to, WT_SUM, .device_count = (const uint64_t *)to}},
        {"code.op", {WT_U32, in, 2, to, .op = WT_CUSTOM}},
    };
    for (size_t k = 0; k < LENGTH(calls); k++)
        assert_refused(wt_scan(wt, &calls[k].args), calls[k].words);
    assert_ok(wt_scan(wt, &(wt_scan_args){WT_U32, in, 2, to, WT_SUM, .prepare = true}));
    assert_device_holds(to, uint32_t, 0xa5a5a5a5, 0xa5a5a5a5, 0xa5a5a5a5, 0xa5a5a5a5);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_are_widened_first_and_otherwise_wrap),
        cmocka_unit_test(an_exclusive_scan_starts_at_init_and_its_total_has_the_last_item),
        cmocka_unit_test(no_items_total_init_or_the_identity),
        cmocka_unit_test(padding_never_shows_in_a_float),
        cmocka_unit_test(max_keeps_minus_infinity_the_two_zeros_and_subnormals_apart),
        cmocka_unit_test(min_puts_minus_zero_below_plus_zero_and_passes_a_nan_on),
        cmocka_unit_test(halves_are_summed_in_f32),
        cmocka_unit_test(affine_maps_compose_in_order),
        cmocka_unit_test(a_map_may_narrow_a_struct_to_a_number),
        cmocka_unit_test(a_running_total_may_be_both_init_and_out_total_under_every_variant),
        cmocka_unit_test(a_bad_call_names_its_field_and_writes_nothing),
    };
    return cmocka_run_group_tests(tests, set_up, close_device);
}

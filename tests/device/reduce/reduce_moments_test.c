/* Means and variances, of whole arrays and of segments. */
#include "tests/support/support.h"

#include <float.h>
#include <math.h>

#define REDUCE(...) wt_reduce(wt, &(wt_reduce_args){__VA_ARGS__})

static void assert_close(float found, float wanted) {
    if (!(isnan(wanted) ? isnan(found) : found == wanted || fabsf(found - wanted) <= 1e-6F * fabsf(wanted)))
        fail_msg("%.9g is not %.9g", found, wanted);
}

/* A whole array and one segment take different paths. */
static void check_both(const float *items, uint64_t count, double ddof, float mean, float variance) {
    float found[4], *out = to_device(NULL, sizeof found);
    const wt_segments one = {ON_DEVICE(int32_t, 0, (int32_t)count), WT_I32, .count = 1};
    assert_ok(REDUCE(WT_F32, items, count, out, WT_MEAN_VARIANCE, .ddof = ddof));
    assert_ok(wt_reduce_segments(wt, &(wt_reduce_segments_args){WT_F32, items, count, out + 2, WT_MEAN_VARIANCE,
                                                                .segments = one, .ddof = ddof}));
    from_device(found, out, sizeof found);
    for (size_t k = 0; k < LENGTH(found); k++)
        assert_close(found[k], k % 2 ? variance : mean);
}

static void results_are_numpys(void **state) {
    (void)state;
    check_both(ON_DEVICE(float, 1, 2, 3, 6), 4, 0, 3, 3.5F);
    check_both(ON_DEVICE(float, 1, 2, 3, 6), 4, 0.5, 3, 4);
    check_both(ON_DEVICE(float, 1, 3), 2, 5, 2, INFINITY);
    check_both(ON_DEVICE(float, 5), 1, 1, 5, NAN);
    check_both(NULL, 0, 0, NAN, NAN);
    check_both(ON_DEVICE(float, 1, INFINITY, 3, 4, 5), 5, 0, INFINITY, NAN);
    check_both(ON_DEVICE(float, -INFINITY, 2, 3, 4, INFINITY), 5, 0, NAN, NAN);
    check_both(ON_DEVICE(float, 1, 2, 3, 4, NAN), 5, 0, NAN, NAN);
}

static void equal_items_have_no_variance_and_an_outlier_spoils_nothing(void **state) {
    (void)state;
    enum { COUNT = 1001 };
    static float items[COUNT];
    for (size_t k = 0; k < LENGTH(items); k++)
        items[k] = 1234.567F;
    check_both(to_device(items, sizeof items), LENGTH(items), 0, items[0], 0);

    const double usual = items[1], gap = 1e9 - usual, count = COUNT;
    items[0] = 1e9F;
    check_both(to_device(items, sizeof items), LENGTH(items), 1, (float)(usual + gap / count),
               (float)(gap * gap / count));
}

static void only_a_result_that_is_too_large_overflows(void **state) {
    (void)state;
    static const float values[] = {1e-40F, 1.234567e19F, 7.654321e21F, 1.234567e30F, -3.3e38F, FLT_MAX};
    static float items[1001];
    for (const float *value = values; value < values + LENGTH(values); value++) {
        for (size_t k = 0; k < LENGTH(items); k++)
            items[k] = *value;
        const float *on_device = to_device(items, sizeof items);
        check_both(on_device, 7, 0, *value, 0);
        check_both(on_device, LENGTH(items), 0, *value, 0);
    }
    const float near = 0x1p86F, next = near + 0x1p63F;
    check_both(ON_DEVICE(float, near, next, near, next), 4, 0, near, 0x1p124F);
    check_both(ON_DEVICE(float, FLT_MAX, FLT_MAX, -FLT_MAX, -FLT_MAX), 4, 0, 0, INFINITY);
    check_both(ON_DEVICE(float, 0x1p127F, 0x1p127F, 0x1p127F, -0x1p127F), 4, 0, 0x1p126F, INFINITY);

    double wide[7], found[2], *out = to_device(NULL, sizeof found);
    for (size_t k = 0; k < LENGTH(wide); k++)
        wide[k] = 1.234567e308;
    assert_ok(wt_reduce_segments(wt, &(wt_reduce_segments_args){WT_F64, to_device(wide, sizeof wide), LENGTH(wide), out,
                                                                WT_MEAN_VARIANCE, .segments.length = LENGTH(wide)}));
    from_device(found, out, sizeof found);
    assert_true(found[0] == wide[0] && found[1] == 0);
}

static void every_variant_is_stable_when_the_mean_is_a_million_deviations(void **state) {
    (void)state;
    sweep("reduce", EACH_VARIANT, "op=mean_variance type=f32 data=far ddof=1");
    sweep("segments", EACH_VARIANT, "op=mean_variance type=f32 data=far lengths=mixed");
    spot_check("segments", "op=variance type=f64 data=far by=keys lengths=power nullable=1");
    spot_check("reduce", "op=mean type=u8 out=f32 nullable=1");
}

static void a_bad_call_names_its_field(void **state) {
    (void)state;
    void *items = ON_DEVICE(float, 1, 2), *out = to_device(NULL, 8);
    assert_refused(REDUCE(WT_I32, items, 2, out, .op = WT_MEAN), "out_type must be a float");
    assert_refused(REDUCE(WT_F32, items, 2, out, WT_MEAN, .init = wt_real(1)), "takes no init");
    assert_refused(REDUCE(WT_F32, items, 2, out, WT_MEAN, .ddof = 1), "ddof needs");
    assert_refused(REDUCE(WT_F32, items, 2, out, WT_VARIANCE, .ddof = NAN), "ddof is");
    assert_refused(wt_scan(wt, &(wt_scan_args){WT_F32, items, 2, out, .op = WT_MEAN}), "only a reduce");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_are_numpys),
        cmocka_unit_test(equal_items_have_no_variance_and_an_outlier_spoils_nothing),
        cmocka_unit_test(only_a_result_that_is_too_large_overflows),
        cmocka_unit_test(every_variant_is_stable_when_the_mean_is_a_million_deviations),
        cmocka_unit_test(a_bad_call_names_its_field),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

/* Samples on every edge and one step either side of it, over random bounds, against the CPU reference. */
#include "tests/standin/control.h"
#include "tests/support/support.h"
#include "tune/workloads/histogram/histogram.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static uint64_t throws;

static uint64_t below(uint64_t limit) {
    return job_random(5, throws++) % limit;
}

/* From 1 to 2^bits, with every doubling as likely as any other. */
static long double magnitude(int bits) {
    const uint64_t least = 1ULL << below((uint64_t)bits);
    return (long double)(least + below(least));
}

/* Bounds of the kinds that the quick estimates treat differently: whole, dyadic, decimal, far from 0 and extreme. */
static void draw_bounds(const wt_type_info *type, uint64_t bins, long double *lower, long double *upper) {
    const int bits = wt_is_integer(type) ? 8 * (int)type->size + (type->size < 8) : type->size == 2 ? 12 : 40;
    const int exponents = wt_is_integer(type) ? 4 : type->size == 8 ? 1070 : type->fraction_bits == 10 ? 20 : 150;
    const long double units[] = {1,
                                 1,
                                 0.1L,
                                 1 / 3.0L,
                                 ldexpl(1, -(int)below((uint64_t)exponents)),
                                 ldexpl(1, (int)below((uint64_t)exponents) * 7 / 8)};
    const long double unit = units[below(LENGTH(units))];
    const long double widths[] = {magnitude(bits), magnitude(bits), bins * magnitude(4), bins << below(6)};
    const long double width = widths[below(LENGTH(widths))];
    const long double starts[] = {0, magnitude(bits), -magnitude(bits), -floorl(width / 2),
                                  ldexpl(width, 44 + (int)below(9))};
    const long double start = starts[below(LENGTH(starts))];
    *lower = start * unit;
    *upper = (start + width) * unit;
}

/* Returns false for bounds that rounding has made equal. */
static bool check_draw(const wt_type_info *type, const char *fields, uint64_t bins) {
    long double lower, upper;
    draw_bounds(type, bins, &lower, &upper);
    char spec[WT_RECORD_SIZE];
    snprintf(spec, sizeof spec, "type=%s bins=%" PRIu64 " lower=%La upper=%La closed_last=%d %s", type->name, bins,
             lower, upper, (int)below(2), fields);

    /* Each sample fills a vector, so that it alone decides whether the quick estimate is trusted. */
    const uint64_t repeats = 16 / type->size, count = 3 * (bins + 1) * repeats;
    job *made = NULL;
    assert_ok(job_create(workload_named("histogram"), spec, count, 1, &made));
    const axis *along = &((const histogram_case *)made->state)->axes[0];
    const bool rises =
        (double)along->lower < (double)along->upper && isfinite((double)along->upper - (double)along->lower);
    if (rises) {
        assert_ok(job_fill(made));
        const job_array *in = &made->arrays[HISTOGRAM_IN];
        for (uint64_t k = 0; k < count; k++)
            axis_near_edge(along, k / repeats / 3, (int)(k / repeats % 3) - 1, job_item(in, in->data, k));
        assert_ok(job_upload(made, 1));
        if (job_check(made, wt) != WT_OK)
            fail_msg("%s: %s", spec, wt_message());
    }
    job_destroy(made);
    return rises;
}

/* One kernel serves all the draws, whatever their bounds. */
static void check_draws(wt_type type, const char *fields, int draws, uint64_t most_bins) {
    char spec[WT_RECORD_SIZE], policy[WT_RECORD_SIZE];
    snprintf(spec, sizeof spec, "type=%s bins=%" PRIu64 " %s", wt_type_of(type)->name, most_bins, fields);
    wt_problem problem = problem_of("histogram", spec);
    problem.size_class = WT_LEAST_SIZE_CLASS;
    assert_ok(wt_default_policy(&problem, &test_device, policy));
    wt_pin_policy(wt, policy);
    int checked = 0;
    for (int draw = 0; draw < draws; draw++)
        checked += check_draw(wt_type_of(type), fields,
                              most_bins > 256 ? most_bins - below(most_bins / 2) : (uint64_t)magnitude(8));
    wt_pin_policy(wt, NULL);
    assert_true(checked > draws / 4);
}

static void even_bins_are_exact_for_every_type_and_new_bounds_never_recompile(void **state) {
    (void)state;
    const standin_controls *standin = standin_find();
    for (wt_type type = WT_I8; type <= WT_F64; type++) {
        const long compiles = standin ? standin->counts().compiles : 0;
        check_draws(type, "", 150, 256);
        if (standin)
            assert_in_range(standin->counts().compiles - compiles, 0, 1);
    }
}

static void thousands_of_bins_are_exact(void **state) {
    (void)state;
    check_draws(WT_F32, "", 20, is_thorough() ? 1 << 16 : 4096);
    check_draws(WT_U16, "", 20, is_thorough() ? 1 << 16 : 4096);
    /* Too wide a range for one multiplication to be exact. */
    check_policy("histogram", "type=u16 bins=4093 lower=-400000 upper=65521 data=bits", NULL);
    check_draws(WT_I32, "", 20, is_thorough() ? 1 << 16 : 4096);
}

static void bounds_on_the_device_are_exact(void **state) {
    (void)state;
    check_draws(WT_I32, "device_bounds=f64", 100, 256);
    check_draws(WT_U64, "device_bounds=i64", 100, 256);
    check_draws(WT_F32, "device_bounds=f32", 100, 256);
}

static int compare_numbers(const void *a, const void *b) {
    return (*(const long double *)a > *(const long double *)b) - (*(const long double *)a < *(const long double *)b);
}

/* Edges of any spacing, some of them equal, and some at the type's limits or infinite. */
static void draw_edges(const wt_type_info *type, const job_array *edges) {
    const bool is_integer = wt_is_integer(type), is_signed = type->kind != WT_UNSIGNED;
    const long double greatest = is_integer ? (long double)wt_greatest(type) : INFINITY;
    const long double least = is_integer ? (is_signed ? -greatest - 1 : 0) : -INFINITY;
    const long double unit = is_integer ? 1 : ldexpl(1, (int)below(240) - 150), start = below(3) ? 0 : magnitude(20);
    const int bits = 1 + (int)below(is_integer ? 8 * type->size - 2 : 62), signs = 1 + (is_signed && below(2));
    long double drawn[257] = {0};
    for (uint64_t k = 0; k < edges->length; k++)
        drawn[k] = (start + (below((uint64_t)signs) ? -1 : 1) * magnitude(bits)) * unit;
    drawn[0] = below(4) ? drawn[0] : least;
    drawn[1] = below(4) ? drawn[1] : greatest;
    qsort(drawn, edges->length, sizeof *drawn, compare_numbers);
    for (uint64_t k = 0; k < edges->length; k++)
        store_number(type, job_item(edges, edges->data, k), drawn[k]);
}

/* Beside the samples around each edge, it keeps as many of random bits. */
static void check_drawn_edges(const char *types) {
    const uint64_t bins = (uint64_t)magnitude(8);
    char spec[WT_RECORD_SIZE];
    snprintf(spec, sizeof spec, "%s bins=%" PRIu64 " closed_last=%d data=bits", types, bins, (int)below(2));
    job *made = NULL;
    assert_ok(job_create(workload_named("histogram"), spec, 24 * (bins + 1), throws, &made));
    assert_ok(job_fill(made));
    const axis *along = &((const histogram_case *)made->state)->axes[0];
    const job_array *in = &made->arrays[HISTOGRAM_IN];
    draw_edges(along->edge, &made->arrays[HISTOGRAM_EDGES]);
    for (uint64_t k = 0; k < made->count / 2; k++)
        axis_near_edge(along, k / 12, (int)(k / 4 % 3) - 1, job_item(in, in->data, k));
    assert_ok(job_upload(made, 1));
    if (job_check(made, wt) != WT_OK)
        fail_msg("%s, after %" PRIu64 " throws: %s", spec, throws, wt_message());
    job_destroy(made);
}

static void a_guide_finds_the_bin_between_any_edges(void **state) {
    (void)state;
    static const char *const types[] = {"type=f32 edges=f32", "type=i32 edges=i32", "type=u64 edges=f64",
                                        "type=f64 edges=f64", "type=u32 edges=u32", "type=f32 edges=f64",
                                        "type=i16 edges=f32", "type=i64 edges=u64"};
    wt_pin_policy(wt, "single cells=1024 threads=256");
    for (size_t k = 0; k < (is_thorough() ? LENGTH(types) : 3); k++)
        for (int draw = 0; draw < (is_thorough() ? 400 : 60); draw++)
            check_drawn_edges(types[k]);
    wt_pin_policy(wt, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(even_bins_are_exact_for_every_type_and_new_bounds_never_recompile),
        cmocka_unit_test(thousands_of_bins_are_exact),
        cmocka_unit_test(bounds_on_the_device_are_exact),
        cmocka_unit_test(a_guide_finds_the_bin_between_any_edges),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

/* Calls with seeded random fields: each is refused, or has a default kernel on any device. */
#include "tests/support/support.h"

#include <math.h>
#include <stdlib.h>

static uint64_t draws;

static uint64_t draw(uint64_t choices) {
    return job_random(1, draws++) % choices;
}

#define ANY(type, ...) ((const type[]){__VA_ARGS__})[draw(LENGTH(((const type[]){__VA_ARGS__})))]
#define SELDOM(value) (draw(6) ? 0 : (value))

static wt_type any_type(void) {
    return (wt_type)draw(15) - SELDOM(1);
}

static uint64_t any_count(void) {
    return ANY(uint64_t, 0, 1, 3, 256, 1000, 65537, 1 << 24, INT32_MAX, 1ULL << 32, 1ULL << 44, 1ULL << 63, UINT64_MAX);
}

/* Far from the others, and now and then misaligned. */
static void *any_array(void) {
    return wt_pointer(((1 + draw(4000)) << 50) + SELDOM(draw(16)));
}

static wt_scalar any_scalar(void) {
    return ANY(wt_scalar, wt_int(0), wt_int(100), wt_int(INT64_MIN), wt_uint(UINT64_MAX), wt_real(0.5), wt_real(NAN),
               wt_real(-INFINITY), wt_real(1e300), wt_device_value(any_array()), {.kind = 9});
}

static wt_scalar seldom_scalar(void) {
    return draw(4) ? (wt_scalar){0} : any_scalar();
}

static wt_segments any_segments(void) {
    return ANY(wt_segments, {any_array(), any_type(), .count = any_count()}, {.length = any_count()},
               {.keys = any_array(), .key_type = any_type()});
}

#define ITEMS any_type(), any_array(), any_count(), any_array(), .device_count = SELDOM(any_array())
#define OPERATOR .op = (wt_op)draw(12), .out_type = draw(2) ? any_type() : 0, .init = seldom_scalar()
#define NULLS .validity = SELDOM(any_array()), .validity_first_bit = SELDOM(any_count())
#define ROWS .row_length = SELDOM(any_count()), .row_stride = SELDOM(any_count())
#define KEPT                                                                                                           \
    .out_count = any_array(), .out_indices = SELDOM(any_array()), .out_type = SELDOM(any_type()),                      \
    .out_mask = SELDOM(any_array()), .flags = SELDOM(any_array()), .mask = SELDOM(any_array()),                        \
    .first_bit = SELDOM(any_count()), .compare = (wt_compare)draw(8), .value = seldom_scalar()

static wt_status any_call(int which, wt_handle *handle) {
    switch (which) {
    case 0:
        return wt_reduce(handle, &(wt_reduce_args){ITEMS, OPERATOR, NULLS, ROWS, .out_index = SELDOM(any_array()),
                                                   .fixed_order = draw(2)});
    case 1:
        return wt_scan(handle, &(wt_scan_args){ITEMS, OPERATOR, .out_total = SELDOM(any_array()), .exclusive = draw(2),
                                               .fixed_order = draw(2)});
    case 2:
        return wt_select(handle, &(wt_select_args){ITEMS, KEPT, NULLS});
    case 3:
        return wt_partition(handle, &(wt_partition_args){ITEMS, KEPT, .out_rejected = SELDOM(any_array())});
    case 4:
        return wt_unique(handle, &(wt_unique_args){ITEMS, .out_count = any_array(), .value_type = any_type(),
                                                   .values = any_array(), .out_values = any_array(),
                                                   .out_lengths = SELDOM(any_array()), .out_type = SELDOM(any_type())});
    case 5:
        return wt_histogram(handle,
                            &(wt_histogram_args){ITEMS, NULLS, ROWS, .out_type = ANY(wt_type, WT_U32, WT_U64),
                                                 .bins = any_count(), .lower = any_scalar(), .upper = any_scalar(),
                                                 .channels = draw(6), .active_channels = SELDOM(draw(6)),
                                                 .closed_last = draw(2), .accumulate = SELDOM(1)});
    case 6:
        return wt_histogram(handle,
                            &(wt_histogram_args){ITEMS, NULLS, .out_type = WT_U64, .bins = any_count(),
                                                 .edges = any_array(), .edge_type = any_type(), .channels = draw(6)});
    case 7:
        return wt_bit_indices(handle, &(wt_bit_indices_args){any_array(), any_count(), any_array(), any_type(),
                                                             any_array(), .first_bit = any_count()});
    case 8:
        return wt_reduce_segments(handle, &(wt_reduce_segments_args){ITEMS, OPERATOR, .segments = any_segments(),
                                                                     .out_keys = SELDOM(any_array()),
                                                                     .out_count = SELDOM(any_array())});
    default:
        return wt_scan_segments(
            handle, &(wt_scan_segments_args){ITEMS, OPERATOR, .segments = any_segments(), .exclusive = draw(2)});
    }
}

static void random_arguments_are_refused_or_have_a_kernel(void **state) {
    (void)state;
    wt_handle *handle;
    wt_problem problem;
    assert_ok(wt_create(&handle, NULL));
    wt_describe_calls(handle, &problem);
    for (int which = 0; which < 10; which++) {
        int accepted = 0;
        for (int attempt = 0; attempt < 100000 && accepted < 400; attempt++) {
            const wt_status status = any_call(which, handle);
            if (status != WT_OK) {
                assert_refused(status, "wt_");
                continue;
            }
            char policy[WT_RECORD_SIZE];
            wt_device on;
            assert_ok(wt_device_of_arch(ANY(int, 75, 80, 90, 120), &on));
            on.sm_count = ANY(int, on.sm_count, 8);
            wt_kernel kernel = {0};
            if (wt_default_policy(&problem, &on, policy) != WT_OK ||
                wt_generate(&problem, &on, policy, &kernel) != WT_OK)
                fail_msg("%s %s, 2^%d items on %d SMs of sm_%d: %s", problem.family, problem.text, problem.size_class,
                         on.sm_count, on.arch, wt_message());
            free(kernel.source);
            accepted++;
        }
        assert_int_equal(accepted, 400);
    }
    wt_destroy(handle);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_arguments_are_refused_or_have_a_kernel)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

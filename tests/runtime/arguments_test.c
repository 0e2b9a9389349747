/* Bad arguments are refused by name, before the driver is touched. wt_reduce stands for the checks that all calls
 * share.
 */
#include "tests/support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Alignas(16) char memory[4096];
static wt_problem problem;

static int set_up(void **state) {
    (void)state;
    assert_ok(wt_create(&wt, NULL));
    wt_describe_calls(wt, &problem);
    return 0;
}

static int tear_down(void **state) {
    (void)state;
    wt_destroy(wt);
    return 0;
}

/* A good call, but for the fields given. */
#pragma GCC diagnostic ignored "-Woverride-init"
#define REDUCE(...)                                                                                                    \
    wt_reduce(wt, &(wt_reduce_args){                                                                                   \
                      .type = WT_I32, .in = memory, .count = 100, .out = memory + 2048, .op = WT_SUM, __VA_ARGS__})

static void missing_and_unknown_fields_are_named(void **state) {
    (void)state;
    assert_refused(REDUCE(.type = 0), "type is required");
    assert_refused(REDUCE(.type = 99), "type is 99");
    assert_refused(REDUCE(.op = 0), "op is required");
    assert_refused(REDUCE(.op = -1), "op is -1");
    assert_refused(REDUCE(.out_type = 99), "out_type is 99");
    assert_refused(REDUCE(.in = NULL), "in is NULL");
    assert_refused(REDUCE(.out = NULL), "out is NULL");
    assert_refused(REDUCE(.op = WT_ARGMAX), "out_index is NULL");
    assert_refused(REDUCE(.type = WT_U8), "out_type is required");
    assert_refused(REDUCE(.count = UINT64_MAX), "count is");
    assert_string_equal(wt_error(wt), "wt_reduce: count is 18446744073709551615, above the limit of 2^44");
    assert_ok(REDUCE(.in = NULL, .count = 0));
}

static void fields_that_contradict_each_other_are_named(void **state) {
    (void)state;
    uint64_t *word = (uint64_t *)(memory + 3000);
    assert_refused(REDUCE(.type = WT_F32, .op = WT_XOR), "xor, which f32 lacks");
    assert_refused(REDUCE(.type = WT_F32, .out_type = WT_I64), "never turned into integers");
    assert_refused(REDUCE(.out_type = WT_I16), "narrower");
    assert_refused(REDUCE(.out_index = word), "out_index needs");
    assert_refused(REDUCE(.row_length = 10), "row_length and row_stride");
    assert_refused(REDUCE(.row_length = 10, .row_stride = 36), "less than a row");
    assert_refused(REDUCE(.row_length = 10, .row_stride = 42), "no multiple");
    assert_refused(REDUCE(.row_length = 10, .row_stride = 1ULL << 62), "beyond any memory");
}

static void misaligned_and_overlapping_arrays_are_named(void **state) {
    (void)state;
    assert_refused(REDUCE(.in = memory + 2), "not aligned");
    assert_refused(REDUCE(.out_type = WT_I64, .out = memory + 2052), "not aligned");
    assert_refused(REDUCE(.out = memory + 396), "out overlaps in");
    assert_ok(REDUCE(.out = memory + 400));
    assert_refused(REDUCE(.validity = memory + 2036), "overlaps validity");
    assert_refused(REDUCE(.op = WT_ARGMAX, .out_index = (uint64_t *)(memory + 2048)), "out_index overlaps out");
}

/* The rows are bytes [0, 120), [200, 320), [400, 520) and [600, 640). */
static void an_output_may_lie_between_rows_but_not_on_one(void **state) {
    (void)state;
    wt_histogram_args pixels = {
        WT_U16, memory, 100, NULL, WT_U32, 2, wt_int(0), wt_int(2), .channels = 2, .row_length = 30, .row_stride = 200};
    for (int at = 0; at < 800; at += 4) {
        const bool on_row = at < 640 && at % 200 < 120, reaches_row = at < 600 && at % 200 > 200 - 16;
        assert_int_equal(REDUCE(.out = memory + at, .row_length = 30, .row_stride = 200) != WT_OK, on_row);
        pixels.out = memory + at;
        if (on_row || reaches_row)
            assert_refused(wt_histogram(wt, &pixels), "out overlaps in");
        else
            assert_ok(wt_histogram(wt, &pixels));
    }
}

static void a_scalar_that_the_type_cannot_hold_is_refused(void **state) {
    (void)state;
    assert_ok(REDUCE(.init = wt_real(-2147483648.0)));
    assert_ok(REDUCE(.type = WT_U64, .init = wt_uint(UINT64_MAX)));
    assert_refused(REDUCE(.init = wt_uint(1ULL << 31)), "init is 2147483648, which i32 cannot hold");
    assert_refused(REDUCE(.init = wt_real(0.5)), "cannot hold");
    assert_refused(REDUCE(.init = wt_real(NAN)), "cannot hold");
    assert_refused(REDUCE(.type = WT_U64, .init = wt_int(-1)), "cannot hold");
    assert_refused(REDUCE(.type = WT_U64, .init = wt_real(0x1p64)), "cannot hold");
    assert_refused(REDUCE(.init = wt_host_value(NULL)), "init points to NULL");
    assert_refused(REDUCE(.init = {.kind = 77}), "init is no scalar");
}

static void incomplete_or_oversized_code_is_named(void **state) {
    (void)state;
    assert_refused(REDUCE(.op = WT_CUSTOM, .code.op = "a + b"), "code.identity");
    assert_refused(REDUCE(.code.op = "a + b"), "need op WT_CUSTOM");
    assert_refused(REDUCE(.code.map = ""), "code.map is empty");
    assert_refused(REDUCE(.type = WT_STRUCT), "code.item_struct");
    assert_refused(REDUCE(.code.item_size = 8), "need type WT_STRUCT");
    assert_refused(REDUCE(.type = WT_STRUCT, .code = {.item_struct = "s", .item_size = 1025}), "limit of 1024");
    assert_refused(REDUCE(.type = WT_STRUCT, .code = {.item_struct = "s", .item_size = 8}), "a struct lacks");
    assert_refused(REDUCE(.out_type = WT_STRUCT, .code = {.out_struct = "s", .out_size = 8}), "code.map is needed");
    assert_refused(REDUCE(.code.params = memory), "go together");
    assert_refused(REDUCE(.code = {.params = memory, .params_size = 129}), "limit of 128");

    char *text = calloc(2 << 20, 1);
    assert_non_null(text);
    memset(text, ' ', (2 << 20) - 1);
    assert_refused(REDUCE(.code.declarations = text), "limit of 1 MiB");
    free(text);
}

static void a_problem_has_one_canonical_text(void **state) {
    (void)state;
    assert_ok(REDUCE(.type = WT_U8, .out_type = WT_U64, .count = 1025));
    assert_string_equal(problem.text, "op=sum out=u64 type=u8");
    assert_int_equal(problem.size_class, 11);
    assert_ok(REDUCE(.out_type = WT_I32, .fixed_order = true, .row_length = 10, .row_stride = 40));
    assert_string_equal(problem.text, "op=sum type=i32");
}

static void a_reduce_of_longer_segments_is_another_problem(void **state) {
    (void)state;
    static double out[8192];
    static const struct {
        wt_type type;
        uint64_t length, segments;
        const char *field;
    } calls[] = {{WT_F32, 511, 100, ""},
                 {WT_F32, 512, 1023, "mean=medium "},
                 {WT_F32, 1535, 4097, ""},
                 {WT_U8, 1536, 4097, "mean=medium "},
                 {WT_F64, 1535, 100, "mean=medium "},
                 {WT_F64, 1536, 100, "mean=long "},
                 {WT_F32, 49152, 96, "mean=huge "},
                 {WT_F32, 49152, 97, "mean=longer "}};
    for (size_t k = 0; k < LENGTH(calls); k++) {
        assert_ok(wt_reduce_segments(wt, &(wt_reduce_segments_args){calls[k].type, out + LENGTH(out),
                                                                    calls[k].length * calls[k].segments, out, WT_MAX,
                                                                    .segments.length = calls[k].length}));
        char start[WT_RECORD_SIZE];
        const int length = snprintf(start, sizeof start, "by=length %sop=max", calls[k].field);
        assert_memory_equal(problem.text, start, (size_t)length);
    }
}

/* So that to prepare a power of two covers every count down to the power before. */
static void a_size_class_of_bits_starts_just_past_a_power_of_two(void **state) {
    (void)state;
    for (int past = 0; past <= 1; past++) {
        assert_ok(wt_count_bits(wt, &(wt_count_bits_args){memory + 8, (1 << 20) + past, .out = (uint64_t *)memory}));
        assert_int_equal(problem.size_class, 15 + past);
    }
}

static void structs_from_older_and_newer_headers_are_read_by_their_size(void **state) {
    (void)state;
    struct {
        wt_reduce_args args;
        uint64_t later;
    } newer = {{WT_I32, memory, 1, memory + 64, WT_SUM, .code.op = "junk past an older struct's end"}, 0};
    assert_ok(wt_reduce_sized(wt, &newer.args, offsetof(wt_reduce_args, code)));
    newer.args.code.op = NULL;
    assert_ok(wt_reduce_sized(wt, &newer.args, sizeof newer));
    newer.later = 1;
    assert_refused(wt_reduce_sized(wt, &newer.args, sizeof newer), "newer than this library");
    assert_refused(wt_reduce_sized(wt, &newer.args, 0), "size is 0");
}

static void null_handles_and_structs_are_refused(void **state) {
    (void)state;
    assert_refused(wt_reduce(wt, NULL), "arguments is NULL");
    assert_refused(wt_reduce(NULL, &(wt_reduce_args){0}), "handle is NULL");
    assert_string_equal(wt_error(NULL), "wt_reduce: the handle is NULL");
    assert_refused(wt_create(NULL, NULL), "handle is NULL");
    assert_refused(wt_set_stream(NULL, NULL), "handle is NULL");
    wt_destroy(NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(missing_and_unknown_fields_are_named),
        cmocka_unit_test(fields_that_contradict_each_other_are_named),
        cmocka_unit_test(misaligned_and_overlapping_arrays_are_named),
        cmocka_unit_test(an_output_may_lie_between_rows_but_not_on_one),
        cmocka_unit_test(a_scalar_that_the_type_cannot_hold_is_refused),
        cmocka_unit_test(incomplete_or_oversized_code_is_named),
        cmocka_unit_test(a_problem_has_one_canonical_text),
        cmocka_unit_test(a_reduce_of_longer_segments_is_another_problem),
        cmocka_unit_test(a_size_class_of_bits_starts_just_past_a_power_of_two),
        cmocka_unit_test(structs_from_older_and_newer_headers_are_read_by_their_size),
        cmocka_unit_test(null_handles_and_structs_are_refused),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}

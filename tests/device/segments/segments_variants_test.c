/* Segments against the CPU reference, over the space of policies, the kinds of segment, types and operators. */
#include "tests/support/support.h"

#include <stdio.h>

static void every_strip_parameter_keeps_operands_in_order_in_mixed_segments(void **state) {
    (void)state;
    sweep("segments", EACH_VALUE, "op=custom own=chain lengths=mixed init=device");
}

static void every_variant_reduces_by_offsets(void **state) {
    (void)state;
    sweep("segments", EACH_VARIANT, "op=sum type=f32 lengths=mixed margins=1");
    sweep("segments", EACH_VARIANT, "op=sum type=i64 lengths=random length=6000 margins=1 init=host");
    sweep("segments", EACH_VARIANT, "op=custom type=u16 map=1 lengths=power init=host device_count=1");
    sweep("segments", EACH_VARIANT, "op=argmax type=f32 data=zeros lengths=mixed margins=1 nullable=1 indices=4");
}

static void every_variant_takes_the_widest_values(void **state) {
    (void)state;
    sweep("segments", EACH_VARIANT, "op=mean_variance type=f64 data=far lengths=mixed margins=1 nullable=1");
    sweep("segments", EACH_VARIANT, "op=custom own=blob bytes=24 commutes=1 lengths=mixed init=host");
}

static void check_even_lengths(const char *fields, const char *policy) {
    static const unsigned lengths[] = {3, 16, 48, 256};
    for (size_t k = 0; k < LENGTH(lengths); k++) {
        char spec[WT_RECORD_SIZE];
        snprintf(spec, sizeof spec, "%s length=%u", fields, lengths[k]);
        check_count("segments", spec, policy, lengths[k] * (is_thorough() ? 20011ULL : 301), k);
    }
}

/* The kernels guess that segments are even only where their number divides the count, as awkward counts seldom do. */
static void every_variant_reduces_even_segments(void **state) {
    (void)state;
    static const char *const specs[] = {"op=argmax type=f32 data=zeros nullable=1 indices=4", "op=sum type=u8 out=u64",
                                        "op=custom type=u16 map=1 init=host", "op=mean_variance type=f64"};
    for (size_t kind = 0; kind < (is_thorough() ? LENGTH(specs) : 1); kind++) {
        const wt_problem problem = problem_of("segments", specs[kind]);
        policy_list list;
        sample_policies(&problem, &test_device, EACH_VARIANT, 1, &list);
        for (size_t k = 0; k < list.count; k++)
            if (is_in_shard())
                check_even_lengths(specs[kind], list.policies[k]);
    }
}

static void every_variant_reduces_runs_of_keys(void **state) {
    (void)state;
    sweep("segments", EACH_VARIANT, "op=sum type=i32 by=keys lengths=mixed out_keys=1 init=host device_count=1");
}

static void every_variant_scans_by_offsets_in_place(void **state) {
    (void)state;
    sweep("segments", EACH_VARIANT, "op=sum type=u32 scans=1 lengths=mixed margins=1 in_place=1");
}

static void reduces_take_any_segments_types_and_operators(void **state) {
    (void)state;
    static const char *const specs[] = {
        "op=sum type=f32 length=16",
        "op=sum type=f32 lengths=power",
        "op=sum type=f16 lengths=hollow marks=u32",
        "op=sum type=u8 out=u64 lengths=mixed marks=i64 margins=1 device_count=1",
        "op=min type=f64 data=bits lengths=random length=3 marks=u64",
        "op=max type=f32 data=bits lengths=random length=3",
        "op=sum type=u32 map=1 by=length length=1",
        "op=max type=i16 by=length length=5000 device_count=1 init=host",
        "op=minmax type=f16 data=bits lengths=random length=40 init=host",
        "op=argmin type=i64 by=keys lengths=mixed nullable=1 out_keys=1 init=device",
        "op=custom own=chain lengths=mixed nullable=1",
        "op=custom own=matrix lengths=power",
        "op=custom own=rgb lengths=mixed",
        "op=custom own=chain by=keys lengths=power marks=u8 out_keys=1 init=device",
        "op=sum type=bf16 out=f32 by=keys length=1 marks=f64 out_keys=1",
    };
    for (size_t k = 0; k < LENGTH(specs); k++)
        spot_check("segments", "%s", specs[k]);
}

static void scans_take_any_segments_types_and_operators(void **state) {
    (void)state;
    static const char *const specs[] = {
        "op=sum type=f32 by=keys length=8",
        "op=sum type=f64 by=keys lengths=mixed marks=f16 exclusive=1 device_count=1",
        "op=custom own=chain lengths=mixed marks=i64 exclusive=1 init=host device_count=1",
        "op=sum type=u8 out=u32 map=1 lengths=hollow",
        "op=sum type=f32 map=1 lengths=mixed nullable=1 exclusive=1",
        "op=xor type=u8 by=length length=100 exclusive=1 device_count=1",
        "op=custom own=matrix by=length length=3",
    };
    for (size_t k = 0; k < LENGTH(specs); k++)
        spot_check("segments", "scans=1 %s", specs[k]);
}

/* `tune --observed` takes a problem's text for a spec. */
static void each_class_of_mean_length_is_a_spec_for_itself(void **state) {
    (void)state;
    static const char *const means[] = {"medium", "long", "longer", "huge"}, *const types[] = {"u8", "f32", "f64"};
    for (size_t k = 0; k < LENGTH(means) * LENGTH(types); k++) {
        char spec[WT_RECORD_SIZE];
        snprintf(spec, sizeof spec, "by=offsets marks=i32 mean=%s op=max type=%s", means[k % LENGTH(means)],
                 types[k / LENGTH(means)]);
        assert_string_equal(problem_of("segments", spec).text, spec);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variant_reduces_by_offsets),
        cmocka_unit_test(every_variant_reduces_even_segments),
        cmocka_unit_test(every_variant_takes_the_widest_values),
        cmocka_unit_test(reduces_take_any_segments_types_and_operators),
        cmocka_unit_test(scans_take_any_segments_types_and_operators),
        cmocka_unit_test(every_strip_parameter_keeps_operands_in_order_in_mixed_segments),
        cmocka_unit_test(each_class_of_mean_length_is_a_spec_for_itself),
        cmocka_unit_test(every_variant_reduces_runs_of_keys),
        cmocka_unit_test(every_variant_scans_by_offsets_in_place),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

/* Top-k and ranks against the CPU reference, over the space of policies, the kinds of segment, types and data. */
#include "tests/support/support.h"

static void every_parameter_gives_the_top_of_an_array(void **state) {
    (void)state;
    sweep("top", EACH_VALUE, "type=f32 k=50 descending=1 indices=u32 data=mixed");
}

static void every_parameter_gives_the_ranks_of_an_array(void **state) {
    (void)state;
    sweep("top", EACH_VALUE, "type=f32 rank_count=3 data=mixed");
}

static void every_variant_does_rows(void **state) {
    (void)state;
    sweep("top", EACH_VARIANT, "type=bf16 k=8 descending=1 indices=u64 by=length length=250 data=mixed");
    sweep("top", EACH_VARIANT, "type=f64 rank_count=2 fractions=2 by=length length=61 data=mixed device_count=1");
}

static void any_types_go_with_any_segments(void **state) {
    (void)state;
    static const char *const specs[] = {
        "type=f32 k=1000 indices=u32",
        "type=u8 k=20 descending=1 indices=u32 by=offsets lengths=mixed margins=1",
        "type=i64 k=300 indices=u64 no_out=1 by=length length=9001 device_count=1",
        "type=f16 k=100 by=offsets marks=u64 lengths=random length=9000",
        "type=i16 rank_count=16 by=offsets lengths=random length=9000",
        "type=f32 rank_count=1 by=length length=20001",
    };
    for (size_t k = 0; k < LENGTH(specs); k++)
        spot_check("top", "data=mixed %s", specs[k]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_parameter_gives_the_top_of_an_array),
        cmocka_unit_test(every_parameter_gives_the_ranks_of_an_array),
        cmocka_unit_test(every_variant_does_rows),
        cmocka_unit_test(any_types_go_with_any_segments),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}

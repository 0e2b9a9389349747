/* Draws of the family aggregate. */
#include "tests/support/draws.h"

static void draw_aggregate(draw *to) {
    dice *shape = &to->shape, *run = &to->run;
    add(to, "query=mixed shape=%d", (int)below(shape, 1000000));
    add(to, "groups=%d", one_in(shape, 5) ? 0 : (int)any_scale(shape, 300000));
    add(to, "key=%s", PICK(shape, "i32", "i32", "u32", "i64", "u64", "i16", "u8"));
    add(to, "data=%s", PICK(run, "uniform", "zipf", "equal", "rising", "stray"));
    add(to, "values=%s", PICK(run, "signed", "scaled", "special", "spread"));
    draw_extent(to, false, false);
}

static void draw_weighted(draw *to) {
    dice *shape = &to->shape, *run = &to->run;
    add(to, "query=weighted key=%s", any_type(shape)->name);
    add(to, "groups=%d", (int)any_scale(shape, 100000));
    add(to, "%s",
        PICK(shape, "type=f32", "type=f32 out=f64", "type=f64", "type=bf16 out=f32", "type=i8 out=i32",
             "type=u32 out=u64", "type=i16 out=f64"));
    if (one_in(shape, 2)) {
        const char *given = PICK(shape, "edges", "device_bounds");
        add(to, "%s=%s", given, any_type(shape)->name);
    }
    add(to, "data=%s", PICK(run, "uniform", "zipf", "equal", "stray"));
    add(to, "values=%s", PICK(run, "signed", "scaled", "special", "spread"));
    maybe(to, 4, "accumulate");
    maybe(to, 4, "nullable");
    draw_extent(to, false, false);
}

const drawn_call aggregate_draws[] = {
    {"wt_aggregate", "aggregate", draw_aggregate, 3},
    {"weights", "aggregate", draw_weighted, 2},
    {0},
};

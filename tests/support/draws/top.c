/* Draws of the family top. */
#include "tests/support/draws.h"

/* The length of a row is in the problem, by its class. */
static void draw_items(draw *to) {
    add(to, "type=%s data=mixed", any_type(&to->shape)->name);
    draw_extent(to, false, false);
    const uint64_t by = below(&to->shape, 3);
    if (by == 1)
        add(to, "by=length length=%d", (int)any_scale(&to->shape, 40000));
    if (by != 2)
        return;
    add(to, "by=offsets marks=%s", PICK(&to->shape, "i32", "u32", "i64", "u64"));
    add(to, "lengths=%s", PICK(&to->run, "even", "random", "random", "power"));
    add(to, "length=%d margins=%d", 20 + (int)any_scale(&to->run, 30000), one_in(&to->run, 2));
}

static void draw_top_k(draw *to) {
    draw_items(to);
    add(to, "k=%d", (int)any_scale(&to->shape, 1000));
    maybe(to, 2, "descending");
    if (!one_in(&to->run, 4))
        add(to, "indices=%s no_out=%d", PICK(&to->run, "u32", "u64"), one_in(&to->run, 3));
}

static void draw_kth(draw *to) {
    draw_items(to);
    add(to, "rank_count=%d fractions=%d", (int)any_scale(&to->shape, WT_MAX_RANKS), (int)below(&to->run, 3));
}

const drawn_call top_draws[] = {
    {"wt_top_k", "top", draw_top_k, 3},
    {"wt_kth", "top", draw_kth, 2},
    {0},
};

/* Draws of the family top. */
#include "tests/support/draws.h"

/* Gives the greatest k whose results are not many more than the items. A row's length is in the problem, by its class.
 */
static uint64_t draw_items(draw *to) {
    add(to, "type=%s data=mixed", any_type(&to->shape)->name);
    draw_extent(to, false, false);
    const uint64_t by = below(&to->shape, 3);
    if (by == 0)
        return 20000;
    if (by == 1) {
        const uint64_t length = any_scale(&to->shape, 40000);
        add(to, "by=length length=%d", (int)length);
        return 2 * length;
    }
    add(to, "by=offsets marks=%s", PICK(&to->shape, "i32", "u32", "i64", "u64"));
    add(to, "lengths=%s", PICK(&to->run, "even", "random", "random", "power"));
    add(to, "length=%d margins=%d", 20 + (int)any_scale(&to->run, 30000), one_in(&to->run, 2));
    return 300;
}

static void draw_top_k(draw *to) {
    const uint64_t most = draw_items(to);
    add(to, "k=%d", (int)any_scale(&to->shape, most));
    maybe(to, 2, "descending");
    if (!one_in(&to->shape, 4)) {
        add(to, "indices=%s", PICK(&to->shape, "u32", "u64"));
        maybe(to, 3, "no_out");
    }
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

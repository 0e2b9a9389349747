/* Draws of the family sort. */
#include "tests/support/draws.h"

static void draw_segments(draw *to) {
    const uint64_t by = below(&to->shape, 3);
    if (by == 1)
        add(to, "by=length length=%d", (int)any_scale(&to->shape, 60000));
    if (by == 2) {
        add(to, "by=offsets marks=%s", PICK(&to->shape, "i32", "u32", "i64", "u64"));
        add(to, "length=%d", (int)any_scale(&to->run, 30000));
        add(to, "lengths=%s", PICK(&to->run, "even", "random", "power", "mixed", "hollow"));
        add(to, "margins=%d", one_in(&to->run, 2));
    }
}

static void draw_sort(draw *to) {
    dice *shape = &to->shape;
    add(to, "type=%s data=mixed", any_type(shape)->name);
    maybe(to, 2, "descending");
    draw_extent(to, false, false);
    draw_segments(to);

    const int values = one_in(shape, 2) ? 0 : 1 + (int)below(shape, 16), indices = 4 * (int)below(shape, 3);
    add(to, "values=%d indices=%d", values, indices);
    if (values && values % 2 == 0 && one_in(shape, 2))
        add(to, "value_align=%d", 1 + (int)below(shape, 2));
    if (values || indices)
        maybe(to, 3, "no_keys");
    maybe(to, 2, "in_place");
}

const drawn_call sort_draws[] = {
    {"wt_sort", "sort", draw_sort, 4},
    {0},
};

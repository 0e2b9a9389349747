/* Draws of the family gather. */
#include "tests/support/draws.h"

static void draw_gather(draw *to) {
    dice *shape = &to->shape, *run = &to->run;
    add(to, "type=%s", PICK(shape, "i32", "u32", "i64", "u64"));
    for (int width = 1; width <= 16; width *= 2)
        add(to, "width%d=%d", width, one_in(shape, 3));
    if (one_in(shape, 2)) {
        const int size = struct_size(shape);
        add(to, "structs=%d size=%d", 1 + one_in(shape, 3), size);
    }
    maybe(to, 2, "missing");
    draw_extent(to, false, false);
    add(to, "from=%s", PICK(run, "0", "1", "100", "100", "200"));
    add(to, "order=%s", PICK(run, "random", "random", "rising", "constant"));
    add(to, "strays=%d", one_in(run, 2));
    add(to, "wrap=%d", one_in(run, 2));
}

const drawn_call gather_draws[] = {
    {"wt_gather", "gather", draw_gather, 2},
    {0},
};

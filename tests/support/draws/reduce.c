/* Draws of the family reduce. */
#include "tests/support/draws.h"

static void draw_reduce(draw *to) {
    const operands drawn = draw_operator(to, true);
    draw_extent(to, true, !drawn.no_in);
    maybe(to, 4, "fixed_order");
    if (drawn.indexed)
        add(to, "no_out=%d", one_in(&to->run, 4));
}

const drawn_call reduce_draws[] = {
    {"wt_reduce", "reduce", draw_reduce, 8},
    {0},
};

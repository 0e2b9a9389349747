/* Draws of the family scan. */
#include "tests/support/draws.h"

static void draw_scan(draw *to) {
    const operands drawn = draw_operator(to, false);
    draw_extent(to, true, false);
    maybe(to, 2, "exclusive");
    maybe(to, 4, "fixed_order");
    add(to, "total=%d", one_in(&to->run, 2));
    add(to, "in_place=%d", drawn.one_type && one_in(&to->run, 2));
}

const drawn_call scan_draws[] = {
    {"wt_scan", "scan", draw_scan, 6},
    {0},
};

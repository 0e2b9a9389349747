/* Draws of the family axes. */
#include "tests/support/draws.h"

/* The sides' classes are part of the problem, but the count cuts a side short, so a draw meets several problems. */
static void draw_axes(draw *to, bool scans) {
    const operands drawn = draw_operator(to, !scans);
    if (one_in(&to->shape, 3))
        add(to, "nullable=%d", one_in(&to->run, 8) ? 2 : 1);
    add(to, "inner=%d", one_in(&to->shape, 3) ? 1 : (int)any_scale(&to->shape, 300) << below(&to->shape, 4));
    add(to, "length=%d", (int)any_scale(&to->shape, 30000));
    if (drawn.indexed)
        add(to, "indices=%s no_out=%d", PICK(&to->shape, "4", "8"), one_in(&to->run, 4));
    if (scans) {
        add(to, "scans=1 in_place=%d", drawn.one_type && one_in(&to->run, 2));
        maybe(to, 2, "exclusive");
    }
}

static void draw_reduce_axis(draw *to) {
    draw_axes(to, false);
}

static void draw_scan_axis(draw *to) {
    draw_axes(to, true);
}

const drawn_call axes_draws[] = {
    {"wt_reduce_segments", "axes", draw_reduce_axis, 4},
    {"wt_scan_segments", "axes", draw_scan_axis, 3},
    {0},
};

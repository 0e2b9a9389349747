/* Draws of the family bits. */
#include "tests/support/draws.h"

static void draw_count_bits(draw *to) {
    draw_extent(to, false, false);
    draw_share(to);
    add(to, "ragged=%d", !one_in(&to->run, 4));
    add(to, "data=%s", PICK(&to->run, "random", "bursts"));
}

static void draw_bit_indices(draw *to) {
    draw_count_bits(to);
    add(to, "gives=indices indices=%s", PICK(&to->shape, "4", "8"));
}

const drawn_call bits_draws[] = {
    {"wt_count_bits", "bits", draw_count_bits, 1},
    {"wt_bit_indices", "bits", draw_bit_indices, 2},
    {0},
};

/* Draws of the family histogram. */
#include "tests/support/draws.h"

static void draw_histogram(draw *to) {
    dice *shape = &to->shape, *run = &to->run;
    add(to, "type=%s", any_type(shape)->name);
    add(to, "bins=%d", (int)any_scale(shape, 100000));
    if (one_in(shape, 2)) {
        const char *given = PICK(shape, "edges", "device_bounds");
        add(to, "%s=%s", given, any_type(shape)->name);
    }
    const bool closed = one_in(run, 2);
    const int lower = (int)below(run, 50), width = closed && one_in(run, 3) ? 0 : 1 + (int)below(run, 70);
    add(to, "closed_last=%d lower=%d upper=%d", closed, lower, lower + width);
    add(to, "data=%s", PICK(run, "uniform", "constant", "skewed", "on_edges", "near_edges", "bits"));

    const int channels = one_in(shape, 2) ? 1 : 2 + (int)below(shape, 3);
    add(to, "channels=%d active=%d", channels, 1 + (int)below(shape, (uint64_t)channels));
    add(to, "per_channel=%d", one_in(run, 2));
    if (!maybe(to, 4, "accumulate"))
        add(to, "out=%s", PICK(shape, "u32", "u64"));
    draw_extent(to, true, true);
}

const drawn_call histogram_draws[] = {
    {"wt_histogram", "histogram", draw_histogram, 5},
    {0},
};

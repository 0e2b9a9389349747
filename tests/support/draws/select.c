/* Draws of the family select. */
#include "tests/support/draws.h"

#include <string.h>

/* Returns whether they are structs. */
static bool draw_items(draw *to) {
    const bool structs = one_in(&to->shape, 2);
    if (structs)
        add(to, "type=struct bytes=%d", struct_size(&to->shape));
    else
        add(to, "type=%s", any_type(&to->shape)->name);
    add(to, "data=%s", PICK(&to->run, "random", "edges", "bursts"));
    return structs;
}

static void draw_selection(draw *to, const char *rejects) {
    const bool partitions = strcmp(rejects, "none") != 0, structs = draw_items(to);
    const char *test = PICK(&to->shape, "flags", "flags", "mask", "where", structs ? "flags" : "compare");
    add(to, "test=%s rejects=%s", test, rejects);
    draw_share(to);
    draw_extent(to, !partitions, false);
    if (strcmp(test, "compare") == 0) {
        add(to, "compare=%s", PICK(&to->run, "less", "less_equal", "equal", "not_equal", "greater_equal", "greater"));
        add(to, "value=%s", PICK(&to->run, "host", "device"));
    }
    if (one_in(&to->shape, 4))
        add(to, "indices=%s", PICK(&to->shape, "4", "8"));
    maybe(to, 4, "out_mask");

    const bool no_items = maybe(to, 5, "no_items");
    if (no_items && strcmp(test, "where") == 0 && strcmp(rejects, "apart") != 0)
        maybe(to, 2, "no_in");
    if (strcmp(rejects, "back") != 0)
        maybe(to, 3, "in_place");
    add(to, "out_count=%s", PICK(&to->run, "apart", "device_count", no_items ? "apart" : "none"));
}

static void draw_select(draw *to) {
    draw_selection(to, "none");
}

static void draw_partition(draw *to) {
    draw_selection(to, PICK(&to->shape, "back", "apart"));
}

static void draw_unique(draw *to) {
    if (!draw_items(to))
        maybe(to, 4, "equal");
    draw_extent(to, false, false);
    add(to, "test=unique run=%d", (int)any_scale(&to->run, 300));
    add(to, "lengths=%s", PICK(&to->shape, "0", "0", "4", "8"));
    add(to, "values=%s", PICK(&to->shape, "0", "0", "0", "1", "2", "4", "8"));
    add(to, "out_count=%s", PICK(&to->run, "apart", "device_count"));
    maybe(to, 5, "no_items");
    maybe(to, 2, "in_place");
}

const drawn_call select_draws[] = {
    {"wt_select", "select", draw_select, 10},
    {"wt_partition", "select", draw_partition, 5},
    {"wt_unique", "select", draw_unique, 5},
    {0},
};

/* Draws of the family table. */
#include "tests/support/draws.h"

#include <string.h>

/* A job has slots for two further columns with all their outputs. Gives whether the first has numbers. */
static bool draw_columns(draw *to, size_t own_width) {
    const size_t first = 1U << below(&to->shape, 5), second = 1U << below(&to->shape, 6);
    for (size_t width = 1; width <= 16; width *= 2)
        add(to, "width%zu=%d", width, (width == own_width) + (width == first) + (width == second));
    if (second > 16)
        add(to, "structs=1 size=%d", (struct_size(&to->shape) - 1) % 400 + 1);
    return first <= 8;
}

static void draw_table(draw *to) {
    dice *shape = &to->shape;
    const wt_type_info *type = any_type(shape);
    const bool structs = one_in(shape, 4), no_items = maybe(to, 4, "no_items");
    if (structs)
        add(to, "type=struct bytes=%d", (struct_size(shape) - 1) % 400 + 1);
    else
        add(to, "type=%s", type->name);
    const char *test = PICK(shape, "flags", "mask", "where", "where", structs ? "where" : "compare");
    const char *rejects = PICK(shape, "none", "none", "back", "apart", "apart second=1");
    add(to, "test=%s rejects=%s data=%s", test, rejects, PICK(&to->run, "random", "edges", "bursts"));
    if (strcmp(test, "compare") == 0)
        add(to, "compare=%s", PICK(&to->run, "less", "less_equal", "equal", "not_equal", "greater_equal", "greater"));
    else if (no_items)
        maybe(to, 2, "no_in");
    if (draw_columns(to, structs || no_items ? 0 : type->size))
        add(to, "named=%d", (int)below(shape, 3));
    draw_share(to);
    draw_extent(to, strcmp(rejects, "none") == 0, false);
    add(to, "indices=%s", PICK(shape, "0", "0", "4", "8"));
    maybe(to, 4, "out_mask");
    maybe(to, 3, "sparing");
    if (strcmp(rejects, "back") != 0)
        maybe(to, 3, "in_place");
    add(to, "out_count=%s", PICK(&to->run, "apart", "device_count"));
}

const drawn_call table_draws[] = {
    {"wt_select of columns", "table", draw_table, 4},
    {0},
};

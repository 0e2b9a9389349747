/* Draws of the family segments. */
#include "tests/support/draws.h"

static void draw_segments(draw *to, bool scans) {
    const operands drawn = draw_operator(to, !scans);
    draw_extent(to, true, false);
    if (drawn.indexed)
        add(to, "indices=%s no_out=%d", PICK(&to->shape, "4", "8"), one_in(&to->run, 4));
    add(to, "length=%d", (int)any_scale(&to->run, 5000));
    const uint64_t by = below(&to->shape, 5);
    if (by == 0)
        add(to, "by=length");
    else
        add(to, "lengths=%s", PICK(&to->run, "even", "random", "power", "mixed", "hollow"));

    bool over_keys = false;
    if (by == 1 || by == 2) {
        add(to, "by=offsets marks=%s", PICK(&to->shape, "i32", "u32", "i64", "u64"));
        add(to, "margins=%d", one_in(&to->run, 2));
    } else if (by) {
        const bool could_overwrite = scans && drawn.result_size <= 8 && 8 % drawn.result_size == 0;
        over_keys = could_overwrite && maybe(to, 2, "over_keys");
        const wt_type_info *key = any_type(&to->shape);
        while (over_keys && key->size != drawn.result_size)
            key = any_type(&to->shape);
        add(to, "by=keys marks=%s", key->name);
        if (!scans)
            maybe(to, 2, "out_keys");
    }
    if (scans) {
        add(to, "scans=1 in_place=%d", drawn.one_type && !over_keys && one_in(&to->run, 2));
        maybe(to, 2, "exclusive");
    }
}

static void draw_reduce_segments(draw *to) {
    draw_segments(to, false);
}

static void draw_scan_segments(draw *to) {
    draw_segments(to, true);
}

const drawn_call segments_draws[] = {
    {"wt_reduce_segments", "segments", draw_reduce_segments, 7},
    {"wt_scan_segments", "segments", draw_scan_segments, 7},
    {0},
};

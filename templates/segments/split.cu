// How segments/strips.cu deals its items and boundaries to strips, one for each working warp of the grid.
//
// Strips start at equal steps through the items, which keeps their loads aligned. Where many boundaries lie close
// together, that would give some strips far more work. So a strip's items and boundaries together may differ only so
// much from an equal share. Beyond that, its start moves along the merged list of the two, as in a merge path.
//@ include("segments/boundaries.cu")

// A point on the merge path: how many items and how many boundaries come before it.
struct point {
    position item, boundary;
};

// How far apart the even starts are, with STRIPS to a block.
template <u32 STRIPS> DEVICE position strip_step(const boundaries &list) {
    constexpr u32 GRAIN = 256, LEAST = $geometry.tile_items / STRIPS;
    const position strips = gridDim.x * STRIPS;
    if (list.span() <= strips * LEAST)
        return LEAST;
    return ((list.span() - 1) / (strips * GRAIN) + 1) * GRAIN;
}

// The start of the strip whose even start is `even`. Its items and boundaries together are within `slack` of its share.
DEVICE point split_at(const boundaries &list, position even, position slack) {
    if (even == 0)
        return {0, 0};
    //@ if problem.by == "length" then
    return even < list.items ? point{even, list.rank(even)} : point{list.items, list.count};
    //@ else
    if (even >= list.span())
        return {list.items, list.count};
    const position item = min(even, list.items), share = list.guess(even);
    const position found = list.search(share, item, [=](position index, position place) {
        return (place <= item && place + index < item + share + slack) || place + index + slack < item + share;
    });
    if (RARELY(found > share + slack))
        return {item - min(item, found - share - slack), found};
    if (RARELY(found + slack < share))
        return {min(item + share - slack - found, list.items), found};
    return {item, found};
    //@ end
}

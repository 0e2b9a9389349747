// The mailbox as a row of boxes for tiles' totals. A box is read only if its tile is full, so its value is never
// padding and is posted without a flag for that: see block/leading.cu.
//@ include("block/tiles.cu")
//@ include("block/mailbox.cu")

// The words from one box to the next. In a grid of up to `spread_tiles`, all tiles wait at once, so boxes are a cache
// line apart.
DEVICE u32 box_stride() {
    constexpr u32 WORDS = $(geometry.box_bytes // 8), LINE_WORDS = 16;
    constexpr u32 SPREAD_TILES = $(geometry.spread_tiles or 0);
    return SPREAD_TILES && gridDim.x <= SPREAD_TILES ? max(WORDS, LINE_WORDS) : WORDS;
}

DEVICE u64 *box_at(const scratch_args &scratch, u64 index) {
    return mailbox_words(scratch) + index * box_stride();
}

// Boxes come in groups of 32 * PER_LANE, of which each lane of a reader takes PER_LANE in a row. They are dealt out so
// that each of the warp's loads is contiguous: every block reads the same few lines, and L2 serves a line only so fast.
template <u32 PER_LANE> DEVICE u64 *box_in_group(const scratch_args &scratch, u64 group, u32 member) {
    return box_at(scratch, group * 32 * PER_LANE + member % PER_LANE * 32 + member / PER_LANE);
}

// Each lane passes the first of its boxes. The whole warp waits until the first `wanted` of all its boxes have
// `staged_tag`, and leaves their values in `held`, for a prefix_tree.
template <u32 PER_LANE> DEVICE void collect(value (&held)[PER_LANE], const u64 *own, u32 wanted, u32 staged_tag) {
    const i32 mine = (i32)(wanted - lane() * PER_LANE);
    box_for<bare_value> seen[PER_LANE] = {};
    for (u32 missing = mine > 0; missing;) {
        // With a condition on each load, the compiler makes each wait for the one before.
#pragma unroll
        for (u32 k = 0; k < PER_LANE; k++)
            seen[k] = box_for<bare_value>::read(own + k * 32 * box_stride());
        missing = 0;
#pragma unroll
        for (i32 k = PER_LANE - 1; k >= 0; k--)
            missing = k < mine ? missing | seen[k].mismatch(staged_tag) : 0;
    }
#pragma unroll
    for (i32 k = 0; k < (i32)PER_LANE; k++)
        held[k] = k < mine ? from_bare(seen[k].contents(bare(neutral()))) : neutral();
    __syncwarp();
}

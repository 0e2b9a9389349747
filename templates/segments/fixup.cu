// The fix-up for the segments of a reduce that span ranges of the items. Each range leaves its partial results for the
// segments that cross its two ends. A block combines those of its own ranges, and the last block to start combines
// those of all the blocks. Nothing else ever waits, and the grouping is fixed by the grid.
//@ include("segments/value.cu")
//@ include("block/mailbox.cu")

// The partial results of one range, or of several in a row.
struct carry_pair {
    value carry_out;       // its share of the segment that is open at its end
    inner::value carry_in; // its share of a segment that began earlier and ends here
    position carry_in_end; // the boundary at which that one ends; 0 for none
};

DEVICE carry_pair no_carries() {
    return {neutral(), inner::neutral(), 0};
}

// Each lane passes the carries of one range, in order. This writes each segment that lies wholly within the warp's
// ranges, and gives lane 31 the carries of all those ranges as one.
DEVICE carry_pair fix_up(const segments_args &args, carry_pair own) {
    const value through = wt::scan_lanes(own.carry_out, [](const value &a, const value &b) { return combine(a, b); });
    const value before = before_lane(through);
    if (own.carry_in_end)
        own.carry_in = inner::combine(before.open, own.carry_in);
    if (own.carry_in_end && before.heads)
        write_result(args, own.carry_in_end - 1, own.carry_in);
    const u32 first = __ffs(__ballot_sync(ALL_LANES, own.carry_out.heads != 0) | 1u << 31) - 1;
    return {through, shuffle(own.carry_in, first), shuffle(own.carry_in_end, first)};
}

DEVICE u64 *carries_box(const scratch_args &scratch, u32 block) {
    return mailbox_words(scratch) + block * BOX_WORDS<carry_pair>;
}

// Waits for the carries that `block` posts. A `block` from `blocks` on has none.
DEVICE carry_pair await_carries(const scratch_args &scratch, u32 block, u32 blocks, u32 tag) {
    carry_pair posted = no_carries();
    while (block < blocks && !peek(carries_box(scratch, block), posted, tag)) {
    }
    return posted;
}

// For the whole of the block that drew the last ticket. A grid has at most THREADS blocks.
DEVICE void fix_up_blocks(const segments_args &args, u32 tag, room_for<carry_pair, WARPS> &shared) {
    carry_pair own = await_carries(args.scratch, threadIdx.x, gridDim.x, tag);
    if (!__syncthreads_or(own.carry_in_end != 0))
        return;
    own = fix_up(args, own);
    if (gridDim.x <= 32)
        return;
    if (lane() == 31)
        shared[warp()] = own;
    __syncthreads();
    if (warp() == 0)
        fix_up(args, lane() < WARPS ? shared[lane()] : no_carries());
}

// The merge in which blocks add their counts up in scratch. Each bin has a 64-bit tally, whose upper half counts the
// blocks that have added to it. The block that comes last writes the bin and clears the tally. So no block waits for
// another, and the output need not be zeroed.
//@ include("histogram/bin_totals.cu")

// L2 takes the additions to one line one at a time, so each sector of tallies lies well apart from the next.
DEVICE u64 *tally_of(const histogram_args &args, u32 place) {
    return (u64 *)args.scratch.zeroed + place / 4 * $(geometry.layout.sector_step // 8) + place % 4;
}

DEVICE void open_merge(const histogram_args &args) {
    if (blockIdx.x == 0)
        visit_places([&](u32, u32 place) { ptx_prefetch(tally_of(args, place)); });
    open_bin_totals();
}

DEVICE void merge(const histogram_args &args) {
    close_bin_totals(args);
    u64 tallies[OWN_PLACES] = {};
    visit_places([&](u32 turn, u32 place) {
        const u64 own = 1ull << 32 | bin_total(place);
        if (is_bin(args, place))
            tallies[turn] = atomicAdd(tally_of(args, place), own) + own;
    });
    visit_places([&](u32 turn, u32 place) {
        if (tallies[turn] >> 32 == gridDim.x) {
            output_of(args, place) = (u32)tallies[turn];
            *tally_of(args, place) = 0;
        }
    });
}

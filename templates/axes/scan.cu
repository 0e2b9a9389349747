// The variants `direct` and `staged`: a scan down columns, of which a scan of rows is the case of one column. A tile is
// whole slabs where they fit, and then needs nothing from any other tile. A longer slab is cut into tiles, whose totals
// axes/tree.cu or axes/turns.cu passes on.
//@ include(cluster > 0 and "axes/turns.cu" or "axes/tree.cu")

KERNEL wt_scan_down(const __grid_constant__ segments_args args, u32 strips, u32 lines, u32 tiles, u32 tile_rows,
                    u64 band_rows) {
    //@ if geometry.across then
    constexpr u32 ACROSS = $geometry.across;
    const stand own = {ACROSS, THREADS / ACROSS, threadIdx.x / ACROSS, threadIdx.x % ACROSS};
    //@ else
    const u32 across = (u32)args.inner / WIDTH, y = small_quotient(threadIdx.x, across);
    const stand own = {across, small_quotient(THREADS, across), y, threadIdx.x - y * across};
    //@ end
    open_operator(args.input);
    scan_tiles(args, {strips, lines, $(geometry.may_cut and "tiles" or 1), tile_rows, (position)band_rows}, own);
}

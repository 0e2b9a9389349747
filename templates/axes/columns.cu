// The reduce down columns, in which `down` threads share each column of a slab. A block has as many slabs as it has
// threads for. Where that makes too few blocks, several share the rows.
//@ include("axes/folds.cu")
//@ include("axes/down.cu")
//@ include("axes/splits.cu")

KERNEL wt_columns(const __grid_constant__ segments_args args, u32 across, u32 down, u32 slabs, u32 strips) {
    const u32 line = small_quotient(threadIdx.x, across), x = threadIdx.x - line * across;
    const u32 place = small_quotient(line, down), y = place < slabs ? line - place * down : THREADS; // or left over
    const u32 band = quotient(blockIdx.x, strips);
    const own_columns own(args, blockIdx.x - band * strips, across, x);
    const position slab = (position)band * slabs + place;
    const bool works = y < down && slab < (position)args.outer && own.has(0);
    open_operator(args.input);
    enter_kernel();

    split share(args.scratch);
    const own_rows rows(args.length, share.is_shared() ? blockIdx.y : 0, share.is_shared() ? gridDim.y : 1, y, down);
    cell sum = works && rows.first < rows.end ? fold_rows(args, slab, own, rows) : cell();
    reduce_down(sum, y, down, across);
    if (share.is_shared()) {
        const bool waits = share.meet();
        const auto box_of = [&](u32 block) { return share.box_of<cell>(block, x, across); };
        if (y == 0)
            post(box_of(blockIdx.y), sum, share.tag);
        if (!waits)
            return;
        sum = collect_down<64>(gridDim.y, y, down, across, share.tag, box_of);
    }
    if (works && y == 0)
        write_cell(args, slab, own, sum);
}

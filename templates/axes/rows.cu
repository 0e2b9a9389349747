// The reduce of rows of one length, for operators that commute. Each row gets `lanes` threads, a power of two up to the
// whole block, and where the rows are few it gets several blocks.
//@ include("segments/folds.cu")
//@ include("axes/splits.cu")

// With more than a warp for each row, thread k of the block gets the total of its row k.
DEVICE inner::value join_warps(const inner::value &own, u32 warps) {
    __shared__ room_for<inner::value, WARPS> sums;
    const inner::value of_warp = reduce_team(own, 32);
    if (lane() == 0)
        sums[warp()] = of_warp;
    __syncthreads();
    if (warp() > 0)
        return own;
    return shuffle(reduce_team(lane() < WARPS ? sums[lane()] : inner::neutral(), warps), lane() * warps);
}

KERNEL wt_rows(const __grid_constant__ segments_args args, u32 given_lanes) {
    const u32 lanes = $(geometry.lanes or "given_lanes");
    const u32 bits = 31 - __clz(lanes), member = threadIdx.x & (lanes - 1), block_rows = THREADS >> bits;
    const position length = args.length, first_row = (position)blockIdx.x * block_rows;
    open_operator(args.input);
    enter_kernel();

    split share(args.scratch);
    const position count = input_count(args.input);
    // A row past the end is empty.
    const auto row_at = [&](u32 place) {
        const position first =
            first_row + place < (position)args.outer ? min((first_row + place) * length, count) : count;
        return item_range{first_row + place, first, min(first + length, count)};
    };
    item_range own = row_at(threadIdx.x >> bits);
    const u32 blocks = share.is_shared() ? gridDim.y : 1, block = share.is_shared() ? blockIdx.y : 0;
    inner::value sum =
        folder(args.input, count).fold<$geometry.has_few_batches>(own, block * THREADS + member, blocks * lanes);

    bool leads = member == 0;
    if (lanes <= 32) {
        sum = reduce_team(sum, lanes);
    } else {
        sum = join_warps(sum, lanes / 32);
        own = row_at(threadIdx.x), leads = threadIdx.x < block_rows;
    }
    if (share.is_shared()) {
        const bool waits = share.meet();
        if (leads)
            post(share.box_of<inner::value>(block, 0, 1), sum, share.tag);
        if (!waits)
            return;
        sum = inner::neutral();
        while (threadIdx.x < blocks && !peek(share.box_of<inner::value>(threadIdx.x, 0, 1), sum, share.tag - 1)) {
        }
        sum = blocks <= 32 ? reduce_team(sum, blocks) : join_warps(sum, WARPS);
    }
    if (leads && own.length())
        write_result(args, own.segment, sum);
}

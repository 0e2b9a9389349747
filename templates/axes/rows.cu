// The variant `rows`: a reduce of rows of one length, for operators that commute. Each row gets `lanes` threads, a
// power of two up to the whole block, and where the rows are few it gets several blocks.
//@ include("segments/folds.cu")
//@ include("axes/splits.cu")

// Lane 0 gets the total of the first `lanes` lanes. Any others hold the neutral.
DEVICE part join_warp(const part &own, u32 lanes) {
    //@ if problem.operator.indexed and problem.value_size == 8 and device.arch >= 80 then
    const u32 best = __reduce_max_sync(ALL_LANES, own.value.best);
    return {{best, __reduce_min_sync(ALL_LANES, own.value.best == best ? own.value.index : NO_RANK)}};
    //@ else
    return join_lanes(own, 1, lanes);
    //@ end
}

// The first thread of each `lanes`, which are several warps, gets their total.
DEVICE part join_warps(const part &own, u32 lanes) {
    __shared__ room_for<part, WARPS> sums;
    const part of_warp = join_warp(own, 32);
    if (lane() == 0)
        sums[warp()] = of_warp;
    __syncthreads();
    if (threadIdx.x & (lanes - 1))
        return own;
    return join_parts<part, WARPS>(lanes / 32, [&](u32 k) { return sums[warp() + k]; });
}

//@ if cluster > 1 then
__shared__ inbox<part, CLUSTER * WARPS> received;

// Thread 0 of the cluster's first block gets the total of all its threads.
DEVICE part join_cluster(const part &own) {
    constexpr u32 ALL_WARPS = CLUSTER * WARPS;
    const part of_warp = join_warp(own, 32);
    await_inboxes();
    if (lane() == 0)
        received.send(0, split::rank() * WARPS + warp(), of_warp);
    if (split::rank() > 0 || warp() > 0)
        return own;
    received.wait(0);
    __syncwarp();
    part sum = lane() < ALL_WARPS ? received.values[lane()] : part();
#pragma unroll
    for (u32 first = 32; first < ALL_WARPS; first += 32)
        sum.append(received.values[first + lane()]);
    return join_warp(sum, ALL_WARPS);
}
//@ end

KERNEL wt_rows(const __grid_constant__ segments_args args, u32 given_lanes) {
    const u32 lanes = $(geometry.lanes or "given_lanes");
    const u32 bits = 31 - __clz(lanes), member = threadIdx.x & (lanes - 1), block_rows = THREADS >> bits;
    const position length = args.length, first_row = (position)split::group() * block_rows;
    //@ if cluster > 1 then
    if (threadIdx.x == 0)
        received.prepare(CLUSTER * WARPS);
    open_inboxes();
    //@ end
    open_operator(args.input);
    enter_kernel();

    split share(args.scratch, 1);
    const position count = input_count(args.input);
    const position row = first_row + (threadIdx.x >> bits);
    const position first = row < (position)args.outer ? min(row * length, count) : count; // a row past the end is empty
    const item_range own = {row, first, min(first + length, count)};
    pivot origin;
    if (own.length())
        origin.load(args.input, first);
    const u32 place = split::block() * THREADS + member, places = split::blocks() * lanes;
    const inner::value folded = folder(args.input, count).fold<$geometry.has_few_batches>(own, place, places);
    part sum = $(not geometry.has_pivots) || own.length() ? origin.part_of(args.input, folded) : part();

    //@ if cluster > 1 then
    sum = join_cluster(sum);
    if (split::rank() > 0)
        return;
    //@ else
    sum = lanes > 32 ? join_warps(sum, lanes) : lanes == 32 ? join_warp(sum, 32) : join_lanes(sum, 1, lanes);
    //@ end
    if (split::clusters() > 1) {
        const bool waits = share.meet();
        if (member == 0)
            post(share.box_of(blockIdx.y, 0), sum, share.tag);
        if (!waits)
            return;
        sum = {};
        while (threadIdx.x < gridDim.y && !peek(share.box_of(threadIdx.x, 0), sum, share.tag - 1)) {
        }
        __syncwarp(); // lanes that have diverged shuffle far more slowly
        sum = gridDim.y <= 32 ? join_warp(sum, 32) : join_warps(sum, THREADS);
    }
    if (member == 0 && own.length())
        write_result(args, row, origin.value_of(args.input, sum, own.length()));
}

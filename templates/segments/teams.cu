// The reduce by offsets or by a length for small inputs, whose time is the length of the chain of instructions: no
// search, no scratch and no block that waits. A team of lanes, as many as suit the mean length, takes each segment. One
// that is too long for its team goes to the whole warp, and one too long for that to the whole block. A few
// segments get a block each.
//@ include("segments/boundaries.cu")
//@ include("segments/folds.cu")

constexpr u32 THREAD_ITEMS = $(geometry.tile_items // threads);
constexpr u32 MOST_LANE_ITEMS = 16, MOST_WARP_ITEMS = 1024;

DEVICE stretch stretch_of(const boundaries &list, position segment) {
    const position first = list.at(segment);
    return {segment, first, max(first, list.at(segment + 1))};
}

// The whole warp calls it, and each team of `lanes` lanes passes its own segment, if it `exists`.
DEVICE void reduce_by_team(const segments_args &args, const origin &start, const stretch &own, u32 lanes, bool exists) {
    const u32 member = lane() & (lanes - 1);
    const inner::value sum = gather(fold_items(args.input, own.first + member, exists ? own.end : 0, lanes), lanes);
    if (exists && member == 0)
        ((result *)args.out)[own.segment] = own.first < own.end ? start.close(sum) : start.empty;
}

// The whole block passes one segment, which is longer than a pack.
DEVICE void reduce_together(const segments_args &args, const origin &start, const stretch &of, u32 turn) {
    const inner::value sum = fold_together(args.input, of, turn);
    if (threadIdx.x == 0)
        ((result *)args.out)[of.segment] = start.close(sum);
}

// In both, the threads that `hand_over` pass their segments.
DEVICE void reduce_by_warp(const segments_args &args, const origin &start, const stretch &own, bool hand_over) {
    for (u32 waiting = __ballot_sync(ALL_LANES, hand_over); RARELY(waiting); waiting &= waiting - 1) {
        const stretch next = shuffle(own, __ffs(waiting) - 1);
        const inner::value sum = fold_packs<32>(args.input, next, lane());
        if (lane() == 0)
            ((result *)args.out)[next.segment] = start.close(sum);
    }
}

DEVICE void reduce_by_block(const segments_args &args, const origin &start, const stretch &own, bool hand_over) {
    __shared__ stretch waiting[THREADS];
    __shared__ u32 masks[WARPS];
    const u32 mask = __ballot_sync(ALL_LANES, hand_over);
    if (hand_over)
        waiting[threadIdx.x] = own;
    if (lane() == 0)
        masks[warp()] = mask;
    if (!RARELY(__syncthreads_or(hand_over)))
        return;

    u32 turn = 0;
    for (u32 warps = __ballot_sync(ALL_LANES, lane() < WARPS && masks[lane()]); warps; warps &= warps - 1) {
        const u32 from = __ffs(warps) - 1;
        for (u32 lanes = masks[from]; lanes; lanes &= lanes - 1, turn ^= 1)
            reduce_together(args, start, waiting[32 * from + __ffs(lanes) - 1], turn);
    }
    __syncthreads();
}

DEVICE void reduce_one(const segments_args &args, const origin &start, const stretch &own) {
    if (own.end - own.first > 32 * LOADS)
        reduce_together(args, start, own, 0);
    else if (warp() == 0)
        reduce_by_team(args, start, own, 32, true);
}

DEVICE void reduce_many(const segments_args &args, const origin &start, const boundaries &list) {
    // Neighbouring warps' segments go to different blocks, which spreads long ones.
    const u32 bits = args.team_bits, lanes = 1 << bits;
    const position own_team = ((position)(warp() * gridDim.x + blockIdx.x) * 32 + lane()) >> bits;
    for (position done = 0; done + 1 < list.count; done += (position)gridDim.x * (THREADS >> bits)) {
        const bool exists = done + own_team + 1 < list.count, leads = (lane() & (lanes - 1)) == 0;
        const stretch own = exists ? stretch_of(list, done + own_team) : stretch{};
        const position length = own.end - own.first;
        // A warp takes its longer segments one by one, so where several are not much longer their teams keep them.
        const u32 usual = MOST_LANE_ITEMS * lanes;
        const bool stretches = __popc(__ballot_sync(ALL_LANES, leads && length > usual && length <= 4 * usual)) > 1;
        const bool fits = length <= (stretches ? 4 * usual : usual);
        reduce_by_team(args, start, own, lanes, exists && fits);
        reduce_by_warp(args, start, own, leads && !fits && length <= MOST_WARP_ITEMS);
        reduce_by_block(args, start, own, leads && length > MOST_WARP_ITEMS);
    }
}

KERNEL wt_segments(const __grid_constant__ segments_args args) {
    // All the items set out for L2 while the offsets are on their way.
    const position nearby = ((position)blockIdx.x * THREADS + threadIdx.x) * THREAD_ITEMS;
    if (nearby < (position)args.input.count)
        ptx_prefetch(item_address(args.input, nearby));
    //@ if problem.by == "offsets" then
    if (nearby < (position)args.boundaries)
        ptx_prefetch((const boundaries::offset *)args.marks + nearby);
    //@ end
    enter_kernel();

    const boundaries list(args, input_count(args.input));
    const origin start(args.init);
    if (list.count > gridDim.x + 1)
        reduce_many(args, start, list);
    else if (blockIdx.x + 1 < list.count)
        reduce_one(args, start, stretch_of(list, blockIdx.x));
}

// The reduce by offsets or by a length for small inputs, whose time is the length of the chain of instructions: no
// search, no scratch and no block that waits. A team of lanes, as many as suit the mean length, takes each segment. One
// that is too long for its team goes to the whole warp, and one too long for that to the whole block.
//@ include("segments/boundaries.cu")
//@ include("block/pack.cu")
//@ include("block/shuffle.cu")

constexpr u32 LOADS = $loads, VECTORS = $vectors; // that a lane has in flight: of single items, and of packs
constexpr u32 MOST_LANE_ITEMS = 16, MOST_WARP_ITEMS = 1024;

struct stretch {
    position segment, first, end;
};

// The first of each `lanes` lanes gets their total.
DEVICE inner::value gather(inner::value own, u32 lanes) {
#pragma unroll
    for (u32 distance = 1; distance < 32; distance *= 2) {
        if (distance >= lanes)
            break;
        const inner::value other = shuffle_down(own, distance);
        if (OPERATOR_IS_PURE || lane() % (2 * distance) == 0)
            own = inner::combine(own, other);
    }
    return own;
}

// Every `step`th item from `first` on, COUNT at a time.
template <u32 COUNT> DEVICE inner::value fold_items(const input_args &input, position first, position end, u32 step) {
    inner::value sum = inner::neutral();
#pragma unroll 1
    for (; first < end; first += COUNT * step) {
        words_of<item> loaded[COUNT] = {};
#pragma unroll
        for (u32 k = 0; k < COUNT; k++)
            if (first + k * step < end)
                loaded[k] = to_words(load_item(item_address(input, first + k * step)));
#pragma unroll
        for (u32 k = 0; k < COUNT; k++)
            if (first + k * step < end)
                sum = inner::combine(sum, inner::take(input, bits_as<item>(loaded[k]), first + k * step));
    }
    return sum;
}

// The share that one of MEMBERS threads has in a segment longer than a pack. Lane 0 gets its warp's total.
template <u32 MEMBERS> DEVICE inner::value fold_packs(const input_args &input, const stretch &of, u32 member) {
    const position body = of.first + items_before_pack(item_address(input, of.first));
    const position tail = of.end - (of.end - body) % PACK_ITEMS;
    const position edge = member < PACK_ITEMS ? of.first + member : tail + member - PACK_ITEMS;
    const bool has_edge = edge < (member < PACK_ITEMS ? body : of.end);
    const words_of<item> edge_item = has_edge ? to_words(load_item(item_address(input, edge))) : words_of<item>{};

    constexpr u32 STEP = MEMBERS * PACK_ITEMS, COUNT = PACK_ITEMS > 4 ? 4 : MEMBERS > 32 ? VECTORS : 8;
    inner::value sum = inner::neutral();
#pragma unroll 1
    for (position first = body + member * PACK_ITEMS; first < tail; first += COUNT * STEP) {
        pack loaded[COUNT] = {};
#pragma unroll
        for (u32 k = 0; k < COUNT; k++)
            if (first + k * STEP < tail)
                loaded[k] = load_pack(item_address(input, first) + k * STEP);
#pragma unroll
        for (u32 k = 0; k < COUNT; k++) {
            if (first + k * STEP >= tail)
                continue;
            inner::value packed = inner::neutral();
#pragma unroll
            for (u32 j = 0; j < PACK_ITEMS; j++)
                packed = inner::combine(packed, inner::take(input, item_in(loaded[k], j), first + k * STEP + j));
            sum = inner::combine(sum, packed);
        }
    }
    if (has_edge)
        sum = inner::combine(sum, inner::take(input, bits_as<item>(edge_item), edge));
    return gather(sum, 32);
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
    __shared__ room_for<inner::value, WARPS> totals[2];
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
        for (u32 lanes = masks[from]; lanes; lanes &= lanes - 1, turn ^= 1) {
            const stretch next = waiting[32 * from + __ffs(lanes) - 1];
            const inner::value part = fold_packs<THREADS>(args.input, next, threadIdx.x);
            if (lane() == 0)
                totals[turn][warp()] = part;
            __syncthreads();
            if (warp() > 0)
                continue;
            const inner::value sum = gather(lane() < WARPS ? totals[turn][lane()] : inner::neutral(), WARPS);
            if (lane() == 0)
                ((result *)args.out)[next.segment] = start.close(sum);
        }
    }
    __syncthreads();
}

KERNEL wt_segments(const __grid_constant__ segments_args args) {
    // Neighbouring warps' segments go to different blocks, which spreads long ones.
    const u32 bits = args.team_bits, lanes = 1 << bits, member = lane() & (lanes - 1);
    const position own_team = ((position)(warp() * gridDim.x + blockIdx.x) * 32 + lane()) >> bits;

    // All the items set out for L2 while the offsets are on their way.
    const position nearby = ((position)blockIdx.x * THREADS + threadIdx.x) * $items;
    if (nearby < (position)args.input.count)
        ptx_prefetch(item_address(args.input, nearby));
    //@ if problem.by == "offsets" then
    if (own_team < (position)args.boundaries)
        ptx_prefetch((const boundaries::offset *)args.marks + own_team);
    //@ end
    enter_kernel();

    const boundaries list(args, input_count(args.input));
    const origin start(args.init);
    for (position done = 0; done + 1 < list.count; done += (position)gridDim.x * (THREADS >> bits)) {
        stretch own = {done + own_team, 0, 0};
        const bool exists = own.segment + 1 < list.count;
        if (exists)
            own.first = list.at(own.segment), own.end = max(own.first, list.at(own.segment + 1));
        const position length = own.end - own.first;
        const bool fits = length <= MOST_LANE_ITEMS * lanes, leads = exists && member == 0;

        const inner::value sum = gather(fold_items<LOADS>(args.input, own.first + member, fits ? own.end : 0, lanes), lanes);
        if (leads && fits)
            ((result *)args.out)[own.segment] = length ? start.close(sum) : start.empty;
        reduce_by_warp(args, start, own, leads && !fits && length <= MOST_WARP_ITEMS);
        reduce_by_block(args, start, own, leads && length > MOST_WARP_ITEMS);
    }
}

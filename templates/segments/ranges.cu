// The variant `ranges`: a reduce by offsets or by a length in which each block takes one range of the segments.
//
// If the shares of segments/sample.cu have about as many items each, they are the ranges, and the blocks need no search
// and no scratch. Otherwise each block searches for an equal part of the work. Long segments are then split between
// blocks, and joined by a fix-up.
//@ include("segments/sample.cu")
//@ include("segments/whole.cu")
//@ include("segments/fixup.cu")
//@ if device.arch >= 80 then include("arch/touch.cu") end

constexpr u32 SPLIT_ITEMS = $(math.max((8 << 10) // problem.item.size, 128)); // a longer segment may be split
constexpr u32 SPARE_ITEMS = 4 * SPLIT_ITEMS; // this many items above the mean cost a block less than a search

// How much of a block's range is prefetched. More on its way to L2 would delay the offsets that the search needs.
constexpr u32 L2_BYTES = 16 << 10, L1_BYTES = 32 << 10;

// Where one range ends and the next starts.
struct border {
    position segment; // the first that does not end before it
    position item;    // where that starts, or is split
    bool splits;
};

// Starts the first of `count` elements on their way to L2.
template <class Element> DEVICE void prefetch_from(const Element *first, position count) {
    constexpr u32 STRIDE = sizeof(Element) < 128 ? 128 / sizeof(Element) : 1;
    const u32 end = min(count, (position)(L2_BYTES / sizeof(Element)));
#pragma unroll 1
    for (u32 place = threadIdx.x * STRIDE; place < end; place += THREADS * STRIDE)
        ptx_prefetch(first + place);
}

// As prefetch_from, but to L1. A warp reads its segments one after another, and would otherwise wait for L2 each time.
// OF_ITEMS only makes two instances, so that the items and the offsets have separate `sinks`.
template <bool OF_ITEMS, class Element> DEVICE void touch_from(const Element *first, position count) {
    //@ if device.arch >= 80 then
    __shared__ u32 sinks[L1_BYTES / 32];
    const u32 end = min(count, (position)(L1_BYTES / sizeof(Element))) * sizeof(Element);
#pragma unroll 1
    for (u32 place = threadIdx.x * 32 + (0 - (u32)(u64)first) % 4; place + 4 <= end; place += THREADS * 32)
        ptx_touch(sinks + place / 32, (const u32 *)((const u8 *)first + place));
    //@ end
}

// Starts the offsets of the block's share, and the items that it would have if all were equal, on their way to L2.
DEVICE void prefetch_share(const sample &probes, position mean_items) {
    const boundaries &list = probes.list;
    const position first_item = blockIdx.x * mean_items;
    //@ if problem.by == "offsets" then
    const position first = probes.first_of(blockIdx.x);
    prefetch_from((const boundaries::offset *)list.args.marks + first, probes.first_of(blockIdx.x + 1) + 1 - first);
    //@ end
    if (threadIdx.x == THREADS - 32)
        ptx_prefetch(list.args.scratch.tagged), ptx_prefetch(carries_box(list.args.scratch, blockIdx.x));
    if (HAS_ITEMS && first_item < list.items)
        prefetch_from(item_address(list.args.input, first_item), min(mean_items, list.items - first_item));
}

// Finds the two borders of the block's part of the work, as in a merge path in which a segment counts as a few items.
// Returns how large a part is. The whole block searches for both at once.
DEVICE position search_borders(const sample &probes, border (&found)[2]) {
    const boundaries &list = probes.list;
    const u32 weight = min(lane_bits(list.items, list.count), 4u);
    const position step = over_blocks(list.items + (probes.segments << weight));
    const auto is_before = [&](u32 side, position index, boundaries::offset loaded) {
        return list.clamp(loaded) + (index << weight) <= (blockIdx.x + side) * step;
    };

    // For each side, the last boundary that is before it lies within `width` from `last`.
    position last[2];
#pragma unroll
    for (u32 side = 0; side < 2; side++)
        last[side] = probes.first_of(__syncthreads_count(
            threadIdx.x < gridDim.x && is_before(side, probes.first_of(threadIdx.x + 1), probes.high)));
#pragma unroll 1
    for (position width = probes.share; width > 1;) {
        const position stride = (width - 1) / THREADS + 1, ahead = (threadIdx.x + 1) * stride;
        boundaries::offset loaded[2];
#pragma unroll
        for (u32 side = 0; side < 2; side++)
            loaded[side] = list.load(min(last[side] + min(ahead, width), probes.segments));
#pragma unroll
        for (u32 side = 0; side < 2; side++)
            last[side] += stride * __syncthreads_count(ahead < width && last[side] + ahead <= probes.segments &&
                                                       is_before(side, last[side] + ahead, loaded[side]));
        width = stride;
    }
#pragma unroll
    for (u32 side = 0; side < 2; side++) {
        const position first = list.at(last[side]), end = list.at(min(last[side] + 1, probes.segments));
        const position work = (blockIdx.x + side) * step, before = last[side] << weight;
        const position item = min(work - min(work, before), end) / 32 * 32;
        const bool splits = item > first && end > first + SPLIT_ITEMS;
        found[side] = {last[side], splits ? item : first, splits};
    }
    return step;
}

// Thread 0 gets the block's shares of the segments that its borders split.
DEVICE carry_pair reduce_shares(const whole_segments &whole, const border &from, const border &to) {
    __shared__ room_for<inner::value, WARPS> sums[2];
    const bool is_within = from.segment == to.segment, ends_one = from.splits && !is_within;
    carry_pair carries = {
        {inner::neutral(), !is_within || !from.splits}, inner::neutral(), ends_one ? from.segment + 1 : 0};
#pragma unroll 1
    for (u32 side = !ends_one; side < 1u + to.splits; side++) {
        const position boundary = whole.list.at(side ? to.segment : min(from.segment + 1, whole.list.count - 1));
        const position first = side ? max(boundary, from.item) : from.item, end = side ? to.item : boundary;
        const item_range share = {0, first, min(max(first, end), first + whole.queue.most_items)};
        const inner::value sum = reduce_by_block(whole.items, share, sums[side]);
        if (side)
            carries.carry_out.open = sum;
        else
            carries.carry_in = sum;
    }
    return carries;
}

// Gives the block its range where the segments are not even, and returns the whole segments in it. If the range had to be
// searched for, the block also posts its carries, under the ticket that it leaves in `held`.
DEVICE dealt_segments take_range(const whole_segments &whole, const sample &probes, bool &is_shared, ticket &held) {
    const boundaries &list = whole.list;
    const scratch_args &scratch = list.args.scratch;
    position step = over_blocks(list.items);
    prefetch_share(probes, step);
    step += step / 16;
    is_shared = !probes.is_balanced(step + SPARE_ITEMS);
    const u64 drawn = is_shared && threadIdx.x == 0 ? draw_ticket(scratch) : 0;

    border borders[2] = {{probes.first_of(blockIdx.x)}, {probes.first_of(blockIdx.x + 1)}};
    border &from = borders[0], &to = borders[1];
    if (is_shared)
        step = search_borders(probes, borders);
    else
        from.item = list.at(from.segment), to.item = list.at(to.segment);
    const position first = min(from.segment + from.splits, to.segment), segments = to.segment - first;
    position items = min(to.item - min(from.item, to.item), step + SPARE_ITEMS);
    whole.queue.most_segments = segments, whole.queue.most_items = items;
    //@ if problem.by == "offsets" then
    touch_from<false>((const boundaries::offset *)list.args.marks + first, segments + 1);
    //@ end
    if (HAS_ITEMS)
        touch_from<true>(item_address(list.args.input, from.item), items);

    if (is_shared) {
        items = min(items, list.at(to.segment) - list.at(first));
        const carry_pair carries = reduce_shares(whole, from, to);
        if (threadIdx.x == 0) {
            held = read_ticket(scratch, drawn, gridDim.x);
            post(carries_box(scratch, blockIdx.x), carries, held.tag + 1);
        }
    }
    const u32 bits = max(team_bits(list, items, segments), lane_bits(THREADS, segments));
    return {first, to.segment, bits, threadIdx.x, THREADS};
}

KERNEL wt_segments(const __grid_constant__ segments_args args) {
    __shared__ queue_room room;
    __shared__ room_for<carry_pair, WARPS> shared_carries;
    __shared__ ticket held;
    open_operator(args.input);
    enter_kernel();
    const boundaries list(args, input_count(args.input));
    if (list.count < 2)
        return;

    const sample probes(list);
    dealt_segments dealt = {};
    const bool is_even = probes.reduce_if_even(dealt);
    room.clear();
    if (is_even && !__syncthreads_or(dealt.warp_has_more()))
        return;

    const folder items(args.input, list.items);
    block_queue queue = {room, probes.share, probes.share * (position)args.length};
    const whole_segments whole = {list, items, queue};
    bool is_shared = false;
    if (!is_even)
        dealt = take_range(whole, probes, is_shared, held);
    if (dealt.warp_has_more())
        whole.reduce(dealt);
    whole.reduce_queued();
    if (is_shared && held.number == gridDim.x - 1)
        fix_up_blocks(args, held.tag, shared_carries);
    //@ if device.arch >= 80 then
    ptx_async_commit();
    ptx_async_wait<0>();
    //@ end
}

// The reduce by offsets or by a length in which each block takes one range of the items, and the segments that end in
// it. Only a giant segment is shared between ranges, so in most calls no block waits for another. A whole block streams
// through a long segment, so memory sees fewer streams than with a strip for each warp.
//@ include("segments/split.cu")
//@ include("segments/whole.cu")
//@ include("segments/fixup.cu")

constexpr u32 GIANT_ITEMS = $(math.max((64 << 10) // problem.item.size, 1024)); // a longer segment may be shared
constexpr u32 EARLY_BYTES = 32 << 10;

// Where one range ends and the next starts.
struct border {
    position segment; // the first that does not end before it
    position item;    // where that starts, or is split
    bool splits;
};

// Starts the first of `count` elements on their way to L2.
template <class Element> DEVICE void prefetch_from(const Element *first, position count) {
    constexpr u32 STRIDE = sizeof(Element) < 128 ? 128 / sizeof(Element) : 1;
    const u32 end = min(count, (position)(EARLY_BYTES / sizeof(Element)));
#pragma unroll 1
    for (u32 place = threadIdx.x * STRIDE; place < end; place += THREADS * STRIDE)
        ptx_prefetch(first + place);
}

// The segment that would start near a range's even start, were all of one length.
DEVICE position likely_segment(const boundaries &list, position even) {
    return even < list.span() ? min(list.guess(even), list.count - 1) : list.count - 1;
}

// Whether the likely segment starts near enough to `even` to be the border. The margin is so narrow that borders rise,
// whether each is guessed or searched for.
DEVICE bool is_near(const boundaries &list, position even, position step, const border &likely) {
    const position wanted = min(even, list.items), reach = min(step, step / 32 + GIANT_ITEMS) / 2;
    return (even == 0) | (even >= list.span()) | (likely.item + reach - wanted < 2 * reach);
}

DEVICE border search_border(const boundaries &list, position even, position step) {
    const point found = split_at(list, even, step / 4);
    const position segment = max(found.boundary, (position)1) - 1, first = list.at(segment);
    const bool splits = first < found.item && list.at(min(segment + 1, list.count - 1)) > first + GIANT_ITEMS;
    return {segment, splits ? found.item : first, splits};
}

// The range's shares of the giants at its borders.
DEVICE void queue_shares(const boundaries &list, const border &from, const border &to, block_queue &queue) {
    const bool within = from.splits && from.segment == to.segment;
    if (from.splits && !within)
        queue.add({from.segment, from.item, max(from.item, list.at(from.segment + 1))});
    if (to.splits) {
        const position first = within ? from.item : list.at(to.segment);
        queue.add({to.segment, first, max(first, to.item)});
    }
}

KERNEL wt_segments(const __grid_constant__ segments_args args) {
    __shared__ border borders[2];
    __shared__ queue_room room;
    __shared__ room_for<carry_pair, WARPS> shared_carries;
    __shared__ ticket held;
    __shared__ bool fixes_up;
    open_operator(args.input);
    const bool posts = threadIdx.x == THREADS - 32 && gridDim.x > 1;

    //@ if problem.device_count then
    enter_kernel();
    //@ end
    const boundaries list(args, input_count(args.input));
    const position step = strip_step<1>(list), even = blockIdx.x * step;
    border from = {likely_segment(list, even)}, to = {likely_segment(list, even + step)};
    //@ if problem.by == "offsets" then
    if (list.count)
        prefetch_from((const boundaries::offset *)args.marks + from.segment, to.segment + 1 - from.segment);
    //@ end
    if (posts)
        ptx_prefetch(args.scratch.tagged), ptx_prefetch(carries_box(args.scratch, blockIdx.x));
    if (HAS_ITEMS && even < list.items)
        prefetch_from(item_address(args.input, even), min(step, list.items - even));
    room.clear();
    if (threadIdx.x == THREADS - 32)
        fixes_up = false;
    __syncthreads();
    //@ if not problem.device_count then
    enter_kernel();
    //@ end
    if (list.count < 2)
        return;

    const auto deal = [&] {
        const position first = from.segment + from.splits;
        return team_cursor(list, first, to.segment, team_bits(list, step, to.segment - first), threadIdx.x, THREADS);
    };
    from.item = list.at(from.segment), to.item = list.at(to.segment);
    team_cursor dealt = deal();
    const bool from_near = is_near(list, even, step, from), to_near = is_near(list, even + step, step, to);
    if (RARELY(!from_near || !to_near)) {
        if (warp() < 2) {
            const bool stands = warp() ? to_near : from_near;
            const border found = !stands ? search_border(list, even + warp() * step, step) : warp() ? to : from;
            if (lane() == 0)
                borders[warp()] = found;
        }
        __syncthreads();
        from = borders[0], to = borders[1];
        dealt = deal();
    }

    const u64 drawn = posts ? draw_voting(args.scratch, from.splits) : 0;
    const bool has_shares = from.splits || to.splits;
    const folder items(args.input, list.items);
    block_queue queue = {room, to.segment - from.segment, min(to.item - from.item, 4 * step + GIANT_ITEMS)};
    const whole_segments whole = {list, items, queue};
    if (RARELY(has_shares) && threadIdx.x == THREADS - 64) {
        queue_shares(list, from, to, queue);
        shared_carries[0] = no_carries();
        shared_carries[0].carry_out.heads = !from.splits || from.segment != to.segment;
    }
    whole.reduce(dealt);
    if (posts) {
        held = read_voting(args.scratch, drawn, gridDim.x);
        fixes_up = held.number == gridDim.x - 1 && (from.splits || earlier_votes(drawn));
        if (!has_shares)
            post(carries_box(args.scratch, blockIdx.x), no_carries(), held.tag + 1);
    }
    __syncthreads();
    if (!RARELY(queue.size() || has_shares || fixes_up))
        return;

    queue.reduce(items, [&](const item_range &of, const inner::value &sum) {
        if (to.splits && of.segment == to.segment)
            shared_carries[0].carry_out.open = sum;
        else if (from.splits && of.segment == from.segment)
            shared_carries[0].carry_in = sum, shared_carries[0].carry_in_end = of.segment + 1;
        else
            whole.write(of, sum);
    });
    if (has_shares) {
        __syncthreads();
        if (posts)
            post(carries_box(args.scratch, blockIdx.x), shared_carries[0], held.tag + 1);
    }
    if (fixes_up)
        fix_up_blocks(args, held.tag, shared_carries);
}

// The reduce by offsets or by a length for small inputs, whose time is the length of the chain of instructions: no
// search, no scratch and no block that waits. Segments are dealt out by their numbers, and a few get a block each.
//@ include("segments/by_block.cu")
//@ include("segments/whole.cu")

constexpr u32 THREAD_ITEMS = $(geometry.tile_items // threads);

DEVICE void reduce_one(const whole_segments &whole, position segment) {
    const item_range own = whole_segment(whole.list, segment);
    if (own.length() <= 32 * BATCH_ITEMS) {
        if (warp() == 0)
            whole.reduce_by_team<true>(own, 32, true);
        return;
    }
    const inner::value sum = reduce_by_block(whole.items, own, whole.queue.room.sums);
    if (threadIdx.x == 0)
        whole.write(own, sum);
}

DEVICE void reduce_many(const whole_segments &whole) {
    // Neighbouring warps' segments go to different blocks, which spreads long ones.
    const position thread = (position)(warp() * gridDim.x + blockIdx.x) * 32 + lane(), segments = whole.list.count - 1;
    // Lanes that would idle make the teams wider, so that fewer segments are too long for theirs.
    const u32 bits =
        max(team_bits(whole.list, whole.list.items, segments), lane_bits((f32)gridDim.x * THREADS, segments));
    const team_cursor dealt(whole.list, 0, segments, bits, thread, (position)gridDim.x * THREADS);
    whole.queue.most_segments = segments <= dealt.stride ? THREADS >> bits : segments;
    whole.queue.room.clear();
    __syncthreads();
    whole.reduce(dealt);
    __syncthreads();
    if (RARELY(whole.queue.size()))
        whole.queue.reduce(whole.items, [&](const item_range &of, const inner::value &sum) { whole.write(of, sum); });
}

KERNEL wt_segments(const __grid_constant__ segments_args args) {
    __shared__ queue_room room;
    open_operator(args.input);

    // All the items set out for L2 while the offsets are on their way.
    const position nearby = ((position)blockIdx.x * THREADS + threadIdx.x) * THREAD_ITEMS;
    if (HAS_ITEMS && nearby < (position)args.input.count)
        ptx_prefetch(item_address(args.input, nearby));
    //@ if problem.by == "offsets" then
    if (nearby < (position)args.boundaries)
        ptx_prefetch((const boundaries::offset *)args.marks + nearby);
    //@ end
    enter_kernel();

    const boundaries list(args, input_count(args.input));
    const folder items(args.input, list.items);
    block_queue queue = {room, 0, list.items};
    const whole_segments whole = {list, items, queue};
    if (list.count > gridDim.x + 1)
        reduce_many(whole);
    else if (blockIdx.x + 1 < list.count)
        reduce_one(whole, blockIdx.x);
}

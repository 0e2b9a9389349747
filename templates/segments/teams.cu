// The variant `teams`: a reduce by offsets or by a length, for small inputs. It has no search and no scratch, and no
// block waits for another. Segments are dealt to teams of lanes by their numbers. Where there are few segments, each
// gets a block.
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

DEVICE void reduce_many(const whole_segments &whole, const even_segments<false> &even) {
    // Neighbouring warps' segments go to different blocks, which spreads long ones.
    const position thread = (position)(warp() * gridDim.x + blockIdx.x) * 32 + lane(), segments = whole.list.count - 1;
    // Lanes that would idle make the teams wider, so that fewer segments are too long for theirs.
    const u32 spare_bits = lane_bits((f32)gridDim.x * THREADS, segments);
    const u32 bits = even.is_possible() ? even.team_bits(spare_bits)
                                        : max(team_bits(whole.list, whole.list.items, segments), spare_bits);
    dealt_segments dealt(0, segments, bits, thread, (position)gridDim.x * THREADS);
    whole.queue.most_segments = segments <= dealt.stride ? THREADS >> bits : segments;
    whole.queue.room.clear();
    if (even.is_possible())
        even.reduce(dealt, [] { return true; });
    __syncthreads();
    if (dealt.warp_has_more())
        whole.reduce(dealt);
    whole.reduce_queued();
}

KERNEL wt_segments(const __grid_constant__ segments_args args) {
    __shared__ queue_room room;
    open_operator(args.input);

    // Prefetch all the items to L2 while the offsets load.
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
    const even_segments<false> even = {list};
    if (even.is_possible() || list.count > gridDim.x + 1)
        reduce_many(whole, even);
    else if (blockIdx.x + 1 < list.count)
        reduce_one(whole, blockIdx.x);
}

// Writes a segment's best k items in the order of their indices, for wt_sort to finish. The search finds the last of
// them. One more pass counts those of each part, and another writes them.
//@ include("top/search.cu")

enum : u32 { SEARCHING, COUNTING, WRITING };

// Gives each thread the number of a part's items that sort no later than `last`, of which it has seen a share.
DEVICE position count_through(const view &of, const entry &last) {
    position count = 0;
    walker{of}.walk([&](const batch &mine) { count += __popc(mine.through(last)); });
    return count;
}

// The sum over the block. A barrier must come between two calls.
DEVICE position block_total(position mine) {
    __shared__ position total;
    const position through = sum_before_thread(mine) + mine;
    if (threadIdx.x == THREADS - 1)
        total = through;
    __syncthreads();
    return total;
}

// Writes those items from `place` on. A warp's vectors in one batch are apart, so it has a count for each.
DEVICE void write_through(const top_args &args, const segment &own, const view &of, const entry &last, position place) {
    __shared__ u32 counts[2][BATCH][WARPS];
    for (position index = threadIdx.x, turn = 0; index - threadIdx.x < of.vectors;
         index += BATCH * THREADS, turn ^= 1) {
        const batch mine(of, index);
        const u32 chosen = mine.through(last);
        u32 before[BATCH];
#pragma unroll
        for (u32 j = 0; j < BATCH; j++) {
            const u32 count = __popc(chosen & WHOLE_PACK << j * PACK_ITEMS), through = sum_through_lane(count);
            before[j] = through - count;
            if (lane() == 31)
                counts[turn][j][warp()] = through;
        }
        __syncthreads();
#pragma unroll
        for (u32 j = 0; j < BATCH; j++) {
            const u32 count = lane() < WARPS ? counts[turn][j][lane()] : 0;
            position next = place + warp_sum(lane() < warp() ? count : 0) + before[j];
            mine.each_position(chosen & WHOLE_PACK << j * PACK_ITEMS,
                               [&](position at) { write_kept(args, own, next++, at - of.all.first); });
            place += warp_sum(count);
        }
    }
}

DEVICE void block_task(const top_args &args, item_bits *, const task &job) {
    __shared__ search state;
    const segment &own = job.own;
    const searcher seeker(args, job, state, args.k < own.length ? args.k - 1 : -1);
    const u32 parts = seeker.job.parts, after_search = parts > 1 ? COUNTING : WRITING;
    if (threadIdx.x == 0 && args.k >= own.length) {
        state.stage = after_search;
        state.last = {seeker.all.end, WORST_ORDINAL};
    }

    const auto work = [&](u32 part) {
        if (state.stage == SEARCHING)
            return seeker.work(part);
        const entry last = state.last;
        const view of = part_of(seeker.all, 0, seeker.last_vector(), part, parts);
        position count = state.stage == COUNTING ? count_through(of, last) : 0;
        for (u32 earlier = threadIdx.x; state.stage == WRITING && earlier < part; earlier += THREADS)
            count += seeker.plain->list[earlier];
        count = block_total(count);
        if (state.stage == WRITING)
            write_through(args, own, of, last, count);
        else if (threadIdx.x == 0)
            seeker.plain->list[part] = count;
        if (state.stage == WRITING)
            write_padding(args, own, part * THREADS + threadIdx.x, parts * THREADS);
    };
    const auto finish = [&] {
        const u32 stage = state.stage;
        if (stage == SEARCHING && seeker.finish([&](u32, const entry &one) { state.last = one; }))
            return true;
        __syncthreads();
        if (threadIdx.x == 0)
            state.stage = stage == SEARCHING ? after_search : WRITING;
        return stage != WRITING;
    };
    seeker.run(work, finish);
}

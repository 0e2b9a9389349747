// Writes a segment's best k items in the order of their indices, for wt_sort to finish. top/search.cu finds the kth
// best. The search's last pass also counts the kept items of each part, and one more pass writes them.
//@ include("top/search.cu")

// The sum over the block. A barrier must come between two calls.
DEVICE position block_total(position mine) {
    __shared__ block_sums<position> sums;
    sums.before(mine);
    return sums.total();
}

// Writes the view's items that sort no later than `last`, from output `place` on, and advances `place`. A warp's
// vectors in one batch are not adjacent, so the warp has a count for each of them.
DEVICE void write_through(const top_args &args, const segment &own, const view &of, const entry &last,
                          position &place) {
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
            if (chosen & WHOLE_PACK << j * PACK_ITEMS)
#pragma unroll
                for (u32 k = j * PACK_ITEMS; k < (j + 1) * PACK_ITEMS; k++)
                    if (chosen >> k & 1)
                        write_pair(args, own, next++, mine.item_at(k),
                                   mine.vectors[j] * PACK_ITEMS + k % PACK_ITEMS - of.all.first);
            place += warp_sum(count);
        }
    }
}

// All that is left to do for an input that has been sorted: see runtime/calls/top_large.c.
DEVICE void copy_sorted(const top_args &args, const task &job) {
    constexpr u32 RUN = 4;
    const u32 *const order = args.order + job.own.number * args.length;
    const u32 kept = (u32)kept_of(args, job.own), member = job.part * THREADS + threadIdx.x, size = job.parts * THREADS;
#pragma unroll 1
    for (u32 first = member; first < kept; first += RUN * size) {
        u32 indices[RUN];
        item_bits items[RUN];
#pragma unroll
        for (u32 k = 0; k < RUN; k++)
            indices[k] = order[min(first + k * size, kept - 1)];
#pragma unroll
        for (u32 k = 0; k < RUN; k++)
            items[k] = job.own.items[indices[k]];
#pragma unroll
        for (u32 k = 0; k < RUN; k++)
            if (first + k * size < kept)
                write_pair(args, job.own, first + k * size, items[k], indices[k]);
    }
    write_padding(args, job.own, member, size);
}

DEVICE void block_task(const top_args &args, item_bits *, const task &job) {
    __shared__ search state;
    const segment &own = job.own;
    if ($(problem.by ~= "offsets") && args.order)
        return copy_sorted(args, job);
    const bool keeps_all = args.k >= own.length;
    const searcher seeker(args, job, state, keeps_all ? -1 : args.k - 1);
    const u32 parts = seeker.job.parts;
    if (threadIdx.x == 0)
        state.last = keeps_all ? entry{seeker.all.end, WORST_ORDINAL} : NO_ENTRY;

    const auto search_part = [&](u32 part, const view &of) {
        const pass_plan plan(state, own.length);
        if (!plan.lists)
            return seeker.count_part(plan, part);
        const entry end = state.windows[0].last_entry();
        position count = 0;
        seeker.list_part(plan, of, [&](const batch &mine) { count += parts > 1 ? __popc(mine.through(end)) : 0; });
        count = block_total(count);
        if (parts > 1 && threadIdx.x == 0)
            seeker.plain->part_counts[part] = count;
    };
    const auto work = [&](u32 part) {
        const view of = part_of(seeker.all, 0, seeker.last_vector(), part, parts);
        const entry last = state.last;
        if (last.at == NO_ENTRY.at)
            return search_part(part, of);
        position before = keeps_all && part && threadIdx.x == 0 ? of.start * PACK_ITEMS - of.all.first : 0;
        for (u32 earlier = threadIdx.x; earlier < part && !keeps_all; earlier += THREADS)
            before += seeker.plain->part_counts[earlier];
        position place = block_total(before);
        seeker.leaves.each_view(of, state.has_leaves, last.order,
                                [&](const view &some) { write_through(args, own, some, last, place); });
        write_padding(args, own, part * THREADS + threadIdx.x, parts * THREADS);
    };
    // Each part counted all its entries in the window, so those that sort after the kth are taken off again.
    const auto drop = [&](const entry &one) {
        if (parts > 1) {
            const position each = part_of(seeker.all, 0, seeker.last_vector(), 0, parts).vectors;
            atomicAdd(seeker.plain->part_counts + one.at / PACK_ITEMS / each, ~(position)0);
        }
    };
    const auto finish = [&] {
        if (state.last.at != NO_ENTRY.at)
            return false;
        seeker.finish([&](u32, const entry &one) { state.last = one; }, drop);
        return true;
    };
    seeker.run(work, finish);
}

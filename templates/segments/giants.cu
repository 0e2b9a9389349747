// Giants: the segments that are far longer than the mean. The blocks of segments/blocks.cu skip them. Each of the
// grid's first blocks, a prober, takes one range of the items, and looks up the segment at places so close together
// that no giant can lie between two probes.
//@ include("segments/by_block.cu")
//@ include("segments/fixup.cu")

constexpr f32 GIANT_MEANS = 8;

// The mean by the host's count. A smaller count on the device would lower the mean, and make giants of usual segments.
DEVICE f32 mean_length(const segments_args &args) {
    return __fdividef(1, (f32)args.density);
}

DEVICE bool is_giant(const segments_args &args, const item_range &of) {
    return (f32)of.length() > GIANT_MEANS * mean_length(args);
}

// The whole warp calls it. An item that lies in no giant gives an empty range.
DEVICE item_range giant_at(const boundaries &list, position item) {
    const position next = list.rank(item);
    const item_range found = next && next < list.count ? whole_segment(list, next - 1) : item_range{};
    return is_giant(list.args, found) ? found : item_range{};
}

// The items of one block, and its shares of the giants that reach beyond them. It lies in shared memory, since with
// fewer registers to spare the compiler would hold loads back.
struct probed_range {
    position first, end;
    carry_pair carries;

    // One thread calls it, with the sum of the giant's items in the range.
    DEVICE void deliver(const segments_args &args, const item_range &giant, const inner::value &sum) {
        if (giant.end > end)
            carries.carry_out = {sum, giant.first >= first};
        else if (giant.first < first)
            carries = {{inner::neutral(), 1}, sum, giant.segment + 1};
        else
            write_result(args, giant.segment, sum);
    }
};

// Only items from `done` on are read, so no item is read twice even where offsets fall.
DEVICE void reduce_range(const boundaries &list, probed_range &range) {
    __shared__ item_range probed[WARPS];
    __shared__ room_for<inner::value, WARPS> sums;
    for (position done = range.first; done < range.end;) {
        const u64 spacing = (GIANT_MEANS - 1) * min(mean_length(list.args), (f32)list.items) + 1;
        const position last_probe = min(done + (WARPS - 1) * spacing, (u64)range.end - 1);
        const item_range found = giant_at(list, min(done + warp() * spacing, (u64)last_probe));
        if (lane() == 0)
            probed[warp()] = found;
        const bool any = __syncthreads_or(found.length() != 0);
#pragma unroll 1
        for (u32 probe = 0; RARELY(any) && probe < WARPS; probe++) {
            const item_range share = {0, max(probed[probe].first, done), min(probed[probe].end, range.end)};
            if (share.first >= share.end)
                continue;
            const inner::value sum = reduce_by_block(folder(list.args.input, list.items), share, sums);
            if (threadIdx.x == 0)
                range.deliver(list.args, probed[probe], sum);
            done = share.end;
            __syncthreads();
        }
        done = max(done, last_probe + 1);
        __syncthreads();
    }
}

// For the whole of each of the first `probers` blocks, which are at most 1024.
DEVICE void reduce_giants(const boundaries &list, u32 probers) {
    __shared__ room_for<carry_pair, 32> of_groups;
    __shared__ room_for<probed_range, 1> room;
    __shared__ u32 tag;
    const scratch_args &scratch = list.args.scratch;
    const position step = (list.items / probers / 256 + 1) * 256, first = min(blockIdx.x * step, list.items);
    if (threadIdx.x == 0)
        room[0] = {first, min(first + step, list.items), no_carries()};
    __syncthreads();
    reduce_range(list, room[0]);

    bool fixes_up = false;
    if (threadIdx.x == 0) {
        const carry_pair carries = room[0].carries;
        const u64 drawn = draw_voting(scratch, carries.carry_in_end != 0);
        const ticket held = read_voting(scratch, drawn, probers);
        post(carries_box(scratch, blockIdx.x), carries, held.tag + 1);
        tag = held.tag, fixes_up = held.number == probers - 1 && (carries.carry_in_end || earlier_votes(drawn));
    }
    if (!__syncthreads_or(fixes_up))
        return;

    for (u32 group = warp(); 32 * group < probers; group += WARPS) {
        const carry_pair joined = fix_up(list.args, await_carries(scratch, 32 * group + lane(), probers, tag));
        if (lane() == 31)
            of_groups[group] = joined;
    }
    __syncthreads();
    if (warp() == 0)
        fix_up(list.args, 32 * lane() < probers ? of_groups[lane()] : no_carries());
}

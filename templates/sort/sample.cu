// Chooses splitters, with a block for each range. At stage 0 the ranges are the giants. At stage 1 they are the giants'
// buckets and the other long segments, and their tiles and tasks are listed too.
//@ include("sort/sampler.cu")

constexpr bool HAS_GIANTS = $geometry.has_giants, HAS_LISTS = $geometry.has_lists;

struct sample_room {
    sampler samples;
    block_sums<position> sums;
    u32 first_tile, first_task;
};

// Sets `found` to one bucket of a giant. Gives the flags that the bucket's tasks have if it needs no splitting.
DEVICE u32 find_bucket(const sort_args &args, const work &left, u32 giant, u32 bin, sample_room &room, range &found) {
    const giant_splitters &splitters = left.splitters[giant];
    const position *totals = left.totals + (u64)giant * BINS;
    const range whole = giant_at(args, left, giant).whole;
    if (!whole.count || bin >= splitters.chosen.bins)
        return 0;
    position before = 0;
#pragma unroll 1
    for (u32 earlier = threadIdx.x; earlier < bin; earlier += THREADS)
        before += totals[earlier];
    const bool copies = has_one_key(splitters.lasts, bin, splitters.chosen);
    found.count = totals[bin];
    room.sums.before(before);
    found.start = whole.start + room.sums.total();
    return IN_BUFFER | (copies ? COPIES : 0u);
}

// How many buckets a giant gets. Short runs cost more to write than to read, so the buckets are a quarter as many as
// the tasks in each, unless that would give a bucket more than `most_tasks`.
DEVICE u32 giant_slots(position count, u32 mean, u32 most_tasks) {
    const u32 tasks = count / mean;
    return min(max((u32)sqrtf((float)tasks) / 2, tasks / most_tasks) + 1, BINS - 1);
}

KERNEL wt_sort_sample(WORK_PARAMETERS) {
    sample_room &room = shared_room<sample_room, $geometry.shared.sample>();
    const work left = WORK;
    enter_kernel();
    const bool of_giants = HAS_GIANTS && stage == 0;
    if (of_giants && !BY_OFFSETS && blockIdx.x == 0 && threadIdx.x == 0)
        *left.lengths = {};
    const u32 giant_total = HAS_GIANTS ? giant_count(args, left) : 0, buckets = giant_total * BINS;
    const u32 others = BY_OFFSETS ? left.lengths->ranges : HAS_GIANTS ? 0 : (u32)args.segments;

    for (u32 turn = blockIdx.x; turn < (of_giants ? giant_total : buckets + others); turn += gridDim.x) {
        __syncthreads();
        range own = {0, 0};
        u32 flags = 0;
        if (of_giants)
            own = giant_at(args, left, turn).whole;
        else if (HAS_GIANTS && turn < buckets)
            flags = find_bucket(args, left, turn % giant_total, turn / giant_total, room, own);
        else
            own = BY_OFFSETS ? left.ranges[turn - buckets] : row_at(args, turn);
        const position count = own.count;
        if (HAS_LISTS && !count)
            continue;
        const bool is_direct = HAS_GIANTS && !of_giants && (count <= CAPACITY || flags & COPIES);
        const u32 slots = of_giants   ? giant_slots(count, MEAN_TASK, BINS * 5 / 8)
                          : is_direct ? ceil_div(count, CAPACITY)
                                      : slots_for(count);
        const item_bits *from = source_at(args, left, flags, own.start).keys;
        binning chosen = {0, 0};
        if (!is_direct && count)
            chosen = room.samples.choose(
                from, count, slots, of_giants ? giant_slots(count, MEAN_EVEN_TASK, BINS * 7 / 8) : even_bins_for(count),
                (u32)args.seed);
        // Without lists, every row reserves as many tiles and tasks as the longest needs.
        const u32 tile_room = is_direct ? 0 : ceil_div(HAS_LISTS ? count : (u32)args.length, TILE);
        const u32 task_room = !HAS_LISTS ? slots_for((u32)args.length) : chosen.flags & EVEN ? chosen.bins : slots;
        if (!of_giants && threadIdx.x == 0)
            room.first_tile = HAS_LISTS ? atomicAdd(&left.lengths->tiles, tile_room) : turn * tile_room;
        if (!of_giants && threadIdx.x == 32)
            room.first_task = HAS_LISTS ? atomicAdd(&left.lengths->tasks, task_room) : turn * task_room;
        __syncthreads();

        ordinal *const kept = of_giants ? left.splitters[turn].lasts : left.lasts + room.first_task;
#pragma unroll 1
        for (u32 bin = threadIdx.x; !(chosen.flags & EVEN) && bin + 1 < chosen.bins; bin += THREADS)
            kept[bin] = room.samples.lasts[bin];
        if (chosen.flags & EVEN)
            copy_scale(of_giants ? left.splitters[turn].scale : left.scales[room.first_tile], room.samples.scale);
        if (of_giants) {
            if (threadIdx.x == 0)
                left.splitters[turn].chosen = chosen;
        } else if (is_direct) {
            list_direct_tasks(left.tasks + room.first_task, slots, own, flags);
        } else {
            room.samples.list_tasks(left.tasks + room.first_task, task_room, own, room.first_tile, slots, chosen);
#pragma unroll 1
            for (u32 tile = threadIdx.x; tile < tile_room; tile += THREADS) {
                const u32 before = tile * TILE;
                left.tiles[room.first_tile + tile] = {own.start + before,
                                                      min(max((u32)count, before) - before, TILE),
                                                      before,
                                                      room.first_task,
                                                      {chosen.bins, chosen.flags | flags}};
            }
        }
    }
}

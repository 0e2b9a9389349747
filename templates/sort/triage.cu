// The first two kernels for segments by offsets. One clears the lists of sort/work.cu. In the other, each block takes
// `stage` segments at a time, sorts the short ones, and lists the others for the later kernels.
//@ include("sort/short.cu")
//@ include("sort/work.cu")

constexpr u32 TEAM_SIZES = 6; // of 1 to 32 lanes
constexpr u64 LEAST_GIANT = $geometry.least_giant;

struct triage_room {
    short_room shorts;
    short_segment<u64> segments[THREADS];
    u16 by_team[TEAM_SIZES][THREADS];
    u32 counts[TEAM_SIZES];
    u32 first_task;
};

// Offsets that fall make segments overlap. The lists have room for each item once, so further ones are left out.
DEVICE void list_segment(const sort_args &args, const work &left, u64 start, position count) {
    if (atomicAdd(&left.lengths->long_items, (u64)count) + count > args.input.count)
        return;
    if (count <= CAPACITY) {
        left.tasks[atomicAdd(&left.lengths->tasks, 1)] = {start, count, 0, 0, 1, 0, 0};
    } else if (count < LEAST_GIANT) {
        left.ranges[atomicAdd(&left.lengths->ranges, 1)] = {start, count};
    } else {
        const u32 chunks = chunks_of(args, left, count), giant = atomicAdd(&left.lengths->giants, 1);
        const u32 first_chunk = atomicAdd(&left.lengths->chunks, chunks);
        left.giants[giant] = {
            {start, count}, first_chunk, atomicAdd(&left.lengths->giant_tiles, tiles_of(args, count))};
        for (u32 k = 0; k < chunks; k++)
            left.chunk_giants[first_chunk + k] = giant;
    }
}

DEVICE void list_margin(const work &left, bounds margin, triage_room &room) {
    const u32 shares = (u32)min(ceil_div(margin.end - margin.first, CAPACITY), (u64)$geometry.margin_tasks);
    if (!shares)
        return;
    if (threadIdx.x == 0)
        room.first_task = atomicAdd(&left.lengths->tasks, shares);
    __syncthreads();
    list_direct_tasks(left.tasks + room.first_task, shares, {margin.first, (position)(margin.end - margin.first)},
                      COPIES);
    __syncthreads();
}

KERNEL wt_sort_clear(WORK_PARAMETERS) {
    enter_kernel();
    if (threadIdx.x == 0)
        *lengths = {};
}

KERNEL wt_sort_triage(WORK_PARAMETERS) {
    triage_room &room = shared_room<triage_room, $geometry.shared.triage>();
    const work left = WORK;
    enter_kernel();
    if (blockIdx.x == gridDim.x - 1) {
        for (u32 side = 0; side < 2; side++)
            list_margin(left, margin_at(args, side), room);
        return;
    }
    for (u64 first = blockIdx.x * stage; first < args.segments; first += (gridDim.x - 1) * stage) {
        const bool has_one = threadIdx.x < stage && first + threadIdx.x < args.segments;
        const bounds own = has_one ? segment_at(args, first + threadIdx.x) : bounds{};
        const u64 count = own.end - own.first;
        if (threadIdx.x < TEAM_SIZES)
            room.counts[threadIdx.x] = 0;
        __syncthreads();
        if (count && count <= 32 * RUN) {
            const u32 size = bit_width(((u32)count - 1) / RUN);
            room.segments[threadIdx.x] = {own.first, (u32)count};
            room.by_team[size][atomicAdd(&room.counts[size], 1)] = (u16)threadIdx.x;
        }
        __syncthreads();
        if (count > 32 * RUN)
            list_segment(args, left, own.first, (position)count);

        // The warps take turns at batches of segments that fill a warp, from the largest teams down.
        for (u32 size = TEAM_SIZES - 1, batch = warp(); size < TEAM_SIZES;) {
            const u32 teams = 32 >> size, listed = room.counts[size], batches = (listed + teams - 1) >> (5 - size);
            if (batch >= batches) {
                batch -= batches;
                size--;
                continue;
            }
            sort_short<false>(input_of(args), output_of(args), room.shorts, size + bit_width(RUN - 1), false,
                              [&](u32 team) {
                                  const u32 nth = batch * teams + (team & (teams - 1));
                                  return nth < listed ? room.segments[room.by_team[size][nth]] : short_segment<u64>{};
                              });
            batch += WARPS;
        }
        __syncthreads();
    }
}

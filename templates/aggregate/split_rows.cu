// The first step of split.cu: a block puts a tile's rows in the order of their buckets, and goes on to another tile.
//
// A bucket has SPREAD counters, among which the lanes spread, since additions to one address take turns. The rows that
// were dropped have the last 32 counters, and so end up behind the others, which is quicker than a branch round them.

constexpr u32 SPREAD = $spread, COUNTERS = $geometry.counters, OWN_COUNTERS = COUNTERS / THREADS;
constexpr u32 OWN_BUCKETS = (MOST_BUCKETS + THREADS - 1) / THREADS;

DEVICE u32 *counters() {
    return (u32 *)dynamic_shared;
}

DEVICE u32 counter_of(const tile_rows &held, u32 row) {
    return held.counts(row) ? held.groups[row] / BUCKET_GROUPS * SPREAD + lane() % SPREAD : COUNTERS - 32 + lane();
}

// Counts the rows, and gives each its rank among those of its counter.
DEVICE void rank_rows(const tile_rows &held, u32 (&ranks)[ROWS]) {
    if constexpr (!IN_ORDER)
        return each_row([&](u32 row) { ranks[row] = atomicAdd(counters() + counter_of(held, row), 1u); });
    each_row([&](u32 row) { ranks[row] = __match_any_sync(ALL_LANES, counter_of(held, row)); });
    take_turns([&] {
        each_row([&](u32 row) {
            const u32 peers = ranks[row], rank = __popc(peers & lanes_below());
            const u32 before = rank == 0 ? atomicAdd(counters() + counter_of(held, row), (u32)__popc(peers)) : 0;
            ranks[row] = shuffle(before, __ffs(peers) - 1) + rank;
            __syncwarp();
        });
    });
}

// Turns the counts into where each counter's rows start.
DEVICE void scan_counters() {
    __shared__ u32 warp_totals[WARPS];
    u32 counts[OWN_COUNTERS], own = 0;
#pragma unroll
    for (u32 k = 0; k < OWN_COUNTERS; k++)
        own += counts[k] = counters()[threadIdx.x * OWN_COUNTERS + k];
    const u32 through_own = count_through(own);
    if (lane() == 31)
        warp_totals[warp()] = through_own;
    __syncthreads();
    u32 before = shuffle(count_through(lane() < warp() ? warp_totals[lane()] : 0), 31) + through_own - own;
#pragma unroll
    for (u32 k = 0; k < OWN_COUNTERS; before += counts[k++])
        counters()[threadIdx.x * OWN_COUNTERS + k] = before;
}

// Also adds the lengths of the runs to the thread's `totals`.
DEVICE void write_starts(const split_buffers &buffers, u32 tile, u64 (&totals)[OWN_BUCKETS]) {
    u16 *starts = buffers.starts + (u64)tile * (buffers.buckets + 1);
#pragma unroll
    for (u32 k = 0; k < OWN_BUCKETS; k++)
        if (const u32 bucket = k * THREADS + threadIdx.x; bucket < buffers.buckets) {
            const u32 end = counters()[(bucket + 1) * SPREAD];
            starts[bucket + 1] = end;
            totals[k] += end - counters()[bucket * SPREAD];
        }
    if (threadIdx.x == 0)
        starts[0] = 0;
}

template <class Item> DEVICE void copy_out(Item *to, const Item *staged, u32 count) {
#pragma unroll
    for (u32 first = 0; first < TILE * sizeof(Item) / 16; first += THREADS)
        if (16 * (first + threadIdx.x) < count * (u32)sizeof(Item))
            ((uint4 *)to)[first + threadIdx.x] = ((const uint4 *)staged)[first + threadIdx.x];
}

DEVICE void clear_counters() {
#pragma unroll
    for (u32 k = 0; k < OWN_COUNTERS; k++)
        counters()[k * THREADS + threadIdx.x] = 0;
}

// It takes the counters clear, and leaves them so.
DEVICE void split_tile(const table_args &args, const split_buffers &buffers, const tile_rows &held,
                       u64 (&totals)[OWN_BUCKETS]) {
    u32 places[ROWS];
    __syncthreads();
    rank_rows(held, places);
    each_row([&](u32 row) { hold_until_here(places[row] |= counter_of(held, row) << 16); }); // saves a register a row
    prefetch_rows(args, held.first + (u64)gridDim.x * TILE);
    __syncthreads();
    scan_counters();
    __syncthreads();

    write_starts(buffers, held.first / TILE, totals);
    const u32 kept = counters()[COUNTERS - 32];
    group_key *staged_keys = (group_key *)(counters() + COUNTERS);
    each_row([&](u32 row) { places[row] = (places[row] & 0xffff) + counters()[places[row] >> 16]; });
    each_row([&](u32 row) { staged_keys[places[row]] = held.groups[row]; });
    each_aggregate(args, [&](auto aggregate) {
        if constexpr (!aggregate.IS_CONSTANT) {
            auto *staged = (typename decltype(aggregate)::operand *)(staged_keys + TILE);
            if (aggregate.STORED_AT > 0)
                __syncthreads();
            each_row([&](u32 row) { staged[places[row]] = aggregate.read_or_zero(held, row); });
            __syncthreads();
            copy_out(buffers.operands(aggregate) + held.first, staged, kept);
        }
    });
    if ($(problem.query.stored_bytes == 0))
        __syncthreads();
    copy_out(buffers.keys() + held.first, staged_keys, kept);
    clear_counters();
}

DEVICE void split_rows(const table_args &args, const split_buffers &buffers) {
    prefetch_rows(args, (u64)blockIdx.x * TILE);
    clear_counters();
    enter_kernel();
    u64 totals[OWN_BUCKETS] = {};
    walk_tiles<false>(args, blockIdx.x, gridDim.x, 0, group_count(args),
                      [&](const tile_rows &held) { split_tile(args, buffers, held, totals); });
#pragma unroll
    for (u32 k = 0; k < OWN_BUCKETS; k++)
        if (buffers.most_parts && totals[k])
            atomicAdd(bucket_totals(args) + k * THREADS + threadIdx.x, totals[k]);
}

// The first step of split.cu: a block puts a tile's rows in the order of their buckets, and goes on to another tile.
//
// A bucket has SPREAD counters, among which the lanes spread, since additions to one address take turns. The rows that
// were dropped have the last 32 counters, and so end up behind the others, which is quicker than a branch round them.

constexpr u32 SPREAD = $spread, COUNTERS = $geometry.counters, OWN_COUNTERS = COUNTERS / THREADS;

DEVICE u32 *counters() {
    return (u32 *)dynamic_shared;
}

// A bucket has a multiple of 32 groups, and the multiples are small enough for a division by `reciprocal` to be exact.
DEVICE u32 counter_of(const tile_rows &held, u32 row, u32 reciprocal) {
    const u32 bucket =
        FIXED_GROUPS ? held.groups[row] / max(FIXED_GROUPS, 1u) : __umulhi(held.groups[row] / 32, reciprocal);
    return held.counts(row) ? bucket * SPREAD + lane() % SPREAD : COUNTERS - 32 + lane();
}

// Counts the rows. Each comes with its counter's number, and goes with that in its high half, and in its low half its
// rank among the counter's rows.
DEVICE void rank_rows(u32 (&places)[ROWS]) {
    if constexpr (!IN_ORDER)
        return each_row([&](u32 row) { places[row] = places[row] << 16 | atomicAdd(counters() + places[row], 1u); });
    u32 peers[ROWS];
    each_row([&](u32 row) { peers[row] = __match_any_sync(ALL_LANES, places[row]); });
    take_turns([&] {
        each_row([&](u32 row) {
            const u32 rank = __popc(peers[row] & lanes_below());
            const u32 before = rank == 0 ? atomicAdd(counters() + places[row], (u32)__popc(peers[row])) : 0;
            places[row] = places[row] << 16 | (shuffle(before, __ffs(peers[row]) - 1) + rank);
            __syncwarp();
        });
    });
}

// Turns the counts into where each counter's rows start.
DEVICE void scan_counters() {
    __shared__ block_sums<u32> sums;
    u32 counts[OWN_COUNTERS], own = 0;
#pragma unroll
    for (u32 k = 0; k < OWN_COUNTERS; k++)
        own += counts[k] = counters()[threadIdx.x * OWN_COUNTERS + k];
    u32 before = sums.before(own);
#pragma unroll
    for (u32 k = 0; k < OWN_COUNTERS; before += counts[k++])
        counters()[threadIdx.x * OWN_COUNTERS + k] = before;
}

// Also adds the lengths of the runs to the thread's `totals`.
DEVICE void write_starts(const split_plan &plan, u32 tile, u64 (&totals)[OWN_BUCKETS]) {
    u16 *starts = plan.starts + (u64)tile * (plan.buckets + 1);
#pragma unroll
    for (u32 k = 0; k < OWN_BUCKETS; k++)
        if (const u32 bucket = k * THREADS + threadIdx.x; bucket < plan.buckets) {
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

// What a thread has seen of the survey.
struct own_survey {
    u64 bucket_rows[OWN_BUCKETS];
    u32 levels[AGGREGATES];
};

// It takes the counters clear, and leaves them so.
DEVICE void split_tile(const split_plan &plan, const tile_rows &held, u32 reciprocal, own_survey &seen) {
    u32 places[ROWS];
    each_row([&](u32 row) { places[row] = counter_of(held, row, reciprocal); });
    __syncthreads();
    rank_rows(places);
    each_row([&](u32 row) { hold_until_here(places[row]); });
    prefetch_rows(plan.args, held.first + (u64)gridDim.x * TILE);
    __syncthreads();
    scan_counters();
    __syncthreads();

    write_starts(plan, held.first / TILE, seen.bucket_rows);
    const u32 kept = counters()[COUNTERS - 32];
    group_key *staged_keys = (group_key *)(counters() + COUNTERS);
    each_row([&](u32 row) { places[row] = (places[row] & 0xffff) + counters()[places[row] >> 16]; });
    each_row([&](u32 row) { staged_keys[places[row]] = held.groups[row]; });
    each_aggregate(plan.args, [&](auto aggregate) {
        typedef decltype(aggregate) Aggregate;
        typedef typename Aggregate::operand operand;
        if constexpr (!Aggregate::IS_CONSTANT) {
            auto *staged = (operand *)(staged_keys + TILE);
            if (aggregate.STORED_AT > 0)
                __syncthreads();
            each_row([&](u32 row) {
                const operand value = staged[places[row]] = aggregate.read_or_zero(held, row);
                if constexpr (Aggregate::KIND == FLOAT_SUM) {
                    const u32 above = fixed_point<operand>::level_of(value) + 1;
                    u32 &level = seen.levels[aggregate.INDEX];
                    level = max(level, above > fixed_point<operand>::NOT_FINITE ? 0 : above);
                }
            });
            __syncthreads();
            copy_out(plan.operands(aggregate) + held.first, staged, kept);
        }
    });
    if ($(problem.query.stored_bytes == 0))
        __syncthreads();
    copy_out(plan.keys() + held.first, staged_keys, kept);
    clear_counters();
}

DEVICE void add_to_survey(const split_plan &plan, const own_survey &seen, u32 (&levels)[AGGREGATES]) {
#pragma unroll
    for (u32 k = 0; k < OWN_BUCKETS; k++)
        if (plan.most_parts && seen.bucket_rows[k])
            atomicAdd(plan.survey().bucket_rows + k * THREADS + threadIdx.x, seen.bucket_rows[k]);
    each_aggregate(plan.args, [&](auto aggregate) {
        if (aggregate.KIND == FLOAT_SUM)
            atomicMax(levels + aggregate.INDEX, seen.levels[aggregate.INDEX]);
    });
    __syncthreads();
    if (threadIdx.x < AGGREGATES && levels[threadIdx.x])
        atomicMax(plan.survey().levels + threadIdx.x, levels[threadIdx.x]);
}

DEVICE void split_rows(const split_plan &plan) {
    __shared__ u32 levels[AGGREGATES];
    prefetch_rows(plan.args, (u64)blockIdx.x * TILE);
    clear_counters();
    if (threadIdx.x < AGGREGATES)
        levels[threadIdx.x] = 0;
    const u32 reciprocal = FIXED_GROUPS ? 0 : ~0u / (plan.bucket_groups / 32) + 1;
    __syncthreads();
    enter_kernel();
    own_survey seen = {};
    walk_tiles<false>(plan.args, blockIdx.x, gridDim.x, 0, group_count(plan.args), [&](const tile_rows &held) {
        split_tile(plan, held, reciprocal, seen);
        return true;
    });
    add_to_survey(plan, seen, levels);
}

// The second step of split.cu. The parts of the heavy buckets, and then the other buckets, are dealt to the blocks in
// turn.
//@ include("aggregate/bucket_walk.cu")
//@ include("aggregate/last_work.cu")
//@ include("aggregate/partials.cu")

__shared__ u32 heavy_buckets[OWN_BUCKETS * WARPS]; // a bit for each

// Numbers the parts, and describes this block's own. Gives how many there are.
DEVICE u32 list_parts(const split_plan &plan, const u64 (&rows)[OWN_BUCKETS]) {
    u32 counts[OWN_BUCKETS], own = 0;
#pragma unroll
    for (u32 k = 0; k < OWN_BUCKETS; k++) {
        // An estimate that is a little too small is as good, since parts are cut evenly.
        counts[k] = rows[k] > plan.quota ? max(__float2uint_rz((f32)rows[k] / (f32)plan.part_rows), 1u) + 1 : 0;
        own += counts[k];
        const u32 heavy = __ballot_sync(ALL_LANES, counts[k]);
        if (lane() == 0)
            heavy_buckets[k * WARPS + warp()] = heavy;
    }
    __shared__ block_sums<u32> sums;
    u32 first = sums.before(own);
#pragma unroll
    for (u32 k = 0; k < OWN_BUCKETS; first += counts[k++])
        if (counts[k])
#pragma unroll 1
            for (u32 number = (blockIdx.x + gridDim.x - first % gridDim.x) % gridDim.x; number < counts[k];
                 number += gridDim.x)
                plan.parts[first + number] = {k * THREADS + threadIdx.x, number, counts[k], 0};
    __syncthreads();
    return sums.total();
}

// Reads the survey, and gives the number of parts. The whole block calls each function from here on.
DEVICE u32 read_survey(const split_plan &plan) {
    u64 rows[OWN_BUCKETS] = {};
    bool is_heavy = false;
#pragma unroll
    for (u32 k = 0; k < OWN_BUCKETS; k++)
        if (plan.most_parts && k * THREADS + threadIdx.x < plan.buckets)
            rows[k] = plan.survey().bucket_rows[k * THREADS + threadIdx.x];
    if (EXTRAS_BYTES > 0 && threadIdx.x < AGGREGATES)
        common_levels[threadIdx.x] = plan.survey().levels[threadIdx.x];
#pragma unroll
    for (u32 k = 0; k < OWN_BUCKETS; k++)
        is_heavy |= rows[k] > plan.quota;
    return __syncthreads_or(is_heavy) ? list_parts(plan, rows) : 0;
}

// A part has the tiles whose runs start in its share of the bucket's rows.
DEVICE bucket_piece piece_of_part(const split_plan &plan, const bucket_part &part, u32 tiles) {
    const u32 own_tiles = (tiles + THREADS - 1) / THREADS, first = threadIdx.x * own_tiles;
    const auto length = [&](u32 tile) {
        const bucket_run run = run_in(plan, part.bucket, tile, tiles);
        return run.end - run.start;
    };
    u64 own = 0;
#pragma unroll 4
    for (u32 k = 0; k < own_tiles; k++)
        own += length(first + k);
    __shared__ u32 bounds[2];
    if (threadIdx.x == 0)
        bounds[0] = 0;
    __shared__ block_sums<u64> sums;
    const u64 earlier = sums.before(own), total = sums.total();
    const u64 share = __double2ull_ru((f64)total / part.count);
#pragma unroll 1
    for (u32 side = 0; side < 2; side++) {
        const u64 rows = min((part.number + side) * share, total);
        u32 tile = first;
        for (u64 before = earlier; before < rows && earlier + own >= rows; bounds[side] = tile)
            before += length(tile++);
    }
    __syncthreads();
    return {part.bucket, bounds[0], bounds[1], 0};
}

DEVICE u32 groups_from(const split_plan &plan, u32 first_group, u32 most) {
    return min(group_count(plan.args) - first_group, most);
}

// Each of a bucket's parts joins an equal share of its groups.
DEVICE void merge_part(const split_plan &plan, u32 place) {
    const bucket_part part = plan.parts[place];
    const u32 first_group = part.bucket * plan.bucket_groups;
    const joiner<9> join(part.count, groups_from(plan, first_group, plan.bucket_groups), 5);
    each_aggregate(plan.args, [&](auto aggregate) {
        const plain_partials<typename decltype(aggregate)::operand> partials;
        const auto *first = plan.table_of(aggregate, place - part.number);
#pragma unroll 1
        for (u32 turn = warp() * part.count + part.number; turn < join.turns(); turn += WARPS * part.count)
            join.join(aggregate, partials, first, plan.bucket_groups, turn, first_group);
    });
}

DEVICE void add_rows(const split_plan &plan, table_filler<false> &filler, const bucket_rows &held) {
    each_aggregate(plan.args, [&](auto aggregate) {
        typename decltype(aggregate)::operand values[4 * QUADS];
        held.load_operands(plan, aggregate, values);
        filler.add(aggregate, held.groups, values, held.live, [&](u32 first) { return held.live >> first & 15; });
    });
}

// It takes the table clear, and leaves it so. `place` is the piece's among the parts, if it is one.
DEVICE void aggregate_piece(const split_plan &plan, table_filler<false> &filler, const bucket_piece &piece, u32 place,
                            bool is_part) {
    const u32 groups = groups_from(plan, piece.first_group, min(plan.bucket_groups, TABLE_GROUPS));
    filler.fill([&] { walk_piece(plan, piece, [&](const bucket_rows &held) { add_rows(plan, filler, held); }); });
    filler.read<true>(groups, [&](auto aggregate, u32 group, const auto &totals, u32 count) {
        const u32 in_bucket = piece.first_group - piece.bucket * plan.bucket_groups + group;
        if (RARELY(is_part))
            write_partials(plan.table_of(aggregate, place) + in_bucket, totals, count);
        else
            write_results(aggregate, piece.first_group + group, totals, count);
    });
    __syncthreads();
    if (RARELY(filler.has_extras)) {
        clear_table(plan.args);
        __syncthreads();
    }
}

DEVICE void aggregate_buckets(const split_plan &plan) {
    const table_args &args = plan.args;
    clear_table(args);
    enter_kernel();
    const u32 tiles = (input_count(args.input) + TILE - 1) / TILE;
    table_filler<false> filler = {args, plan.quota + TILE};
    const u32 parts = read_survey(plan);
    const bool is_last_reader = threadIdx.x == 0 && atomicInc(&plan.survey().readers, gridDim.x - 1) == gridDim.x - 1;
    last_work merging = {args.scratch};
    if (parts)
        merging.draw();

#pragma unroll 1
    for (u32 place = blockIdx.x; place < parts + plan.buckets; place += gridDim.x) {
        bucket_piece piece = {place - parts, 0, tiles};
        if (RARELY(place < parts))
            piece = piece_of_part(plan, plan.parts[place], tiles);
        else if (parts && heavy_buckets[piece.bucket / 32] >> piece.bucket % 32 & 1)
            continue;
#pragma unroll 1
        for (u32 slice = 0; slice < BUCKET_SLICES * TABLE_GROUPS; slice += TABLE_GROUPS) {
            piece.first_group = piece.bucket * plan.bucket_groups + slice;
            if (piece.first_group < group_count(args))
                aggregate_piece(plan, filler, piece, place, place < parts);
        }
    }

    if (parts)
        merging.read();
    if (__syncthreads_or(is_last_reader))
        for (u32 k = threadIdx.x; k < 2 * MOST_BUCKETS + AGGREGATES; k += THREADS)
            args.scratch.zeroed[k] = 0;
    if (RARELY(parts))
        merging.share_out<true>(min(parts, gridDim.x), [&](u32 share) {
#pragma unroll 1
            for (u32 place = share; place < parts; place += gridDim.x)
                merge_part(plan, place);
        });
}

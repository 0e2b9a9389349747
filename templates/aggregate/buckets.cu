// The second step of split.cu. A heavy bucket has far more rows than the others, and is cut into parts. The parts, and
// then the other buckets, are dealt to the blocks in turn.
//@ include("aggregate/last_work.cu")
//@ include("aggregate/partials.cu")

constexpr u32 QUADS = $(problem.query.stored_bytes <= 8 and 2 or 1);
constexpr u32 OWN_BUCKETS = (MOST_BUCKETS + THREADS - 1) / THREADS;

__shared__ u32 heavy_buckets[OWN_BUCKETS * WARPS]; // a bit for each

// Numbers the parts, and describes this block's own. Gives how many there are.
DEVICE u32 list_parts(const split_plan &plan) {
    u32 counts[OWN_BUCKETS], own = 0;
#pragma unroll
    for (u32 k = 0; k < OWN_BUCKETS; k++) {
        const u64 excess =
            k * THREADS + threadIdx.x < plan.starts.buckets ? plan.survey().excess[k * THREADS + threadIdx.x] : 0;
        // An estimate that is a little too small is as good, since parts are cut evenly.
        counts[k] = excess > plan.part_rows ? max(__float2uint_rz((f32)excess / (f32)plan.part_rows), 1u) + 1 : 0;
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

// The last block to have read the survey clears it. The whole block calls each function here.
DEVICE void leave_survey(const split_plan &plan) {
    if (__syncthreads_or(threadIdx.x == 0 && atomicInc(&plan.survey().readers, OWNERS - 1) == OWNERS - 1))
#pragma unroll 1
        for (u32 bucket = threadIdx.x; bucket < plan.starts.buckets; bucket += THREADS)
            plan.survey().excess[bucket] = 0;
}

// A part has the tiles whose runs start in its share of the bucket's rows.
DEVICE bucket_piece piece_of_part(const split_plan &plan, const bucket_part &part, u32 tiles) {
    const u32 own_tiles = (tiles + THREADS - 1) / THREADS, first = threadIdx.x * own_tiles;
    const auto length = [&](u32 tile) {
        const bucket_run run = plan.starts.run(part.bucket, tile, tiles);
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
    return {part.bucket, bounds[0], bounds[1]};
}

// How many of a bucket's places from `first` on may have a group.
DEVICE u32 places_from(const split_plan &plan, u32 bucket, u32 first) {
    const u32 earlier = MOST_BUCKETS > OWNERS ? bucket / OWNERS * BUCKET_GROUPS : 0;
    return max((i32)(min(plan.own_groups - earlier, BUCKET_GROUPS) - first), 0);
}

template <class Aggregate, class Total, u32 COUNT>
DEVICE void write_places(const Aggregate &aggregate, u32 bucket, u32 place, const Total (&totals)[COUNT]) {
    const u32 group = group_at(bucket, place);
    if (USUALLY(group < group_count(aggregate.args)))
        write_results(aggregate, group, totals, group_count(aggregate.args) - group);
}

// Merges the tables of a bucket's parts. Each part's block joins an interleaved share of the groups.
DEVICE void merge_part(const split_plan &plan, u32 place) {
    constexpr u32 SPAN = JOIN_TEAM < 128 ? JOIN_TEAM : 128;
    const bucket_part part = plan.parts[place];
    const u32 places = places_from(plan, part.bucket, 0);
#pragma unroll 1
    for (u32 first = part.number * SPAN; first < places; first += part.count * SPAN) {
        __syncthreads();
        join_partials<SPAN, 8>(
            plan.args, part.count, plan.part_groups(), places - first,
            [&](auto aggregate) { return plain_partials(plan.partials_of(aggregate, place - part.number) + first); },
            [&](auto aggregate, u32 group, const auto &total) {
                write_places(aggregate, part.bucket, first + group, total);
            });
    }
}

// `first` is the bucket's place that the table starts with.
DEVICE void add_rows(const split_plan &plan, table_filler<false> &filler, const bucket_rows<QUADS> &held, u32 first) {
    u32 groups[4 * QUADS], live = held.live;
    held.load((const group_key *)plan.rows, TILE_BYTES, groups);
    each_aggregate(plan.args, [&](auto aggregate) {
        typename decltype(aggregate)::operand values[4 * QUADS];
        held.load(operands_in(plan.rows, aggregate), TILE_BYTES, values);
        each_below<4 * QUADS>([&](u32 row) {
            if (aggregate.INDEX == 0) {
                if ((groups[row] - first) % BUCKET_GROUPS >= TABLE_GROUPS)
                    live &= ~(1u << row);
                groups[row] %= TABLE_GROUPS;
            }
            values[row] = live >> row & 1 ? values[row] : 0;
        });
        filler.add(aggregate, groups, values, live);
    });
}

// Aggregates a piece: a whole bucket, or with `is_part` the part at `place` in the plan's list. The table must be
// clear, and is left clear. The first loads of the `next` piece start meanwhile.
DEVICE void aggregate_piece(const split_plan &plan, table_filler<false> &filler, const bucket_piece &piece, u32 place,
                            bool is_part, bucket_piece &next) {
#pragma unroll 1
    for (u32 first = 0; first < BUCKET_GROUPS; first += TABLE_GROUPS) {
        const u32 places = min(places_from(plan, piece.bucket, first), TABLE_GROUPS);
        if (first > 0 && places == 0)
            return;
        filler.fill([&] {
            walk_piece<QUADS, false, IN_ORDER>(
                plan.starts, piece, [&](const bucket_rows<QUADS> &held) { add_rows(plan, filler, held, first); });
        });
        next.start(plan.starts);
        filler.read<true>(places, [&](auto aggregate, u32 group, const auto &totals, u32 count) {
            if (RARELY(is_part))
                write_partials(plan.partials_of(aggregate, place) + first + group, totals, count);
            else
                write_places(aggregate, piece.bucket, first + group, totals);
        });
        __syncthreads();
        if (RARELY(filler.findings)) {
            clear_table(plan.args);
            __syncthreads();
        }
    }
}

DEVICE void aggregate_buckets(const split_plan &plan) {
    const table_args &args = plan.args;
    enter_kernel();
    const u32 tiles = tiles_of(input_count(args.input));
    bucket_piece piece = {blockIdx.x, 0, tiles};
    piece.start(plan.starts);
    clear_table(args);
    table_filler<false> filler = {args, plan.quota * plan.splitters + plan.part_rows + TILE};
    last_work merging = {args.scratch};
    u32 parts = 0;
    if (RARELY(read_notes(plan))) {
        parts = list_parts(plan);
        if (parts)
            merging.draw();
        leave_survey(plan);
    }

#pragma unroll 1
    for (u32 place = blockIdx.x; place < parts + plan.starts.buckets; place += OWNERS) {
        if (RARELY(parts)) {
            piece = {place - parts, 0, tiles};
            if (place < parts)
                piece = piece_of_part(plan, plan.parts[place], tiles);
            else if (heavy_buckets[piece.bucket / 32] >> piece.bucket % 32 & 1)
                continue;
            piece.start(plan.starts);
        }
        const bool has_next = MOST_BUCKETS > OWNERS && place + OWNERS < plan.starts.buckets;
        bucket_piece next = {place + OWNERS, 0, has_next ? tiles : 0};
        aggregate_piece(plan, filler, piece, place, place < parts, next);
        piece = next;
    }
    if (RARELY(parts))
        merging.share_out(min(parts, OWNERS), [&](u32 share) {
#pragma unroll 1
            for (u32 place = share; place < parts; place += OWNERS)
                merge_part(plan, place);
        });
}

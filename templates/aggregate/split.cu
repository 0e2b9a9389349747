// Aggregates for more groups than the chip holds. A bucket is BUCKET_GROUPS neighbouring groups.
//
// 1. wt_split_rows puts each tile's keys and operands in the order of their buckets. A tile keeps its own place in the
//    buffer, so nothing is counted beforehand, and every store is a whole vector.
// 2. wt_aggregate_buckets fills a block's table from a bucket's run in each tile. A bucket of more than `quota` rows is
//    cut into parts, each of which has a range of the tiles.
// 3. wt_merge_parts joins the tables of those parts.
//@ include("aggregate/cells.cu")
//@ include("aggregate/partials.cu")
//@ include("warptune/scan.cuh")

constexpr u32 BUCKET_GROUPS = $geometry.bucket_groups, MOST_BUCKETS = $geometry.most_buckets;
constexpr bool IN_ORDER = $problem.query.has_custom; // the order of a run's rows must not depend on that of threads
typedef u$(8 * geometry.key_bytes) group_key;

struct bucket_part {
    u32 bucket, number, count, unused; // `count` is the bucket's parts, or 0 for a place that no part needs
};

struct split_buffers {
    u8 *rows;    // all the keys, and then each aggregate's operands
    u16 *starts; // for each tile: where each bucket's run starts, and where the last ends
    bucket_part *parts;
    u8 *partials; // for each aggregate: a table for each part
    u32 quota, most_parts;
    u32 buckets;
    u64 room; // in rows

    DEVICE group_key *keys() const {
        return (group_key *)rows;
    }

    template <class Aggregate> DEVICE typename Aggregate::operand *operands(const Aggregate &) const {
        return (typename Aggregate::operand *)(rows + room * (sizeof(group_key) + Aggregate::STORED_AT));
    }

    template <class Aggregate> DEVICE typename Aggregate::operand *table_of(const Aggregate &, u32 part) const {
        u8 *first = partials + (u64)most_parts * BUCKET_GROUPS * Aggregate::PARTIAL_AT;
        return (typename Aggregate::operand *)first + (u64)part * BUCKET_GROUPS;
    }
};

// Each bucket's rows, while there may be parts.
DEVICE u64 *bucket_totals(const table_args &args) {
    return (u64 *)args.scratch.zeroed;
}

template <class Count> DEVICE wt::scanned<Count> count_before(Count own) {
    return wt::block_scan<THREADS>(own, (Count)0, wt::sum());
}
//@ include("aggregate/split_rows.cu")
//@ include("aggregate/buckets.cu")

// The blocks of a bucket's parts each join an equal share of its groups.
DEVICE void merge_parts(const table_args &args, const split_buffers &buffers) {
    enter_kernel();
    const bucket_part part = buffers.parts[blockIdx.x];
    for (u32 bucket = blockIdx.x * THREADS + threadIdx.x; bucket < buffers.buckets; bucket += gridDim.x * THREADS)
        bucket_totals(args)[bucket] = 0;
    if (!part.count)
        return;
    const u32 first_group = part.bucket * BUCKET_GROUPS;
    const joiner<9> join(part.count, min(group_count(args) - first_group, BUCKET_GROUPS));
    each_aggregate(args, [&](auto aggregate) {
        const auto *first = buffers.table_of(aggregate, blockIdx.x - part.number);
#pragma unroll 1
        for (u32 turn = warp() * part.count + part.number; turn < join.turns(); turn += WARPS * part.count)
            join.join(aggregate, plain_partials<typename decltype(aggregate)::operand>(), first, BUCKET_GROUPS, turn,
                      first_group);
    });
}

//@ for _, step in ipairs({ "split_rows", "aggregate_buckets", "merge_parts" }) do
KERNEL wt_$step(const __grid_constant__ table_args args, u8 *rows, u16 *starts, bucket_part *parts, u8 *partials,
                u32 quota, u32 most_parts) {
    const u32 buckets = (group_count(args) + BUCKET_GROUPS - 1) / BUCKET_GROUPS;
    $step(args,
          {rows, starts, parts, partials, quota, most_parts, buckets, (args.input.count + TILE - 1) / TILE * TILE});
}
//@ end

// Aggregates for more groups than the chip holds. A bucket is a range of neighbouring groups.
//
// 1. wt_split_rows puts each tile's keys and operands in the order of their buckets. A tile keeps its own place in the
//    buffer, so nothing is counted beforehand, and every store is a whole vector.
// 2. wt_aggregate_buckets fills a block's table from a bucket's run in each tile. A bucket of more than `quota` rows is
//    cut into parts, each of which has a range of the tiles, and their tables are merged at the end.
//@ include("aggregate/filling.cu")

constexpr u32 MOST_BUCKETS = $geometry.most_buckets, OWN_BUCKETS = (MOST_BUCKETS + THREADS - 1) / THREADS;
constexpr u32 FIXED_GROUPS = $(geometry.bucket_groups or 0); // of each bucket, where the call does not say
constexpr bool IN_ORDER = $problem.query.has_custom; // the order of a run's rows must not depend on that of threads
typedef u$(8 * geometry.key_bytes) group_key;        // a group's lowest bits

struct bucket_part {
    u32 bucket, number, count, unused; // `count` is the bucket's parts
};

// What the first step learns of all the rows. The second leaves it as zeros again.
struct row_survey {
    u64 bucket_rows[MOST_BUCKETS]; // if there may be parts
    u32 levels[AGGREGATES];        // each float sum's finite values are below its level
    u32 readers;
};

struct split_plan {
    const table_args &args;
    u8 *rows;    // all the keys, and then each aggregate's operands
    u16 *starts; // for each tile: where each bucket's run starts, and where the last ends
    bucket_part *parts;
    u8 *partials; // for each aggregate: a table for each part
    u32 bucket_groups, buckets, quota, part_rows, most_parts;

    DEVICE row_survey &survey() const {
        return *(row_survey *)args.scratch.zeroed;
    }

    DEVICE group_key *keys() const {
        return (group_key *)rows;
    }

    template <class Aggregate> DEVICE typename Aggregate::operand *operands(const Aggregate &) const {
        const u64 room = (args.input.count + TILE - 1) / TILE * TILE;
        return (typename Aggregate::operand *)(rows + room * (sizeof(group_key) + Aggregate::STORED_AT));
    }

    template <class Aggregate> DEVICE typename Aggregate::operand *table_of(const Aggregate &, u32 part) const {
        u8 *first = partials + (u64)most_parts * bucket_groups * Aggregate::PARTIAL_AT;
        return (typename Aggregate::operand *)first + (u64)part * bucket_groups;
    }
};
//@ include("aggregate/split_rows.cu")
//@ include("aggregate/buckets.cu")

//@ for _, step in ipairs({ "split_rows", "aggregate_buckets" }) do
KERNEL wt_$step(const __grid_constant__ table_args args, u8 *rows, u16 *starts, bucket_part *parts, u8 *partials,
                u32 bucket_groups, u32 buckets, u32 quota, u32 part_rows, u32 most_parts) {
    const u32 groups = FIXED_GROUPS ? FIXED_GROUPS : bucket_groups;
    $step({args, rows, starts, parts, partials, groups, buckets, quota, part_rows, most_parts});
}
//@ end

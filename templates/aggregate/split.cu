// The variants `split` and `sparse`, for more groups than shared memory holds. A bucket is the groups that one block
// aggregates together.
//
// 1. wt_split_rows puts each tile's keys and operands in the order of their buckets. A tile keeps its own place in the
//    buffer, so nothing is counted beforehand, and every store is a whole vector.
// 2. wt_aggregate_buckets fills a block's table from a bucket's run in each tile. A bucket that has far more rows than
//    the others is cut into parts, each of which has a range of the tiles, and their tables are merged at the end.
//    The variant `sparse` has the second step of sparse.cu instead.
//
// A line is LINE neighbouring groups. Lines are dealt in turn to the OWNERS blocks of the second step, so that a busy
// range of groups is shared out. OWNERS is odd, which does the same for groups that are a power of two apart. A block's
// groups are cut into buckets of BUCKET_GROUPS, and it takes one bucket in each round.
//@ include("aggregate/filling.cu")
//@ include("block/runs.cu")

constexpr u32 OWNERS = $geometry.owners, LINE = $geometry.line, BUCKET_GROUPS = $geometry.bucket_groups;
constexpr u32 MOST_BUCKETS = $geometry.most_buckets;
constexpr bool IN_ORDER = $problem.query.has_custom; // the order of a run's rows must not depend on that of threads
typedef u$(8 * geometry.key_bytes) group_key;        // the lowest bits of a group's address

constexpr u32 TILE_BYTES = TILE * (sizeof(group_key) + $problem.query.stored_bytes);

template <class Aggregate> DEVICE typename Aggregate::stored *operands_in(u8 *tile, const Aggregate &) {
    return (typename Aggregate::stored *)(tile + TILE * (sizeof(group_key) + Aggregate::STORED_AT));
}

// A group's address is its bucket times BUCKET_GROUPS, plus its place there.
DEVICE u32 address_of(u32 group) {
    constexpr bool ARE_FEW = $problem.most_groups / LINE < ~0u / OWNERS && OWNERS > 1; // so a reciprocal is exact
    const u32 line = group / LINE, turn = ARE_FEW ? __umulhi(line, ~0u / OWNERS + 1) : line / OWNERS;
    const u32 own = group + (turn - line) * LINE, round = MOST_BUCKETS > OWNERS ? own / BUCKET_GROUPS : 0;
    return own + (round * (OWNERS - 1) + line - turn * OWNERS) * BUCKET_GROUPS;
}

// The reverse. It may be past the last group.
DEVICE u32 group_at(u32 bucket, u32 place) {
    const u32 round = MOST_BUCKETS > OWNERS ? bucket / OWNERS : 0, own = round * BUCKET_GROUPS + place;
    return (own / LINE * OWNERS + bucket - round * OWNERS) * LINE + own % LINE;
}

struct bucket_part {
    u32 bucket, number, count, unused; // `count` is the bucket's parts
};

// Each block of the first step, a splitter, adds here the rows that it has given a bucket beyond its `quota`. The
// second step zeroes the survey again.
struct row_survey {
    u64 excess[MOST_BUCKETS];
    u32 readers;
};

struct split_plan {
    const table_args &args;
    u8 *rows; // for each tile: its keys, and then each aggregate's operands
    run_starts starts;
    u32 *notes; // for each aggregate and block of the first step, a float sum's level; then whether it found any excess
    bucket_part *parts;
    u8 *partials; // for each aggregate: a table for each part
    u32 own_groups, splitters, quota, part_rows, most_parts;

    DEVICE row_survey &survey() const {
        return *(row_survey *)args.scratch.zeroed;
    }

    DEVICE u8 *tile_at(u32 tile) const {
        return rows + (u64)tile * TILE_BYTES;
    }

    DEVICE u32 part_groups() const {
        return min(own_groups, BUCKET_GROUPS);
    }

    template <class Aggregate> DEVICE typename Aggregate::operand *partials_of(const Aggregate &, u32 part) const {
        u8 *first = partials + (u64)most_parts * part_groups() * Aggregate::PARTIAL_AT;
        return (typename Aggregate::operand *)first + (u64)part * part_groups();
    }
};

// The whole block of the second step calls it. Sets the common levels, and gives whether the survey has any excess.
DEVICE bool read_notes(const split_plan &plan) {
    bool has_excess = false;
#pragma unroll 1
    for (u32 kind = WARPS - 1 - warp(); kind <= AGGREGATES; kind += WARPS) {
        u32 greatest = 0;
        each_below<($geometry.most_splitters + 31) / 32>([&](u32 k) {
            if (32 * k + lane() < plan.splitters)
                greatest = max(greatest, plan.notes[kind * plan.splitters + 32 * k + lane()]);
        });
        greatest = ~warp_least(~greatest);
        has_excess = kind == AGGREGATES && greatest;
        if (lane() == 0 && kind < AGGREGATES)
            common_levels[kind] = greatest;
    }
    return __syncthreads_or(has_excess);
}

//@ include("aggregate/split_rows.cu")
//@ include(policy.variant == "sparse" and "aggregate/sparse.cu" or "aggregate/buckets.cu")

//@ for _, step in ipairs({ "split_rows", "aggregate_buckets" }) do
KERNEL wt_$step(const __grid_constant__ table_args args, u8 *rows, u16 *starts, u32 *notes, bucket_part *parts,
                u8 *partials, u32 own_groups, u32 buckets, u32 splitters, u32 quota, u32 part_rows, u32 most_parts) {
    //@ if policy.variant == "sparse" and step == "split_rows" then
    if (blockIdx.y > 0)
        return clear_outputs(args);
    //@ end
    $step({args, rows, {starts, buckets}, notes, parts, partials, own_groups, splitters, quota, part_rows, most_parts});
}
//@ end

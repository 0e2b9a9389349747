// How a block fills its table from a piece of a bucket.
//
// The order of a run's rows differs from call to call, so scales may not change while floats are added. At first each
// float sum has one scale for all its groups, from its greatest value. Nearly all values are then exact, and the others
// are counted by group. If they could matter to any group's sum, the block starts again, and reads the rows twice: once
// to find each group's own scale, and once to add at that scale.
//@ include("aggregate/bucket_walk.cu")

__shared__ u32 common_scales[AGGREGATES];

// With IS_COMMON, gives whether any value was rounded. A group's count of those takes the place of its scale.
template <bool IS_COMMON> DEVICE bool add_piece(const split_plan &plan, const bucket_piece &piece) {
    bool has_rounded = false;
    walk_piece(plan, piece, [&](const bucket_rows &held) {
        each_aggregate(plan.args, [&](auto aggregate) {
            typedef cells_of<decltype(aggregate)> cells;
            typename cells::operand values[4 * QUADS];
            held.load_operands(plan, aggregate, values);
            if constexpr (cells::KIND == CUSTOM) {
                cells::add_in_order(aggregate, held.groups, values, held.live);
            } else if constexpr (cells::KIND != FLOAT_SUM) {
                held.each([&](u32 row) { cells::add(held.groups[row], values[row]); });
            } else if constexpr (IS_COMMON) {
                const u32 scale = common_scales[aggregate.INDEX];
                const auto least = cells::fixed::least_exact(scale);
                const auto is_rounded = [&](u32 row) { return (fabs(values[row]) < least) & (values[row] != 0); };
                bool any = false;
                held.each([&](u32 row) { cells::add_real(held.groups[row], values[row], scale); });
#pragma unroll
                for (u32 row = 0; row < 4 * QUADS; row++)
                    any |= is_rounded(row);
                if (RARELY(any))
                    held.each(
                        [&](u32 row) { atomicAdd(cells::wanted_scales() + held.groups[row], (u32)is_rounded(row)); });
                has_rounded |= any;
            } else {
                u32 scales[4 * QUADS] = {};
                held.each([&](u32 row) { scales[row] = cells::wanted_scales()[held.groups[row]]; });
                held.each([&](u32 row) { cells::add_real(held.groups[row], values[row], scales[row]); });
            }
        });
    });
    return __syncthreads_or(has_rounded);
}

DEVICE bool rounding_matters(const table_args &args) {
    bool matters = false;
    each_aggregate(args, [&](auto aggregate) {
        typedef cells_of<decltype(aggregate)> cells;
        if constexpr (cells::KIND == FLOAT_SUM)
#pragma unroll 1
            for (u32 group = threadIdx.x; group < TABLE_GROUPS; group += THREADS)
                if (const u32 rounded = cells::wanted_scales()[group])
                    matters |= !cells::sum_copies(group).outweighs(rounded);
    });
    return __syncthreads_or(matters);
}

DEVICE void find_scales(const split_plan &plan, const bucket_piece &piece) {
    walk_piece(plan, piece, [&](const bucket_rows &held) {
        each_aggregate(plan.args, [&](auto aggregate) {
            typedef cells_of<decltype(aggregate)> cells;
            if constexpr (cells::KIND == FLOAT_SUM) {
                typename cells::operand values[4 * QUADS];
                held.load_operands(plan, aggregate, values);
                u32 greatest = 0;
                held.each([&](u32 row) {
                    greatest = max(greatest, cells::fixed::level_of(values[row]));
                    cells::raise(held.groups[row], values[row]);
                });
                if (RARELY(greatest == cells::fixed::TOP))
                    held.each([&](u32 row) { cells::mark(held.groups[row], values[row]); });
            }
        });
    });
    __syncthreads();
}

// The whole block calls it, with a clear table. Once `is_common` has failed, it stays false for the block's later
// pieces. Gives whether the table's scales are still clear.
DEVICE bool fill_table(const split_plan &plan, const bucket_piece &piece, bool &is_common) {
    if (SCALES_BYTES == 0 || USUALLY(is_common)) {
        const bool has_rounded = add_piece<true>(plan, piece);
        if (SCALES_BYTES == 0 || USUALLY(!has_rounded) || !rounding_matters(plan.args))
            return !has_rounded;
        is_common = false;
        clear_table(plan.args);
        __syncthreads();
    }
    find_scales(plan, piece);
    add_piece<false>(plan, piece);
    return false;
}

// The variant `shared`: a table for each block, with as many groups as shared memory holds. More groups go in slices.
//@ include("aggregate/merge.cu")
//@ include("aggregate/filling.cu")

DEVICE void add_rows(table_filler<true> &filler, const tile_rows &held) {
    constexpr bool NEEDS_LIVE = $(problem.query.has_custom or problem.most_groups >= 256 * geometry.width);
    u32 groups[ROWS], live = NEEDS_LIVE ? 0 : ROW_BITS;
    each_row([&](u32 row) {
        groups[row] = held.counts(row) ? held.groups[row] : lane() % WIDTH;
        live |= (u32)held.counts(row) << row;
    });
    each_aggregate(filler.args, [&](auto aggregate) {
        typename decltype(aggregate)::operand values[ROWS];
        aggregate.read_all(held, values);
        filler.add(aggregate, groups, values, live);
    });
    filler.turns++;
}

DEVICE void aggregate_slice(const table_args &args, const partials_layout &partials) {
    prefetch_rows(args, blockIdx.x);
    clear_table(args);
    if (threadIdx.x < AGGREGATES)
        common_levels[threadIdx.x] = 0;
    __syncthreads();
    table_merge merge = {args, partials};
    enter_kernel();
    merge.start();
    open_table(args);
    const u64 own_rows = args.input.count >> (bit_width(gridDim.x) - 1);
    table_filler<true> filler = {args, (u32)min(own_rows, (u64)$geometry.most_rows) + TILE};
    filler.fill([&] {
        walk_tiles<$ahead>(args, merge.slice, [&](const tile_rows &held) {
            add_rows(filler, held);
            return filler.turns % 16 != 0 || filler.settle();
        });
    });
    merge.finish(true, [&](auto deliver) { filler.read<false>(merge.slice.count, deliver); });
}

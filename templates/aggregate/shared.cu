// Aggregates for as many groups as a block's shared memory holds, or for more in slices.
//@ include("aggregate/merge.cu")
//@ include("aggregate/filling.cu")

DEVICE void add_rows(table_filler<true> &filler, const tile_rows &held) {
    u32 groups[ROWS], live = 0;
    bool has_any = false;
    each_row([&](u32 row) {
        groups[row] = held.counts(row) ? held.groups[row] : lane() % WIDTH;
        live |= (u32)held.counts(row) << row, has_any |= held.counts(row);
    });
    each_aggregate(filler.args, [&](auto aggregate) {
        typename decltype(aggregate)::operand values[ROWS];
        each_row([&](u32 row) { values[row] = aggregate.read_or_zero(held, row); });
        filler.add(aggregate, groups, values, live, [&](u32) { return has_any; });
    });
}

KERNEL wt_aggregate(const __grid_constant__ table_args args) {
    table_merge merge(args);
    prefetch_rows(args, (u64)merge.walker * TILE);
    clear_table(args);
    if (threadIdx.x < AGGREGATES)
        common_levels[threadIdx.x] = 0;
    __syncthreads();
    enter_kernel();
    merge.start();
    const u64 own_rows = args.input.count >> (bit_width(merge.walkers) - 1);
    table_filler<true> filler = {args, (u32)min(own_rows, (u64)$geometry.most_rows) + TILE};
    filler.fill([&] {
        walk_tiles<$ahead>(args, merge.walker, merge.walkers, merge.first_group, merge.groups,
                           [&](const tile_rows &held) {
                               add_rows(filler, held);
                               return !filler.gives_up;
                           });
    });
    merge.finish([&](auto deliver) { filler.read<false>(merge.groups, deliver); });
}

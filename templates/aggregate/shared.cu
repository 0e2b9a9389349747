// Aggregates for as many groups as a block's shared memory holds, or for more in slices.
//
// A float that fits its group's scale is added at once. One that does not asks for a greater scale, and waits for the
// end of the tile, when the groups that have grown are rescaled. So the result depends on which rows each tile has, but
// not on the order in which threads run. A row that was dropped adds zero to some group, which is quicker than a branch
// round it.
//@ include("aggregate/merge.cu")
//@ include("aggregate/cells.cu")

// The whole block calls it. A thread that is not busy has nothing to add.
template <class Cells, class Real>
DEVICE void add_reals(const u32 (&groups)[ROWS], const Real (&values)[ROWS], bool is_busy) {
    typedef typename Cells::fixed fixed;
    u32 scales[ROWS] = {}, waiting = 0, firsts = 0; // the first row to raise a group's scale is to rescale it
    if (is_busy) {
        each_row([&](u32 row) { scales[row] = Cells::scales()[groups[row]]; });
        each_row([&](u32 row) { waiting |= (u32)(fixed::level_of(values[row]) >= scales[row]) << row; });
        if (waiting != ROW_BITS)
            each_row([&](u32 row) { Cells::add_real(groups[row], waiting >> row & 1 ? 0 : values[row], scales[row]); });
    }
    if (waiting) {
        u32 greatest = 0, before[ROWS];
        each_row([&](u32 row) { before[row] = waiting >> row & 1 ? Cells::raise(groups[row], values[row]) : ~0u; });
        each_row([&](u32 row) {
            firsts |= (u32)(before[row] == scales[row]) << row;
            greatest = max(greatest, fixed::level_of(values[row]));
        });
        if (RARELY(greatest == fixed::TOP))
            each_row([&](u32 row) {
                Cells::mark(groups[row], values[row]);
                firsts &= ~((u32)(scales[row] == fixed::TOP) << row);
            });
    }
    // If no scale rises, only infinities and NaNs have waited, and their marks are all that counts.
    if (!__syncthreads_or(firsts))
        return;
    if (firsts) {
        u32 filled = 0;
        each_row([&](u32 row) { filled |= (u32)(scales[row] != fixed::EMPTY) << row; });
        if (firsts & filled)
            each_row(firsts & filled, [&](u32 row) { Cells::rescale(groups[row], scales[row]); });
        each_row(firsts, [&](u32 row) { Cells::scales()[groups[row]] = Cells::new_scale(groups[row]); });
    }
    __syncthreads();
    if (waiting) {
        each_row(waiting, [&](u32 row) { scales[row] = Cells::scales()[groups[row]]; });
        each_row(waiting, [&](u32 row) { Cells::add_real(groups[row], values[row], scales[row]); });
    }
}

DEVICE void add_rows(const table_args &args, const tile_rows &held) {
    u32 groups[ROWS], live = 0;
    bool has_any = false;
    each_row([&](u32 row) {
        groups[row] = held.counts(row) ? held.groups[row] : lane() % WIDTH;
        live |= (u32)held.counts(row) << row, has_any |= held.counts(row);
    });
    each_aggregate(args, [&](auto aggregate) {
        typedef cells_of<decltype(aggregate)> cells;
        typename cells::operand values[ROWS];
        each_row([&](u32 row) { values[row] = aggregate.read_or_zero(held, row); });
        if constexpr (cells::KIND == CUSTOM)
            cells::add_in_order(aggregate, groups, values, live);
        else if constexpr (cells::KIND == FLOAT_SUM)
            add_reals<cells>(groups, values, has_any);
        else if (has_any)
            each_row([&](u32 row) { cells::add(groups[row], values[row]); });
    });
}

KERNEL wt_aggregate(const __grid_constant__ table_args args) {
    table_merge merge(args);
    prefetch_rows(args, (u64)merge.walker * TILE);
    clear_table(args);
    __syncthreads();
    enter_kernel();
    merge.start();
    walk_tiles<$ahead>(args, merge.walker, merge.walkers, merge.first_group, merge.groups,
                       [&](const tile_rows &held) { add_rows(args, held); });
    merge.finish([&](auto deliver) { read_table(args, merge.groups, nullptr, deliver); });
}

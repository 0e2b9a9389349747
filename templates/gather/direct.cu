// Gather: each item is loaded from where it lies. The grid is cut into turns, which start in order. With `order` of
// "columns" each turn moves one plain column, so that L2 need hold no more than that one.
//@ include("gather/rows.cu")

constexpr u32 BATCH = $batch, TURNS = $geometry.blocks_per_tile;

template <u32 SLOT = 0> DEVICE void move_column(const tile_rows &rows, u32 slot) {
    if constexpr (SLOT < TURNS)
        slot == SLOT ? move_plain<BATCH, SLOT, SLOT + 1>(rows) : move_column<SLOT + 1>(rows, slot);
}

KERNEL wt_gather(const __grid_constant__ gather_args args) {
    constexpr bool COUNTS = $(problem.missing ~= nil);
    const u32 blocks = gridDim.x / TURNS, turn = TURNS == 1 ? 0 : blockIdx.x / blocks;
    u64 tile = blockIdx.x - turn * blocks, missed = 0;
    prefetch_indices(args.input, tile);
    enter_kernel();
    const u64 count = input_count(args.input);
#pragma unroll 1
    for (; tile * TILE_ROWS < count; tile += blocks) {
        const tile_rows rows = rows_of(args, count, tile);
        if constexpr (TURNS == 1)
            move_plain<BATCH>(rows);
        else
            move_column(rows, turn);
        if (turn > 0)
            continue;
        move_structs<4>(rows, args.columns);
        for (u32 row = threadIdx.x; COUNTS && row < rows.count; row += THREADS)
            missed += rows.missing(rows.position(row));
    }
    if (COUNTS)
        report_missing(args, missed);
}

// Gather: each item is loaded from where it lies. The grid is cut into turns, which start in order, so that L2 need
// hold only what one turn reads. With `order` of "columns" each turn moves one plain column. Where a row is enough for
// a block, each moves one slice of the structs.
//@ include("gather/rows.cu")

constexpr u32 BATCH = $batch, TURNS = $geometry.blocks_per_tile;
constexpr bool IN_TURN = $(order == "columns"), SLICED = !IN_TURN && TILE_ROWS == 1;

template <u32 SLOT = 0> DEVICE void move_column(const tile_rows &rows, u32 slot) {
    if constexpr (SLOT < PLAIN_COLUMNS)
        slot == SLOT ? move_plain<BATCH, SLOT, SLOT + 1>(rows) : move_column<SLOT + 1>(rows, slot);
}

DEVICE void move_slice(const tile_rows &row, u32 turn) {
    typedef piece<$(problem.piece or 1)>::type element;
    const u64 position = row.position(0);
#pragma unroll 1
    for (u32 slot = PLAIN_COLUMNS; slot < MOVED_COLUMNS; slot++) {
        const u32 width = (u32)row.args.columns[slot].size / sizeof(element);
#pragma unroll 1
        for (u32 first = turn * BATCH * THREADS + threadIdx.x; first < width; first += TURNS * BATCH * THREADS) {
            element loaded[BATCH] = {};
#pragma unroll
            for (u32 k = 0; k < BATCH; k++)
                if (!row.missing(position) && first + k * THREADS < width)
                    loaded[k] = ((const element *)row.struct_source(slot))[position * width + first + k * THREADS];
#pragma unroll
            for (u32 k = 0; k < BATCH; k++)
                if (first + k * THREADS < width)
                    row.store((element *)row.target(slot) + first + k * THREADS, loaded[k]);
        }
    }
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
        if constexpr (IN_TURN)
            move_column(rows, turn);
        if constexpr (SLICED)
            move_slice(rows, turn);
        if (turn > 0)
            continue;
        if constexpr (!IN_TURN)
            move_plain<BATCH>(rows);
        if constexpr (!SLICED)
            move_structs<4>(rows, args.columns);
        for (u32 row = threadIdx.x; COUNTS && row < rows.count; row += THREADS)
            missed += rows.missing(rows.position(row));
    }
    if (COUNTS)
        report_missing(args, missed);
}

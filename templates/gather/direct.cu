// The variant `direct`: each item is loaded from where it lies. The grid is cut into turns: groups of blocks that each
// go through all the indices. Turns start in order, so L2 need hold only what one turn reads. With `order` of "columns"
// each turn moves one plain column. Where one row is work enough for a block, each turn moves one slice of its structs.
//@ include("gather/rows.cu")

constexpr u32 BATCH = $batch, TURNS = $geometry.blocks_per_tile;
constexpr bool IN_TURN = $(order == "columns"), SLICED = !IN_TURN && TILE_ROWS == 1;

// A tile has at most one batch for each thread.
template <u32 FIRST, u32 END> DEVICE void move_tile(const tile_rows &rows) {
    if (FIRST == END || threadIdx.x >= rows.count)
        return;
    u64 positions[BATCH];
    each_below<BATCH>(
        [&](u32 k) { positions[k] = rows.position(k ? min(threadIdx.x + k * THREADS, rows.count - 1) : threadIdx.x); });
    move_groups<FIRST, END>(rows, threadIdx.x, positions);
}

template <u32 SLOT = 0> DEVICE void move_column(const tile_rows &rows, u32 slot) {
    if constexpr (SLOT < PLAIN_COLUMNS)
        slot == SLOT ? move_tile<SLOT, SLOT + 1>(rows) : move_column<SLOT + 1>(rows, slot);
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
    enter_kernel();
    const u64 count = input_count(args.input);
#pragma unroll 1
    for (bool is_first = true;
         (is_first || $(problem.huge ~= nil or geometry.blocks_per_tile > 1)) && tile * TILE_ROWS < count;
         tile += blocks, is_first = false) {
        const tile_rows rows = rows_of(args, count, tile);
        if constexpr (IN_TURN)
            move_column(rows, turn);
        if constexpr (SLICED)
            move_slice(rows, turn);
        if (turn > 0)
            continue;
        if constexpr (!IN_TURN)
            move_tile<0, PLAIN_COLUMNS>(rows);
        if constexpr (!SLICED)
            move_structs<4>(rows, args.columns);
        missed += rows.count_missing();
    }
    if (COUNTS)
        report_missing(args, missed);
}

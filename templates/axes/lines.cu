// The variant `lines`: a reduce or scan in which a thread has columns to itself, and goes down the whole of their slab.
// Nothing is exchanged. A line here is one cell's columns in one slab. The lines of all slabs are numbered in order,
// and each thread takes LINES of them.
//@ include(problem.scans and "axes/runs.cu" or "axes/folds.cu")
//@ include("block/running.cu")

constexpr u32 LINES = $lines;

// A thread's line k lies k * THREADS lines after its first. For a line past the end, a reduce reads the first slab.
struct own_lines {
    position slabs[LINES], columns[LINES];
    bool exists[LINES];

    DEVICE own_lines(const segments_args &args, position block_slabs, u32 block_cells) {
        const position cells = $(problem.inner_class and "args.inner / WIDTH" or 1);
        const position first = (position)blockIdx.x * LINES * THREADS + threadIdx.x;
        position slab = $(problem.inner_class and "quotient(first, cells)" or "first");
        position column = first - slab * cells;
#pragma unroll
        for (u32 k = 0; k < LINES; k++) {
            exists[k] = slab < (position)args.outer;
            slabs[k] = exists[k] ? slab : 0, columns[k] = column;
            slab += $(problem.inner_class and "block_slabs" or "THREADS");
            column += $(problem.inner_class and "block_cells" or 0);
            if (column >= cells)
                slab++, column -= cells;
        }
    }
};

// Does `work(line, columns)` for each of the thread's cells.
template <class Work> DEVICE void each_line(const own_lines &lines, Work work) {
#pragma unroll
    for (u32 k = 0; k < LINES; k++)
        work(k, own_columns(lines.columns[k]));
}

//@ if problem.scans then
DEVICE void work_on(const segments_args &args, const own_lines &lines) {
    const position length = (position)args.length / DEPTH, pitch = inner_of(args);
    inner::running_value earlier[LINES][COLUMNS];
    position row = 0;
#pragma unroll 1
    do {
        loaded_cells loaded[LINES];
        each_line(lines, [&](u32 k, const own_columns &own) {
            const position first = (lines.slabs[k] * length + row) * pitch + own.first;
            loaded[k] = {&args.input, own, first, pitch, lines.exists[k] ? (u32)min(length - row, (position)RUN) : 0};
            loaded[k].load<true>(item_address(args.input, first));
        });
        if (LOCKSTEP)
            __syncthreads();
        const initial_value start(args.init);
#pragma unroll
        for (u32 k = 0; k < LINES; k++) {
            const cell total = fold_open(loaded[k], 0);
            cell sum;
#pragma unroll
            for (u32 column = 0; column < COLUMNS; column++) {
                sum.values[column] = row ? inner::combine(start.init, earlier[k][column].total()) : start.init;
                earlier[k][column].add(total.values[column]);
            }
            write_rows(loaded[k], 0, row == 0, start, sum, (result *)args.out + loaded[k].first);
        }
        row += RUN;
    } while ($(not geometry.is_one_batch) && row < length);
}
//@ else
DEVICE void work_on(const segments_args &args, const own_lines &lines) {
    cell sums[LINES];
    each_line(lines, [&](u32 k, const own_columns &own) {
        sums[k] = fold_rows(args, lines.slabs[k], own, own_rows<1>(args.length, 0, 1, 0));
    });
    const inner::outputs to = outputs_of(args);
    each_line(lines, [&](u32 k, const own_columns &own) {
#pragma unroll
        for (u32 column = 0; column < WIDTH; column++)
            if (lines.exists[k])
                write_column(args, to, lines.slabs[k], own.first + column, sums[k].values[column]);
    });
}
//@ end

// THREADS cells are `block_slabs` slabs and `block_cells` more.
KERNEL wt_lines(const __grid_constant__ segments_args args, u32 block_slabs, u32 block_cells) {
    const own_lines lines(args, block_slabs, block_cells);
    open_operator(args.input);
    enter_kernel();
    if (LOCKSTEP || lines.exists[0])
        work_on(args, lines);
}

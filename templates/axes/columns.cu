// The reduce down columns. `down` threads share each column of a slab, and a block has as many slabs as it has threads
// for, `turns` times over. Where that makes too few blocks, several share the rows.
//@ include("axes/cells.cu")
//@ include("axes/splits.cu")
//@ include("block/running.cu")
//@ local prefetches = prefetch_mib > 0 and not problem.no_in
//@ if prefetches then include("arch/bulk.cu") end

// Each block passes its own range of the items, and brings a later block's into L2. With tiny slabs, a thread has too
// few loads in flight to keep the memory busy.
DEVICE void prefetch_ahead(const input_args &input, u64 first, u64 count) {
    //@ if prefetches then
    constexpr u32 AHEAD = $(prefetch_mib << 20) / sizeof(item), MOST_BYTES = 256 << 10;
    const u64 start = (u64)input.items, from = (start + (first + AHEAD) * sizeof(item) + 15) & ~15ull;
    const u64 to = (start + min(first + AHEAD + count, input.count) * sizeof(item)) & ~15ull;
    if (threadIdx.x == 0 && from < to && to - from <= MOST_BYTES)
        ptx_bulk_prefetch((const u8 *)input.items + (from - start), to - from);
    //@ end
}

// The rows of a slab that one of its threads takes: batches of RUN that lie `step` apart.
struct own_rows {
    position first, step, stride, end;

    DEVICE own_rows(position length, u32 block, u32 blocks, u32 y, u32 down) {
        //@ if problem.operator.commutes then
        first = block * down * RUN + y, step = down, stride = (position)blocks * down * RUN, end = length;
        //@ else
        const position share = (length - 1) / (blocks * down) + 1;
        first = (block * down + y) * share, step = 1, stride = RUN, end = min(first + share, length);
        //@ end
    }
};

// `origin` is the index of the slab's first item. An indexed operator ranks an item by its row.
DEVICE cell fold_rows(const segments_args &args, position origin, const own_columns &own, const own_rows &rows) {
    const auto fold = [&](position row, u32 live) {
        const position first = origin + row * inner_of(args) + own.first;
        loaded_cells loaded = {args.input, own, first, rows.step * inner_of(args), live};
        loaded.load<true>(item_address(args.input, first));
        cell folded;
#pragma unroll
        for (u32 k = 0; k < COLUMNS; k++)
            folded.values[k] = loaded.fold(
                k, [&](u32 place) { return place == 0 || place < live; },
                [&](u32 place) { return row + place * rows.step; });
        return folded;
    };
    //@ if geometry.is_one_batch then
    return fold(0, rows.end);
    //@ else
    cell sum;
    position row = rows.first;
    const position reach = (RUN - 1) * rows.step;
    if (row + reach < rows.end) {
        inner::running_value running[COLUMNS];
#pragma unroll 1
        for (; row + reach < rows.end; row += rows.stride) {
            const cell folded = fold(row, RUN);
#pragma unroll
            for (u32 k = 0; k < COLUMNS; k++)
                running[k].add(folded.values[k]);
        }
#pragma unroll
        for (u32 k = 0; k < COLUMNS; k++)
            sum.values[k] = running[k].total();
    }
    if (row < rows.end)
        sum.append(fold(row, small_quotient(rows.end - row - 1, rows.step) + 1));
    return sum;
    //@ end
}

DEVICE void write_cell(const segments_args &args, position slab, const own_columns &own, const cell &sum) {
#pragma unroll
    for (u32 k = 0; k < COLUMNS; k++) {
        const position column = own.first + own.offset(k);
        const auto index_of = [&](u64 row) { return (slab * args.length + row) * inner_of(args) + column; };
        if (own.has(k))
            outputs_of(args).write(slab * inner_of(args) + column, sum.values[k], true, 0, index_of);
    }
}

KERNEL wt_columns(const __grid_constant__ segments_args args, u32 threads_across, u32 threads_down, u32 strips,
                  u32 turns) {
    const u32 across = $(problem.inner_class and "threads_across" or 1),
              down = $(geometry.is_alone and 1 or "threads_down");
    const u32 line = small_quotient(threadIdx.x, across), x = threadIdx.x - line * across;
    const u32 place = small_quotient(line, down), y = line - place * down;
    const u32 slabs = small_quotient(THREADS, across * down), band = strips > 1 ? blockIdx.x / strips : blockIdx.x;
    const u32 strip = blockIdx.x - band * strips;
    const own_columns own(args, strip, across, x);
    const position length = args.length, slab_items = length * inner_of(args);
    const position first_slab = (position)band * turns * slabs,
                   end_slab = min(first_slab + turns * slabs, (position)args.outer);
    open_operator(args.input);
    if (strips == 1)
        prefetch_ahead(args.input, first_slab * slab_items, (u64)turns * slabs * slab_items);
    enter_kernel();

    split share(args.scratch);
    const own_rows rows(length, share.is_shared() ? blockIdx.y : 0, share.is_shared() ? gridDim.y : 1, y, down);
    const u32 rank_down = place < slabs ? y : THREADS; // the threads that are left over take no part
#pragma unroll 1
    for (position slab = first_slab + place; slab - place < end_slab; slab += slabs) {
        const bool works = place < slabs && slab < end_slab && own.has(0);
        cell sum = works ? fold_rows(args, slab * slab_items, own, rows) : cell();
        reduce_down(sum, rank_down, down, across);
        if (share.is_shared()) {
            const bool waits = share.meet();
            const auto box_of = [&](u32 block) { return share.box_of<cell>(block, x, across); };
            if (rank_down == 0)
                post(box_of(blockIdx.y), sum, share.tag);
            if (!waits)
                return;
            sum = collect_down<64>(gridDim.y, rank_down, down, across, share.tag, box_of);
        }
        if (works && y == 0)
            write_cell(args, slab, own, sum);
        if (turns > 1 && down > 1)
            __syncthreads();
    }
}

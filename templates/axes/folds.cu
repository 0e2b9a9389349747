// How a thread reduces its share of some columns, and writes their results.
//@ include("axes/cells.cu")
//@ include("block/running.cu")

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

// There is at least one row. An indexed operator ranks an item by its row.
DEVICE cell fold_rows(const segments_args &args, position slab, const own_columns &own, const own_rows &rows) {
    const auto fold = [&](position row, u32 live) {
        const position first = (slab * (position)args.length + row) * inner_of(args) + own.first;
        loaded_cells loaded = {&args.input, own, first, rows.step * inner_of(args), live};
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
    return fold(rows.first, small_quotient(rows.end - rows.first - 1, rows.step) + 1);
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
    const inner::outputs to = outputs_of(args);
#pragma unroll
    for (u32 k = 0; k < COLUMNS; k++) {
        const position column = own.first + own.offset(k);
        const auto index_of = [&](u64 row) { return (slab * args.length + row) * inner_of(args) + column; };
        if (own.has(k))
            to.write(slab * inner_of(args) + column, sum.values[k], true, 0, index_of);
    }
}

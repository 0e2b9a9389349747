// How a thread reduces its share of some columns, and writes their results: for axes/columns.cu and axes/lines.cu.
//@ include("axes/cells.cu")
//@ include("block/running.cu")

// The rows of a slab that thread `y` of a block's DOWN takes: batches of RUN that lie STEP apart.
template <u32 DOWN> struct own_rows {
    static constexpr u32 STEP = $(problem.operator.commutes and "DOWN" or 1);
    position first, stride, end;

    DEVICE own_rows(position length, u32 block, u32 blocks, u32 y) {
        //@ if problem.operator.commutes then
        first = block * DOWN * RUN + y, stride = (position)blocks * DOWN * RUN, end = length;
        //@ else
        const position share = (length - 1) / (blocks * DOWN) + 1;
        first = (block * DOWN + y) * share, stride = RUN, end = min(first + share, length);
        //@ end
    }

    // Whether every thread of the block has a whole batch, when this one is at `row`. Unless the operator commutes,
    // DOWN must be 1.
    DEVICE bool all_have(position row) const {
        return row - row % DOWN + RUN * DOWN <= end;
    }
};

// Folds the first `live` rows, which lie `step` apart from `row` on. An indexed operator ranks an item by its row.
DEVICE cell fold_columns(const loaded_cells &loaded, u32 live, position row, u32 step) {
    const auto is_live = [&](u32 place) { return place == 0 || place < live; };
    cell folded;
#pragma unroll
    for (u32 k = 0; k < COLUMNS; k++)
        folded.values[k] = loaded.column(k, is_live).fold([&](u32 place) { return row + place * step; });
    return folded;
}

//@ local half = problem.item.name:match("f16") and problem.item.name == problem.result.name and problem.item.name
//@ local is_plain = not problem.map and not problem.nullable
//@ if problem.operator.indexed and half and is_plain and geometry.width > 1 and device.arch >= 90 then
//@ include("arch/pairs.cu")
//@ include("arch/matching.cu")
// As fold_columns, for all RUN rows of f16 or bf16. It takes two columns at a time, in a third of the instructions.
DEVICE cell fold_whole(const loaded_cells &loaded, position row, u32 step) {
    constexpr u32 FLIP = $problem.operator.flip ? 0x80008000 : 0;
    const auto equal = [](u32 a, u32 b) { return $("ptx_equal_"..half.."x2")(a, b); };
    cell folded;
#pragma unroll
    for (u32 pair = 0; pair < WIDTH / 2; pair++) {
        const auto word = [&](u32 place) { return loaded.pieces[place][0].words[pair]; };
        u32 best = word(0) ^ FLIP, firsts = 0;
#pragma unroll
        for (u32 place = 1; place < RUN; place++)
            best = $("ptx_greater_"..half.."x2")(best, word(place) ^ FLIP);
        best ^= FLIP;
        const auto find = [&](auto matches) {
#pragma unroll
            for (u32 place = RUN; place-- > 0;)
                firsts ^= (firsts ^ place * 0x10001) & matches(word(place));
        };
        find([&](u32 x) { return equal(x, best); });
        if (RARELY(~equal(best, best)))
            find([&](u32 x) { return ~equal(x, x); });
#pragma unroll
        for (u32 k = 0; k < 2; k++)
            folded.values[2 * pair + k] =
                inner::lift(element_in<item>(&best, k), row + (firsts >> 16 * k & 0xffff) * step);
    }
    return folded;
}
//@ else
DEVICE cell fold_whole(const loaded_cells &loaded, position row, u32 step) {
    return fold_columns(loaded, RUN, row, step);
}
//@ end

DEVICE void add_rows(inner::running_value (&running)[COLUMNS], const loaded_cells &loaded, bool is_whole, position row,
                     u32 step) {
    //@ if problem.operator.core == "moments" then
#pragma unroll
    for (u32 k = 0; k < COLUMNS; k++)
        running[k].add_items(loaded.column(k, [&](u32 place) { return place == 0 || place < loaded.live; }));
    //@ else
    const cell folded = is_whole ? fold_whole(loaded, row, step) : fold_columns(loaded, loaded.live, row, step);
#pragma unroll
    for (u32 k = 0; k < COLUMNS; k++)
        running[k].add(folded.values[k]);
    //@ end
}

// There is at least one row.
template <class Rows>
DEVICE cell fold_rows(const segments_args &args, position slab, const own_columns &own, const Rows &rows) {
    constexpr u32 STEP = Rows::STEP;
    position row = rows.first;
    const auto load = [&](u32 live) {
        const position first = (slab * (position)args.length + row) * inner_of(args) + own.first;
        loaded_cells loaded = {&args.input, own, first, STEP * inner_of(args), live};
        loaded.load<true>(item_address(args.input, first));
        return loaded;
    };
    //@ if problem.length_class == 1 and problem.operator.indexed then
    // A lone item always wins, so it need not be loaded if only its index is wanted.
    return fold_columns(load(!JUNK_IS_HARMLESS || args.out || args.init.given), 1, row, STEP);
    //@ elseif (problem.length_class or math.huge) <= math.min(run, 2) and policy.variant == "lines" then
    return fold_columns(load($problem.length_class), $problem.length_class, row, STEP); // the class is the length
    //@ else
    const auto is_whole = [&] { return row + (RUN - 1) * STEP < rows.end; };
    const auto rows_left = [&] { return (u32)(rows.end - row - 1) / STEP + 1; };
    //@ if geometry.is_one_batch then
    return RUN > 4 && is_whole() ? fold_whole(load(RUN), row, STEP)
                                 : fold_columns(load(rows_left()), rows_left(), row, STEP);
    //@ else
    inner::running_value running[COLUMNS];
#pragma unroll 1
    for (; is_whole(); row += rows.stride) {
        const loaded_cells loaded = load(RUN);
        if (LOCKSTEP && rows.all_have(row))
            __syncthreads();
        add_rows(running, loaded, true, row, STEP);
    }
    if (row < rows.end)
        add_rows(running, load(rows_left()), false, row, STEP);
    cell sum;
#pragma unroll
    for (u32 k = 0; k < COLUMNS; k++)
        sum.values[k] = running[k].total();
    return sum;
    //@ end
    //@ end
}

DEVICE void write_column(const segments_args &args, const inner::outputs &to, position slab, position column,
                         const inner::value &sum) {
    const auto index_of = [&](u64 row) { return (slab * args.length + row) * inner_of(args) + column; };
    to.write(slab * inner_of(args) + column, sum, true, 0, index_of);
}

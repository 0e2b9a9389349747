// How a thread scans the rows that it holds.
//@ include("axes/cells.cu")

// Of a thread's rows, those from the last head on. Bit k of `heads` says that a slab starts at row k.
DEVICE cell fold_open(const loaded_cells &loaded, u32 heads) {
    const u32 first = 31 - __clz(heads | 1);
    cell sum;
#pragma unroll
    for (u32 k = 0; k < COLUMNS; k++) {
        const inner::value folded = loaded.fold(k, [&](u32 row) { return row >= first; }, [](u32) { return 0; });
        sum.values[k] = loaded.live ? folded : inner::neutral();
    }
    return sum;
}

DEVICE void store_piece(result *to, const run_of<WIDTH * DEPTH * sizeof(result)> &results) {
    //@ if geometry.width > 1 then
    store_words(to, results);
    //@ else
    *to = bits_as<result>(results);
    //@ end
}

// `to` is the place of the first result, and `sum` comes before it. With `is_first`, that holds no item.
DEVICE void write_rows(const loaded_cells &loaded, u32 heads, bool is_first, const initial_value &start, cell &sum,
                       result *to) {
    each_row<$(policy.variant ~= "staged")>(to, loaded.step, [&](u32 row, result *cell_results) {
        const bool is_head = heads >> row & 1;
#pragma unroll
        for (u32 piece = 0; piece < COLUMNS; piece += WIDTH) {
            run_of<WIDTH * DEPTH * sizeof(result)> results = {};
#pragma unroll
            for (u32 slot = 0; slot < WIDTH * DEPTH; slot++) {
                const u32 k = piece + slot % WIDTH, depth = slot % DEPTH;
                inner::batch_of<1> next;
                loaded.put(next, 0, k, row * DEPTH + depth, true);
                inner::value &so_far = sum.values[k];
                so_far = depth == 0 && is_head ? start.init : so_far;
                const result without =
                    depth == 0 && (is_head || (row == 0 && is_first)) ? start.empty : inner::lower(so_far);
                if (next.counts[0])
                    so_far = inner::combine(so_far, inner::lift(next.items[0], 0));
                put_element(results.words, slot, $(problem.exclusive == 1) ? without : inner::lower(so_far));
            }
            if ($(policy.variant == "staged") || (row < loaded.live && (piece == 0 || loaded.own.has(piece))))
                store_piece(cell_results + loaded.own.offset(piece), results);
        }
    });
}

// Keeps the compiler from holding narrow items unpacked from one pass over them to the next.
DEVICE void keep_packed(loaded_cells &loaded) {
#pragma unroll
    for (u32 k = 0; k < sizeof loaded.pieces / 4 && sizeof(item) < 4; k++)
        hold_until_here(((u32 *)loaded.pieces)[k]);
}

// How a thread scans its run, the RUN rows that it holds: for axes/tile.cu and axes/lines.cu.
//@ include("axes/cells.cu")

// Folds a thread's rows from the last head on. Bit k of `heads` says that a slab starts at row k.
DEVICE cell fold_open(const loaded_cells &loaded, u32 heads) {
    const u32 first = 31 - __clz(heads | 1);
    cell sum;
#pragma unroll
    for (u32 k = 0; k < COLUMNS; k++) {
        const inner::value folded = loaded.column(k, [&](u32 row) { return row >= first; }).fold([](u32) { return 0; });
        sum.values[k] = loaded.live ? folded : inner::neutral();
    }
    return sum;
}

//@ local operator = problem.operator
//@ local has_halves = problem.result.size == 2 and operator.core == "f32" and not operator.optional
//@ if has_halves and geometry.width > 1 and device.arch >= 80 then
//@ include("arch/rounding.cu")
typedef f32 unrounded;

DEVICE unrounded result_of(const inner::value &v) {
    return $operator.lower;
}

DEVICE void store_piece(result *to, room_for<unrounded, WIDTH * DEPTH> &results) {
    run_of<WIDTH * DEPTH * sizeof(result)> packed;
#pragma unroll
    for (u32 k = 0; k < WIDTH * DEPTH; k += 2)
        packed.words[k / 2] = $("ptx_round_to_"..problem.result.name.."x2")(results[k], results[k + 1]);
    store_words(to, packed);
}
//@ else
typedef result unrounded;

DEVICE unrounded result_of(const inner::value &v) {
    return inner::lower(v);
}

DEVICE void store_piece(result *to, room_for<unrounded, WIDTH * DEPTH> &results) {
    //@ if geometry.width > 1 then
    run_of<WIDTH * DEPTH * sizeof(result)> packed = {};
#pragma unroll
    for (u32 k = 0; k < WIDTH * DEPTH; k++)
        put_element(packed.words, k, results[k]);
    store_words(to, packed);
    //@ else
    *to = results[0];
    //@ end
}
//@ end

// Scans and writes the rows. `to` is the first result's place, and `sum` its prefix, which with `is_first` has no
// items.
DEVICE void write_rows(const loaded_cells &loaded, u32 heads, bool is_first, const initial_value &start, cell &sum,
                       result *to) {
    each_row<$(policy.variant ~= "staged")>(to, loaded.step, [&](u32 row, result *cell_results) {
        const bool is_head = heads >> row & 1;
#pragma unroll
        for (u32 piece = 0; piece < COLUMNS; piece += WIDTH) {
            room_for<unrounded, WIDTH * DEPTH> results;
#pragma unroll
            for (u32 slot = 0; slot < WIDTH * DEPTH; slot++) {
                const u32 k = piece + slot % WIDTH, depth = slot % DEPTH;
                inner::batch_of<1> next;
                loaded.put(next, 0, k, row * DEPTH + depth, true);
                inner::value &so_far = sum.values[k];
                so_far = depth == 0 && is_head ? start.init : so_far;
                const unrounded without =
                    depth == 0 && (is_head || (row == 0 && is_first)) ? (unrounded)start.empty : result_of(so_far);
                if (next.counts[0])
                    so_far = inner::combine(so_far, inner::lift(next.items[0], 0));
                results[slot] = $(problem.exclusive == 1) ? without : result_of(so_far);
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

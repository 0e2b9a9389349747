// What the kernels that go down columns share. The items are a matrix of `inner` columns. A slab is `length`
// consecutive rows, and each of its columns is reduced or scanned apart. A block takes a strip, which here is some
// neighbouring columns, with `across` threads to a row. A thread's cell is its part of one row: PIECES loads of WIDTH
// columns. Where there is one column, a load may take DEPTH of its items, which then count as one row.
//@ include("segments/base.cu")
//@ include("block/batch.cu")
//@ include("arch/lean.cu")
//@ include("arch/reciprocal.cu")

constexpr u32 WIDTH = $(problem.inner_class and geometry.width or 1), DEPTH = $geometry.width / WIDTH;
constexpr u32 PIECES = $(policy.pieces or 1), COLUMNS = WIDTH * PIECES;
constexpr u32 RUN = $run; // the rows that a thread has in flight

// Whether an operator may be given what is not an item, if the result goes unused.
constexpr bool JUNK_IS_HARMLESS = OPERATOR_IS_PURE && $(not problem.map and not problem.nullable);

// Memory moves 64 bytes at once, and where rows do not start on such a boundary, neighbouring warps need the same 64.
// A barrier after each batch of loads keeps the warps so close that L2 serves the later one. Threads that have no
// columns must take part too.
constexpr bool LOCKSTEP = $(policy.lockstep == 1);

// The items from one row to the next.
DEVICE position inner_of(const segments_args &args) {
    return $(problem.inner_class and "args.inner" or "DEPTH");
}

// For a `whole` below 2^20, in a fifth of the instructions that a division takes.
DEVICE u32 small_quotient(u32 whole, u32 part) {
    return (u32)(((f32)whole + 0.5f) * ptx_reciprocal((f32)part));
}

// For any `whole`. A true division would slow a small call, so only large numbers get one.
template <class Whole> DEVICE Whole quotient(Whole whole, Whole part) {
    return RARELY(whole >> 20) ? whole / part : small_quotient(whole, sizeof part > 4 && part >> 20 ? 1 << 20 : part);
}

// Which columns a thread has.
struct own_columns {
    position first, step, end;

    own_columns() = default;

    // Where PIECES is 1, from the cell's number in its row.
    DEVICE explicit own_columns(position cell) : first(cell * WIDTH), step(0), end(~(position)0) {}

    DEVICE own_columns(const segments_args &args, u32 strip, u32 across, u32 x)
        : first(((position)strip * across * PIECES + x) * WIDTH), step(across * WIDTH), end(inner_of(args)) {}

    // How far the cell's column `k` lies from its first.
    DEVICE position offset(u32 k) const {
        return k / WIDTH * step + k % WIDTH;
    }

    DEVICE bool has(u32 k) const {
        return first + k / WIDTH * step < end;
    }
};

// Calls visit(row, address) for RUN rows that lie `step` apart, with one instruction for each address.
template <bool IS_GLOBAL, class Element, class Visit> DEVICE void each_row(Element *first, position step, Visit visit) {
#pragma unroll
    for (u32 row = 0; row < RUN; row++, first += step) {
        first = IS_GLOBAL ? ptx_settle(first) : first;
        visit(row, first);
    }
}

// A cell of each of RUN rows that lie `step` items apart, of which the first `live` exist.
struct loaded_cells {
    typedef run_of<WIDTH * DEPTH * sizeof(item)> loaded_piece;
    const input_args *input;
    own_columns own;
    position first, step; // as indices
    u32 live;
    loaded_piece pieces[RUN][PIECES] = {};

    static DEVICE loaded_piece load_piece(const item *from) {
        //@ if geometry.width > 1 then
        return load_words<WIDTH * DEPTH * sizeof(item), WIDTH * DEPTH * sizeof(item)>(from);
        //@ else
        return bits_as<loaded_piece>(to_words(load_item(from)));
        //@ end
    }

    // `from` holds the first item. In shared memory the rows that do not exist can be read too.
    template <bool IS_GLOBAL> DEVICE void load(const item *from) {
        each_row<IS_GLOBAL>(from, step, [&](u32 row, const item *cell) {
#pragma unroll
            for (u32 k = 0; k < COLUMNS; k += WIDTH)
                if (HAS_ITEMS && (!IS_GLOBAL || (row < live && (k == 0 || own.has(k)))))
                    pieces[row][k / WIDTH] = load_piece(cell + own.offset(k));
        });
    }

    // Puts column k's item number `place` in a batch. It counts if it is `wanted`, exists and is not null.
    template <class Batch> DEVICE void put(Batch &batch, u32 slot, u32 k, u32 place, bool wanted) const {
        const u32 row = place / DEPTH;
        const position index = first + row * step + own.offset(k) + place % DEPTH;
        const bool counts = wanted && (JUNK_IS_HARMLESS || (row < live && own.has(k) && valid_items<1>(*input, index)));
        batch.put(slot, counts, *input, element_in<item>(pieces[row][k / WIDTH].words, k % WIDTH + place % DEPTH),
                  index);
    }

    // Column k of the rows for which `wanted(row)` holds. With JUNK_IS_HARMLESS, a wanted row counts even if it does
    // not exist.
    template <class Wanted> DEVICE inner::batch_of<RUN * DEPTH> column(u32 k, Wanted wanted) const {
        inner::batch_of<RUN * DEPTH> batch;
#pragma unroll
        for (u32 place = 0; place < RUN * DEPTH; place++)
            put(batch, place, k, place, wanted(place / DEPTH));
        return batch;
    }
};

// A value for each of a thread's columns.
struct alignas(PIECE_OF<COLUMNS * sizeof(inner::value)>) cell {
    inner::value values[COLUMNS];

    DEVICE cell() {
#pragma unroll
        for (u32 k = 0; k < COLUMNS; k++)
            values[k] = inner::neutral();
    }

    DEVICE void append(const cell &later) {
#pragma unroll
        for (u32 k = 0; k < COLUMNS; k++)
            values[k] = inner::combine(values[k], later.values[k]);
    }
};

// The items as a matrix of `inner` columns, whose rows go in slabs of `length`. A block takes a strip of the columns.
// Its threads stand `across` to a row, and each has a cell of every row that it visits: PIECES loads of WIDTH columns.
//@ include("segments/base.cu")
//@ include("block/batch.cu")
//@ include("block/mailbox.cu")

constexpr u32 WIDTH = $geometry.width, PIECES = $geometry.pieces, COLUMNS = WIDTH * PIECES;
constexpr u32 RUN = $run; // the rows that a thread has in flight

DEVICE position inner_of(const segments_args &args) {
    return $(problem.inner_class and "args.inner" or 1);
}

// For a `whole` below 2^20, in a quarter of the instructions that a division takes.
DEVICE u32 small_quotient(u32 whole, u32 part) {
    return (u32)__fdividef((f32)whole + 0.5f, (f32)part);
}

// Which columns a thread has.
struct own_columns {
    position first, step, end;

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

// A cell of each of RUN rows that lie `step` items apart, of which the first `live` exist.
struct loaded_cells {
    run_of<WIDTH * sizeof(item)> pieces[RUN][PIECES] = {};
    position first, step;
    u32 live;

    // `from` holds the first item, wherever that has been put.
    DEVICE loaded_cells(const item *from, const own_columns &own, position first, position step, u32 live)
        : first(first), step(step), live(live) {
#pragma unroll
        for (u32 row = 0; row < RUN; row++)
#pragma unroll
            for (u32 k = 0; k < COLUMNS; k += WIDTH)
                if (HAS_ITEMS && row < live && (k == 0 || own.has(k)))
                    pieces[row][k / WIDTH] = load_piece(from + row * step + own.offset(k));
    }

    static DEVICE run_of<WIDTH * sizeof(item)> load_piece(const item *from) {
        //@ if geometry.width > 1 then
        return load_words<WIDTH * sizeof(item), WIDTH * sizeof(item)>(from);
        //@ else
        return bits_as<run_of<sizeof(item)>>(to_words(load_item(from)));
        //@ end
    }

    // Gives the items of column `k` as results, and a bit for each that counts.
    DEVICE u32 column(const input_args &input, const own_columns &own, u32 k, room_for<result, RUN> &items) const {
        // What is made of a column that does not exist goes unused, but a user's code must not see it.
        const bool is_harmless = OPERATOR_IS_PURE && $(not problem.map and not problem.nullable);
        u32 valid = is_harmless || own.has(k) ? (u32)((1ull << live) - 1) : 0;
#pragma unroll
        for (u32 row = 0; row < RUN; row++) {
            const position index = first + row * step + own.offset(k);
            if (valid >> row & 1 && !valid_items<1>(input, index))
                valid ^= 1u << row;
            const item x = element_in<item>(pieces[row][k / WIDTH].words, k % WIDTH);
            items[row] = inner::convert_if(valid >> row & 1, input, x, index);
        }
        return valid;
    }
};

// A value for each of a thread's columns.
struct alignas(PIECE_OF<COLUMNS * sizeof(inner::value)>) cell {
    room_for<inner::value, COLUMNS> values;

    DEVICE cell() {
#pragma unroll
        for (u32 k = 0; k < COLUMNS; k++)
            values[k] = inner::neutral();
    }

    DEVICE void append(cell later) {
#pragma unroll
        for (u32 k = 0; k < COLUMNS; k++)
            values[k] = inner::combine(values[k], later.values[k]);
    }
};

__shared__ room_for<cell, THREADS> shared_cells;

// Of `down` threads that stand `across` apart, this is number `y`. The first gets all their cells, combined in order.
// The whole block calls this, and a barrier must come before the next use.
DEVICE void reduce_down(cell &own, u32 y, u32 down, u32 across) {
#pragma unroll 1
    for (u32 distance = 1; distance < down; distance *= 4) {
        if (y < down && (y & (distance - 1)) == 0)
            shared_cells[threadIdx.x] = own;
        __syncthreads();
#pragma unroll
        for (u32 k = 1; k < 4; k++)
            if ((y & (4 * distance - 1)) == 0 && y + k * distance < down)
                own.append(shared_cells[threadIdx.x + k * distance * across]);
    }
}

// Waits for the cells of `count` boxes, AT_ONCE for each thread, and combines them in order. It ends as reduce_down
// does.
template <u32 AT_ONCE, class BoxOf>
DEVICE cell collect_down(u32 count, u32 y, u32 down, u32 across, u32 tag, BoxOf box_of) {
    const u32 share = small_quotient(count + down - 1, down), end = y < down ? min((y + 1) * share, count) : 0;
    cell sum;
#pragma unroll 1
    for (u32 first = y * share; first < end; first += AT_ONCE) {
        box_for<cell> seen[AT_ONCE];
        for (u32 missing = 1; missing;) {
#pragma unroll
            for (u32 k = 0; k < AT_ONCE; k++)
                seen[k] = box_for<cell>::read(box_of(min(first + k, end - 1)));
            missing = 0;
#pragma unroll
            for (u32 k = 0; k < AT_ONCE; k++)
                missing |= seen[k].mismatch(tag);
        }
#pragma unroll
        for (u32 k = 0; k < AT_ONCE; k++)
            if (first + k < end)
                sum.append(seen[k].contents(sum));
    }
    reduce_down(sum, y, min(count, down), across);
    return sum;
}

// Moves some rows of several columns, each row from a position of its own to the next place in the outputs.
//
// The columns lie in the order that gen/columns.lua gives: first the plain ones, whose items are one load each, and
// then the structs, which move in pieces. A `Rows` says which rows, and who moves them:
//
//   TEAM, member()         how many threads share the work, and this one's place among them
//   count, position(row)   the rows, and where each comes from; a position that is `missing` gives zeros
//   source<SLOT>()         the item at position 0 of a plain column, and struct_source(slot) of a struct
//   target(slot)           where row 0 goes; with MAY_DROP it may be null
//@ include("block/words.cu")
//@ local columns = problem.columns
#define COLUMN_SLOTS $(math.max(columns.slots, 1))
//@ include("common/column_args.h")

constexpr u32 PLAIN_COLUMNS = $(#columns.widths), MOVED_COLUMNS = $columns.moved;

template <u32 SLOT> struct plain_column;
//@ for slot, width in ipairs(columns.widths) do
template <> struct plain_column<$(slot - 1)> : piece<$width> {};
//@ end

// Every load of the columns from FIRST up to END comes before any of their stores.
template <u32 FIRST, u32 END, u32 BATCH, class Rows, class Position>
DEVICE void move_batch(const Rows &rows, u32 first_row, const Position (&positions)[BATCH]) {
    if constexpr (FIRST < END) {
        typedef typename plain_column<FIRST>::type element;
        const element *from = (const element *)rows.template source<FIRST>();
        element *to = (element *)rows.target(FIRST);
        const bool is_wanted = !Rows::MAY_DROP || to;
        element loaded[BATCH] = {};
#pragma unroll
        for (u32 k = 0; k < BATCH; k++)
            if (is_wanted && !rows.missing(positions[k]))
                loaded[k] = from[positions[k]];
        move_batch<FIRST + 1, END>(rows, first_row, positions);
#pragma unroll
        for (u32 k = 0; k < BATCH; k++)
            if (is_wanted && first_row + k * Rows::TEAM < rows.count)
                rows.store(to + first_row + k * Rows::TEAM, loaded[k]);
    }
}

// Where a group of columns that starts at FIRST ends: a group's items of one batch fit in a thread's registers.
template <u32 FIRST, u32 END, u32 BATCH, u32 WORDS = 0> DEVICE constexpr u32 end_of_group() {
    if constexpr (FIRST == END) {
        return END;
    } else {
        constexpr u32 WITH_THIS = WORDS + BATCH * ((sizeof(typename plain_column<FIRST>::type) + 3) / 4);
        return WORDS && WITH_THIS > 32 ? FIRST : end_of_group<FIRST + 1, END, BATCH, WITH_THIS>();
    }
}

template <u32 FIRST, u32 END, u32 BATCH, class Rows, class Position>
DEVICE void move_groups(const Rows &rows, u32 first_row, const Position (&positions)[BATCH]) {
    if constexpr (FIRST < END) {
        constexpr u32 NEXT = end_of_group<FIRST, END, BATCH>();
        move_batch<FIRST, NEXT>(rows, first_row, positions);
        move_groups<NEXT, END>(rows, first_row, positions);
    }
}

// A thread has BATCH rows in flight. Past the end it loads the last row again, so that no load waits on a condition.
template <u32 BATCH, u32 FIRST = 0, u32 END = PLAIN_COLUMNS, class Rows> DEVICE void move_plain(const Rows &rows) {
#pragma unroll 1
    for (u32 first_row = rows.member(); FIRST < END && first_row < rows.count; first_row += BATCH * Rows::TEAM) {
        decltype(rows.position(0)) positions[BATCH];
#pragma unroll
        for (u32 k = 0; k < BATCH; k++)
            positions[k] = rows.position(min(first_row + k * Rows::TEAM, rows.count - 1));
        move_groups<FIRST, END>(rows, first_row, positions);
    }
}

// Neighbouring threads take neighbouring pieces, whichever rows they belong to. A thread has BATCH in flight.
template <u32 BATCH, class Rows> DEVICE void move_struct(const Rows &rows, u32 slot, u32 size) {
    constexpr u32 PIECE = $(problem.piece or 1);
    typedef piece<PIECE>::type element;
    const element *from = (const element *)rows.struct_source(slot);
    element *to = (element *)rows.target(slot);
    const u32 width = size / PIECE, pieces = Rows::MAY_DROP && !to ? 0 : rows.count * width;
    const u32 row_step = Rows::TEAM / width, piece_step = Rows::TEAM % width;
    u32 row = rows.member() / width, within = rows.member() % width;
#pragma unroll 1
    for (u32 first = rows.member(); first < pieces; first += BATCH * Rows::TEAM) {
        decltype(rows.position(0)) positions[BATCH];
        u32 places[BATCH];
#pragma unroll
        for (u32 k = 0; k < BATCH; k++) {
            positions[k] = rows.position(min(row, rows.count - 1));
            places[k] = within;
            row += row_step, within += piece_step;
            if (within >= width)
                row++, within -= width;
        }
        element loaded[BATCH] = {};
#pragma unroll
        for (u32 k = 0; k < BATCH; k++)
            if (!rows.missing(positions[k]))
                loaded[k] = from[(u64)positions[k] * width + places[k]];
#pragma unroll
        for (u32 k = 0; k < BATCH; k++)
            if (first + k * Rows::TEAM < pieces)
                rows.store(to + first + k * Rows::TEAM, loaded[k]);
    }
}

template <u32 BATCH, class Rows> DEVICE void move_structs(const Rows &rows, const column_args *columns) {
    if constexpr (MOVED_COLUMNS > PLAIN_COLUMNS)
#pragma unroll 1
        for (u32 slot = PLAIN_COLUMNS; slot < MOVED_COLUMNS; slot++)
            move_struct<BATCH>(rows, slot, (u32)columns[slot].size);
}

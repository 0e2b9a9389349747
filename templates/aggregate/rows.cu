// How a block reads a tile of rows, and finds those that count and their groups.
//
// A thread holds ROWS rows, in packs of PACK neighbours that it loads at once. With `lazy` 1, the columns that only the
// group and the aggregates read are loaded after the filter, for the packs that still have a row. With 2, so are the
// columns of each of the filter's terms. The user's code never sees a row that has been dropped.
//@ include("aggregate/table.cu")
//@ include("block/words.cu")
//@ local asked, laziness = problem.query, policy.lazy or 0

constexpr u32 ROWS = $rows, PACK = $geometry.pack, TILE = THREADS * ROWS;
constexpr u32 PACK_BITS = (1 << PACK) - 1, ROW_BITS = (1 << ROWS) - 1;

extern __shared__ __align__(128) unsigned char dynamic_shared[];

DEVICE u32 place_in_tile(u32 row) {
    return (row / PACK * THREADS + threadIdx.x) * PACK + row % PACK;
}

template <class Visit> DEVICE void each_row(Visit visit) {
#pragma unroll
    for (u32 row = 0; row < ROWS; row++)
        visit(row);
}

// Those whose bit is set.
template <class Visit> DEVICE void each_row(u32 bits, Visit visit) {
    each_row([&](u32 row) {
        if (bits >> row & 1)
            visit(row);
    });
}

struct tile_span {
    u64 first;
    bool is_whole;
    u32 live; // a bit for each of the thread's rows that is there and has passed the filter so far
};

// The bits of COUNT of a thread's rows, each in its place.
template <u32 COUNT> DEVICE u32 load_nulls(const table_args &args, u32 word, u64 first, u32 row) {
    const u8 *bitmap = column_bitmap(args, word) + first / 8;
    return (load_bits<COUNT>(bitmap, column_first_bit(args, word) + place_in_tile(row)) ^ ((1 << COUNT) - 1)) << row;
}

template <class Item> struct column_part {
    typedef run_of<PACK * sizeof(Item)> packed;
    packed packs[ROWS / PACK];
    u32 nulls;

    DEVICE Item operator[](u32 row) const {
        return element_in<Item>(packs[row / PACK].words, row % PACK);
    }

    static DEVICE packed load_packed(const Item *from) {
        if constexpr (PACK * sizeof(Item) == 16)
            return bits_as<packed>(ptx_load_once((const uint4 *)from));
        else
            return bits_as<packed>(to_words(*(const typename piece<PACK * sizeof(Item)>::type *)from));
    }

    // From a whole tile: the packs that have a wanted row.
    template <bool NULLABLE> DEVICE void load_packs(const table_args &args, u32 word, u64 first, u32 wanted) {
        const Item *own = (const Item *)column_address(args, word) + first + place_in_tile(0);
#pragma unroll
        for (u32 row = 0; row < ROWS; row += PACK)
            if (wanted >> row & PACK_BITS) {
                packs[row / PACK] = load_packed(own + row * THREADS);
                nulls |= NULLABLE ? load_nulls<PACK>(args, word, first, row) : 0;
            }
    }

    template <bool NULLABLE> DEVICE void load_items(const table_args &args, u32 word, u64 first, u32 wanted) {
        const Item *own = (const Item *)column_address(args, word) + first + place_in_tile(0);
        Item items[ROWS] = {};
        each_row(wanted, [&](u32 row) {
            items[row] = own[row / PACK * PACK * THREADS + row % PACK];
            nulls |= NULLABLE ? load_nulls<1>(args, word, first, row) : 0;
        });
        each_row([&](u32 row) { put_element(packs[row / PACK].words, row % PACK, items[row]); });
    }
};

struct tile_rows : tile_span {
    u32 groups[ROWS], group_end; // a row that was dropped has a group from `group_end` up
    //@ for number, column in ipairs(asked.columns) do
    column_part<$column.type.name> column_$number;
    //@ end

    // After select_rows.
    DEVICE bool counts(u32 row) const {
        return $(asked.group ~= nil) ? groups[row] < group_end : live >> row & 1;
    }

    DEVICE u64 index(u32 row) const {
        return first + place_in_tile(row);
    }

    // Only an expression that asks whether a value is null may see one, and it then reads 0.
    template <u32 TESTED> DEVICE user::wt_values values(u32 row) const {
        user::wt_values seen = {};
        //@ for number in ipairs(asked.columns) do
        seen.is_null_$number = TESTED >> $(number - 1) & column_$(number).nulls >> row & 1;
        if (!seen.is_null_$number)
            seen.column_$number = column_$number[row];
        //@ end
        return seen;
    }

    template <u32 COLUMNS> DEVICE u32 nulls() const {
        u32 bits = 0;
        //@ for number in ipairs(asked.columns) do
        bits |= COLUMNS >> $(number - 1) & 1 ? column_$(number).nulls : 0;
        //@ end
        return bits;
    }

    template <u32 COLUMNS> DEVICE void load(const table_args &args, u32 wanted) {
        if (USUALLY(is_whole)) {
            //@ for number, column in ipairs(asked.columns) do
            if constexpr (COLUMNS >> $(number - 1) & 1)
                column_$(number).load_packs<$column.nullable>(args, $column.word, first, wanted);
            //@ end
        } else if (live) {
            //@ for number, column in ipairs(asked.columns) do
            if constexpr (COLUMNS >> $(number - 1) & 1)
                column_$(number).load_items<$column.nullable>(args, $column.word, first, live);
            //@ end
        }
    }
};

//@ local where = asked.where or { terms = {}, reads = 0 }
//@ local loaded = laziness == 0 and asked.reads or laziness == 1 and where.reads or where.terms[1].reads
constexpr u32 FIRST_COLUMNS = $loaded;

// Starts a tile's first columns on their way to L2. It may come before enter_kernel().
DEVICE void prefetch_rows(const table_args &args, u64 first) {
    //@ for number, column in ipairs(asked.columns) do
    //@ local line_rows = 128 // column.type.size
    if (FIRST_COLUMNS >> $(number - 1) & 1 && threadIdx.x < TILE / $line_rows &&
        first + threadIdx.x * $line_rows < args.input.count)
        ptx_prefetch((const $column.type.name *)column_address(args, $column.word) + first + threadIdx.x * $line_rows);
    //@ end
}

// Starts the loads that need nothing else.
DEVICE tile_rows start_rows(const table_args &args, u64 first, u64 count) {
    tile_rows held = {{first, first + TILE <= count, ROW_BITS}};
    if (RARELY(!held.is_whole)) {
        const u32 left = first < count ? count - first : 0, whole_turns = left / (PACK * THREADS);
        const i32 in_last = min(max((i32)(left % (PACK * THREADS) - place_in_tile(0)), 0), (i32)PACK);
        held.live = (1 << (whole_turns * PACK + in_last)) - 1;
    }
    held.load<FIRST_COLUMNS>(args, ROW_BITS);
    return held;
}

// Drops the rows that fail the filter, or are in none of so many groups, which are then numbered from `first_group`.
DEVICE void select_rows(const table_args &args, tile_rows &held, u32 first_group, u32 groups) {
    const user::wt_params params = input_params(args.input);
    //@ for number, term in ipairs(where.terms) do
    held.load<$(term.reads & ~loaded)>(args, held.live);
    //@ loaded = loaded | term.reads
    held.live &= ~held.nulls<$(term.reads & ~where.tests)>();
    each_row(held.live, [&](u32 row) {
        if (!user::wt_where_$number(held.values<$where.tests>(row), held.index(row), params))
            held.live &= ~(1u << row);
    });
    //@ end
    held.load<$(asked.reads & ~loaded)>(args, held.live);
    //@ if asked.group then
    held.live &= ~held.nulls<$(asked.group.reads & ~asked.group.tests)>();
    //@ if problem.weight then
    find_groups(args, held.column_1, held.groups);
    //@ else
    each_row($(asked.group.column and "ROW_BITS" or "held.live"), [&](u32 row) {
        held.groups[row] = user::wt_group(held.values<$asked.group.tests>(row), held.index(row), params);
    });
    //@ end
    held.group_end = groups;
    each_row([&](u32 row) { held.groups[row] -= first_group; });
    if (held.live != ROW_BITS)
        each_row(~held.live, [&](u32 row) { held.groups[row] = ~0u; });
    //@ end
}

// The whole block visits every `walkers`th tile, until `visit` gives false. With AHEAD, the next one loads meanwhile.
template <bool AHEAD, class Visit>
DEVICE void walk_tiles(const table_args &args, u32 walker, u32 walkers, u32 first_group, u32 groups, Visit visit) {
    const u64 count = input_count(args.input), stride = (u64)walkers * TILE;
    tile_rows coming = {};
    if (AHEAD)
        coming = start_rows(args, (u64)walker * TILE, count);
    open_table(args);
#pragma unroll 1
    for (u64 first = (u64)walker * TILE; first < count; first += stride) {
        tile_rows held = AHEAD ? coming : start_rows(args, first, count);
        if (AHEAD)
            coming = start_rows(args, first + stride, count);
        select_rows(args, held, first_group, groups);
        if (!visit(held))
            return;
    }
}

// How a block reads a tile of rows, and finds those that count and their groups.
//
// A thread holds ROWS rows, in packs of PACK neighbours that it loads at once. With `lazy` 1, the columns that only the
// group and the aggregates read are loaded after the filter, for the packs that still have a row. With 2, so are the
// columns of each of the filter's terms. The user's code never sees a row that has been dropped.
//@ include("aggregate/table.cu")
//@ include("block/prefetch.cu")
//@ include("block/unrolled.cu")
//@ include("block/words.cu")
//@ local asked, laziness = problem.query, policy.lazy or 0

constexpr u32 ROWS = $rows, PACK = $geometry.pack, TILE = THREADS * ROWS;
constexpr u32 PACK_BITS = (1 << PACK) - 1, ROW_BITS = (1 << ROWS) - 1;

typedef $(problem.huge and "u64" or "u32") row_count;

extern __shared__ __align__(128) unsigned char dynamic_shared[];

DEVICE u32 place_in_tile(u32 row) {
    return (row / PACK * THREADS + threadIdx.x) * PACK + row % PACK;
}

template <class Visit> DEVICE void each_row(Visit visit) {
    each_below<ROWS>(visit);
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
    u32 live;   // a bit for each of the thread's rows that is there and has passed the filter so far
    u32 ragged; // likewise for the rows of the table's last pack, if that is not whole
};

// The null bits of COUNT of a thread's rows from `row` on, each at its row's place in the mask.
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
            return load_words<PACK * sizeof(Item), PACK * sizeof(Item)>(from);
    }

    // Loads the packs that have a wanted row.
    template <bool NULLABLE> DEVICE void load_packs(const table_args &args, u32 word, u64 first, u32 wanted) {
        const Item *own = (const Item *)column_address(args, word) + place_in_tile(0) + first;
        each_below<ROWS / PACK>([&](u32 k) {
            if (wanted >> k * PACK & PACK_BITS) {
                packs[k] = load_packed(own + k * PACK * THREADS);
                nulls |= NULLABLE ? load_nulls<PACK>(args, word, first, k * PACK) : 0;
            }
        });
    }

    template <bool NULLABLE> DEVICE void load_ragged(const table_args &args, u32 word, u64 first, u32 ragged) {
        const u32 first_row = __ffs((int)ragged) - 1;
        const Item *own = (const Item *)column_address(args, word) + place_in_tile(first_row) + first;
        packed pack = {};
        each_below<PACK - 1>([&](u32 k) {
            if (ragged >> first_row >> k & 1) {
                put_element(pack.words, k, Item(own[k]));
                nulls |= NULLABLE ? load_nulls<1>(args, word, first, first_row + k) : 0;
            }
        });
        each_below<ROWS / PACK>([&](u32 k) { packs[k] = k * PACK == first_row ? pack : packs[k]; });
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

    template <u32 COLUMNS> DEVICE void load(const table_args &args) {
        //@ for number, column in ipairs(asked.columns) do
        if constexpr (COLUMNS >> $(number - 1) & 1)
            column_$(number).load_packs<$column.nullable>(args, $column.word, first, live & ~ragged);
        //@ end
        if (PACK > 1 && COLUMNS && RARELY(ragged)) {
            //@ for number, column in ipairs(asked.columns) do
            if constexpr (COLUMNS >> $(number - 1) & 1)
                column_$(number).load_ragged<$column.nullable>(args, $column.word, first, ragged);
            //@ end
        }
    }
};

//@ local where = asked.where or { terms = {}, reads = 0 }
//@ local loaded = laziness == 0 and asked.reads or laziness == 1 and where.reads or where.terms[1].reads
constexpr u32 FIRST_COLUMNS = $loaded;

// Starts a tile's first columns on their way to L2, each by another warp. It may come before enter_kernel().
DEVICE void prefetch_rows(const table_args &args, row_count tile) {
    //@ for number, column in ipairs(asked.columns) do
    if (FIRST_COLUMNS >> $(number - 1) & 1 && warp() == (0u - $number) % WARPS && (u64)tile * TILE < args.input.count) {
        const auto *column = (const $column.type.name *)column_address(args, $column.word);
        prefetch_range(column + (u64)tile * TILE, column + args.input.count, TILE * sizeof *column);
    }
    //@ end
}

// Starts the loads that need nothing else.
DEVICE tile_rows start_rows(const table_args &args, row_count tile, row_count count) {
    tile_rows held = {{(u64)tile * TILE, ROW_BITS, 0}};
    if (RARELY(tile >= count / TILE)) {
        const u32 left = count % TILE, whole_turns = left / (PACK * THREADS);
        const i32 in_last = min(max((i32)(left % (PACK * THREADS) - place_in_tile(0)), 0), (i32)PACK);
        held.live = (1 << (whole_turns * PACK + in_last)) - 1;
        held.ragged = ((1 << in_last % PACK) - 1) << whole_turns * PACK;
    }
    held.load<FIRST_COLUMNS>(args);
    return held;
}

DEVICE row_count tiles_of(row_count count) {
    return count / TILE + (count % TILE != 0);
}

// The groups that a block takes: `count` of them from the `first` on, `step` apart.
struct group_range {
    u32 first, step, count;
    u32 inverse = 1, twos = 0; // of the step's odd factor, modulo 2^32; and how often 2 divides the step

    static DEVICE group_range every(u32 step, u32 first, u32 end) {
        const u32 twos = __ffs((int)step) - 1, odd = step >> twos;
        u32 inverse = odd;
        each_below<4>([&](u32) { inverse *= 2 - odd * inverse; });
        hold_until_here(inverse); // or it is worked out again for each tile
        return {first, step, (end + step - 1 - first) / step, inverse, twos};
    }

    // A group's place among them. Any other number's is `count` or more.
    DEVICE u32 place_of(u32 group) const {
        const u32 product = (group - first) * inverse;
        return __funnelshift_r(product, product, twos);
    }
};

// Drops the rows that fail the filter, or whose group is not in the range. The others get their places there.
DEVICE void select_rows(const table_args &args, tile_rows &held, const group_range &range) {
    const user::wt_params params = input_params(args.input);
    //@ for number, term in ipairs(where.terms) do
    held.load<$(term.reads & ~loaded)>(args);
    //@ loaded = loaded | term.reads
    held.live &= ~held.nulls<$(term.reads & ~where.tests)>();
    each_row(held.live, [&](u32 row) {
        if (!user::wt_where_$number(held.values<$where.tests>(row), held.index(row), params))
            held.live &= ~(1u << row);
    });
    //@ end
    held.load<$(asked.reads & ~loaded)>(args);
    //@ if asked.group then
    held.live &= ~held.nulls<$(asked.group.reads & ~asked.group.tests)>();
    //@ if problem.weight then
    find_groups(args, held.column_1, held.groups);
    //@ else
    each_row($(asked.group.column and "ROW_BITS" or "held.live"), [&](u32 row) {
        held.groups[row] = user::wt_group(held.values<$asked.group.tests>(row), held.index(row), params);
    });
    //@ end
    held.group_end = range.count;
    each_row([&](u32 row) { held.groups[row] = range.place_of(held.groups[row]); });
    if (held.live != ROW_BITS)
        each_row(~held.live, [&](u32 row) { held.groups[row] = ~0u; });
    //@ end
}

// The whole block visits its turn of the tiles, as one of gridDim.x walkers, until `visit` gives false. With AHEAD, the
// next one comes to L2 meanwhile.
template <bool AHEAD, class Visit>
DEVICE void walk_tiles(const table_args &args, const group_range &range, Visit visit) {
    const row_count count = input_count(args.input), tiles = tiles_of(count);
#pragma unroll 1
    for (row_count tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
        tile_rows held = start_rows(args, tile, count);
        if (AHEAD)
            prefetch_rows(args, tile + gridDim.x);
        select_rows(args, held, range);
        if (!visit(held))
            return;
    }
}

// table.cu's job for `fetch=staged` and `fetch=gathered`. The columns that the tests read are staged, and each lane
// tests a run of rows. The warp lists the positions of the rows that go to each output, and moves every column by those
// lists. Runs have an odd length, so that shared memory is read without bank conflicts.
//@ include("select/given.cu")
//@ local room, columns = problem.room(policy), problem.columns

constexpr u32 RUN_ROWS = PART_ITEMS / 32;

// The staged items of a column, from the part's first row on.
DEVICE const u8 *staged_column(const column_args &column, const part &at, u32 offset) {
    return staged(at.room + offset, column.in + at.first * column.size);
}

DEVICE u16 *list_of(const part &at, u32 output) {
    return (u16 *)(at.room + $room.list) + output * PART_ITEMS;
}

//@ if room.structs then
DEVICE u32 struct_offset(const table_args &table, u32 slot) {
    u32 offset = $room.structs;
#pragma unroll 1
    for (u32 earlier = PLAIN_COLUMNS; earlier < slot; earlier++)
        offset += PART_ITEMS * (u32)table.columns[earlier].size + 16;
    return offset;
}
//@ end

// The rows of a part that go to one output, for block/columns.cu.
struct listed_rows {
    static constexpr u32 TEAM = 32;
    static constexpr bool MAY_DROP = OUTPUTS > 1;
    const table_args &table;
    const part &at;
    const u16 *positions;
    u32 count, output;
    u64 first_place;

    static DEVICE u32 member() {
        return lane();
    }

    DEVICE u32 position(u32 row) const {
        return positions[row];
    }

    static DEVICE bool missing(u32) {
        return false;
    }

    template <u32 SLOT> DEVICE const u8 *source() const {
        //@ for slot in ipairs(columns.widths) do if room.columns[slot] then
        if (SLOT == $(slot - 1))
            return staged_column(table.columns[SLOT], at, $(room.columns[slot]));
        //@ end end
        return table.columns[SLOT].in + at.first * sizeof(typename plain_column<SLOT>::type);
    }

    DEVICE const u8 *struct_source(u32 slot) const {
        //@ if room.structs then
        return staged_column(table.columns[slot], at, struct_offset(table, slot));
        //@ else
        return table.columns[slot].in + at.first * table.columns[slot].size;
        //@ end
    }

    DEVICE u8 *target(u32 slot) const {
        u8 *out = table.columns[slot].out[output];
        return !MAY_DROP || out ? out + first_place * table.columns[slot].size : nullptr;
    }

    template <class Element> static DEVICE void store(Element *to, const Element &one) {
        *to = one;
    }
};

struct job {
    const select_args &args;
    const table_args &table;
    u64 count;
    const row_test test;

    // A bit for each row of the lane's run.
    struct verdicts {
        u32 kept, second, live;
    };

    struct kept {
        verdicts own;
        u32 through;       // `first` and `second`, in 16 bits each, up to the end of the lane's run
        u32 first, second; // the rows that pass each test
    };

    DEVICE job(const both_args &both)
        : args(both.select), table(both.table), count(input_count(both.input)), test{args} {}

    template <u32 MOST_SIZE, class Loader>
    static DEVICE void load(Loader &loader, const column_args &column, u64 count, const part &at, u32 offset,
                            u32 size = MOST_SIZE) {
        loader.template load<PART_ITEMS * MOST_SIZE>(at.room + offset, column.in, count * size, at.first * size,
                                                     at.items * size);
    }

    template <class Loader> static DEVICE void stage(Loader &loader, const both_args &both, u64 count, const part &at) {
        stage_given(loader, both.select, count, at);
        //@ for _, column in ipairs(room.staged) do
        load<$column.size>(loader, both.table.columns[$(column.slot - 1)], count, at, $column.offset);
        //@ end
        //@ if room.structs then
#pragma unroll 1
        for (u32 slot = PLAIN_COLUMNS; slot < MOVED_COLUMNS; slot++)
            load<$problem.struct_bytes>(loader, both.table.columns[slot], count, at, struct_offset(both.table, slot),
                                        (u32)both.table.columns[slot].size);
        //@ end
    }

    // The rows that will be moved travel to L2 while the part waits for its prefix. A long part that keeps many rows
    // does not prefetch, since the parts in flight would push each other's rows out of L2.
    DEVICE void prefetch_kept(const part &at, u32 total) const {
        const bool is_sparse = OUTPUTS == 1 && total <= min(PART_ITEMS / 16, 32u);
        __syncwarp();
        const u64 row = at.first + (is_sparse && lane() < total ? list_of(at, KEPT)[lane()] : 0);
        prefetcher to_l2;
        //@ for slot, width in ipairs(columns.widths) do if not room.columns[slot] then
        if (is_sparse && lane() < total)
            ptx_prefetch(table.columns[$(slot - 1)].in + row * $width);
        else if (!is_sparse && PART_ITEMS * $columns.row_bytes <= 6 << 10)
            load<$width>(to_l2, table.columns[$(slot - 1)], count, at, 0);
        //@ end end
    }

    // Lists the rows of the lane's run whose bits are set. It goes from the top down, so `last` is the place of the
    // last one.
    template <i32 STEP = 1> static DEVICE void list_rows(u32 bits, u16 *last) {
#pragma unroll 1
        for (; bits; last -= STEP)
            *last = lane() * RUN_ROWS + take_highest(bits);
    }

    DEVICE verdicts judge(const part &at) const {
        const auto source = [&](u32 slot) -> const u8 * {
            //@ for _, column in ipairs(room.tested) do
            if (slot == $(column.slot - 1))
                return staged_column(table.columns[slot], at, $column.offset);
            //@ end
            return nullptr;
        };
        const u32 first = lane() * RUN_ROWS;
        verdicts own = {0, 0, live_flags(args, at, first, RUN_ROWS)};
        //@ if room.given then
        own.kept = given_flags<RUN_ROWS>(args, at, first) & own.live;
        //@ end
#pragma unroll
        for (u32 k = 0; k < RUN_ROWS; k++) {
            tested_row row = {};
            row.load(source, first + k);
            if ($(not room.given) &&
                test.keeps(row, at.first + first + k, $(problem.test == "compare") || own.live >> k & 1, false))
                own.kept |= 1u << k;
            if (test.is_second(row, at.first + first + k, (own.live & ~own.kept) >> k & 1))
                own.second |= 1u << k;
        }
        own.kept &= own.live;
        return own;
    }

    DEVICE value reduce(const part &at, kept &state) const {
        state.own = judge(at);
        state.through = count_through(__popc(state.own.kept) | __popc(state.own.second) << 16);
        const u32 all = shuffle(state.through, 31);
        state.first = all & 0xffff, state.second = all >> 16;
        return $(problem.second and "{state.first, state.second}" or "state.first");
    }

    DEVICE void arrange(const part &at, const kept &state) const {
        const verdicts &own = state.own;
        const i32 kept_through = state.through & 0xffff, second_through = state.through >> 16;
        list_rows(own.kept, list_of(at, KEPT) + kept_through - 1);
        if (OUTPUTS > SECOND)
            list_rows(own.second, list_of(at, SECOND) + second_through - 1);
        if (OUTPUTS > REJECTED) {
            const u32 bits = own.live & ~(own.kept | own.second);
            const i32 rejected_through = min((lane() + 1) * RUN_ROWS, at.items) - kept_through - second_through;
            if (FROM_THE_BACK)
                list_rows<-1>(bits, list_of(at, REJECTED + 1) - rejected_through);
            else
                list_rows(bits, list_of(at, REJECTED) + rejected_through - 1);
        }
        //@ if problem.out_mask then
#pragma unroll 1
        for (u32 row = lane(); row < PART_ITEMS; row += 32) {
            const u32 word = __ballot_sync(ALL_LANES, shuffle(own.kept, row / RUN_ROWS) >> row % RUN_ROWS & 1);
            if (lane() == 0)
                ((u32 *)(at.room + $room.bitmap))[row / 32] = word;
        }
        //@ end
        //@ if fetch == "gathered" and #columns.widths > #room.staged - (problem.unmoved or 0) then
        prefetch_kept(at, state.first);
        //@ end
    }

    DEVICE listed_rows rows_for(u32 output, const part &at, const kept &state, u64 kept_before,
                                u64 second_before) const {
        const u32 rejected = at.items - state.first - state.second;
        const u64 rejected_before = at.first - kept_before - second_before;
        if (output == KEPT)
            return {table, at, list_of(at, KEPT), state.first, KEPT, kept_before};
        if (output == SECOND)
            return {table, at, list_of(at, SECOND), state.second, SECOND, second_before};
        if (FROM_THE_BACK)
            return {table,    at,   list_of(at, REJECTED + 1) - rejected,
                    rejected, KEPT, count - rejected_before - rejected};
        return {table, at, list_of(at, REJECTED), rejected, REJECTED, rejected_before};
    }

    DEVICE void finish(const part &at, const kept &state, const value &prefix) const {
        const u64 before = kept_by(prefix), second_before = $(problem.second and "prefix.second" or "0");
        if (at.last && lane() == 0 && args.out_count)
            *args.out_count = before + state.first;
        if (OUTPUTS > SECOND && at.last && lane() == 0 && table.out_second_count)
            *table.out_second_count = second_before + state.second;
        __syncwarp();
#pragma unroll(MOVED_COLUMNS > 2 ? 1 : OUTPUTS)
        for (u32 output = 0; output < OUTPUTS; output++) {
            const listed_rows rows = rows_for(output, at, state, before, second_before);
            move_plain<$batch>(rows);
            move_structs<2 * $batch>(rows, table.columns);
        }
        //@ if problem.indices then
        for (u32 row = lane(); row < state.first; row += 32)
            (($("u"..8 * problem.indices) *)args.out_indices)[before + row] = at.first + list_of(at, KEPT)[row];
        //@ end
        //@ if problem.out_mask then
        store_staged(args.out_mask + at.first / 8, at.room + $room.bitmap, (at.items + 7) / 8);
        //@ end
    }
};

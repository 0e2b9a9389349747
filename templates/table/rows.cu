// Select and partition of whole rows. A warp tests its part's rows and lists the positions of those that go to each
// output. Once the tile layer has counted the rows before them, it moves every column by those lists.
//@ include("select/progress.cu")
//@ include("block/tiles.cu")
//@ include("block/columns.cu")
//@ include("table/args.h")
//@ include("table/test.cu")
//@ local room, columns = problem.room(policy), problem.columns

constexpr u32 OUTPUTS = $room.lists;
constexpr bool FROM_THE_BACK = $(problem.rejects == "back");
enum { KEPT, REJECTED, SECOND }; // as in column_args

struct both_args {
    const scratch_args &scratch;
    const input_args &input;
    const select_args &select;
    const table_args &table;
};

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

    struct kept {
        u32 first, second; // the rows that pass each test
    };

    DEVICE job(const both_args &both)
        : args(both.select), table(both.table), count(input_count(both.input)), test{args, table} {}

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

    // The rows that will be moved travel to L2 while the part waits for its prefix. Long parts that keep many are left
    // out, since those in flight would push each other out again.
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

    // Lists the rows of the lane's run whose bits are set. It goes from the top down, since a highest bit is found in
    // one step and a lowest in two, so `last` is the place of the last one.
    template <i32 STEP = 1> static DEVICE void list_rows(u32 bits, u16 *last) {
#pragma unroll 1
        for (; bits; last -= STEP) {
            const u32 bit = 31 - __clz(bits);
            *last = lane() * RUN_ROWS + bit;
            bits ^= 1u << bit;
        }
    }

    DEVICE value reduce(const part &at, kept &state) const {
        const auto own = test.judge(at);
        const u32 through = count_through(__popc(own.kept) | __popc(own.second) << 16), all = shuffle(through, 31);
        const i32 kept_through = through & 0xffff, second_through = through >> 16;
        state = {all & 0xffff, all >> 16};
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
        return $(problem.second and "{state.first, state.second}" or "state.first");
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
//@ include("block/tiles/" .. policy.variant .. ".cu")

KERNEL wt_table(const __grid_constant__ select_args args, const __grid_constant__ table_args table) {
    run_tiles<job>(both_args{args.scratch, args.input, args, table});
}

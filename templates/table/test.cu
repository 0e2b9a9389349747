// Which part a row goes to. The columns that the tests read are staged, and each lane looks at a run of rows.
// Runs have an odd length, so that shared memory is read without bank conflicts.
//@ include("select/given.cu")
//@ include("block/pack.cu")
//@ local room, test, tests = problem.room(policy), problem.test, problem.tests
//@ if test == "compare" then include("select/compare.cu") end

constexpr u32 RUN_ROWS = PART_ITEMS / 32;

// The staged items of a column, from the part's first row on.
DEVICE const u8 *staged_column(const column_args &column, const part &at, u32 offset) {
    return staged(at.room + offset, column.in + at.first * column.size);
}

namespace user {
struct wt_row {
    //@ for _, read in ipairs(tests.read) do
    ::$read.type $read.member;
    //@ end
};

//@ for _, expression in ipairs(tests.expressions) do
DEVICE bool $("wt_"..expression.name)(const wt_item $(tests.in_slot and "x" or ""), const ::u64 i, const wt_params p,
                                      const wt_row &wt_columns) {
    //@ paste(expression.name, "return (" .. expression.code .. "\n);")
}
//@ end
} // namespace user

struct row_test {
    const select_args &args;
    const table_args &table;
    //@ if test == "compare" then
    const comparison range{args};
    //@ end

    // A bit for each row of the lane's run.
    struct verdicts {
        u32 kept, second, live;
    };

    // A user's code sees only the rows that exist and are not null.
    DEVICE verdicts judge(const part &at) const {
        const u32 first = lane() * RUN_ROWS, live = live_flags(args, at, first, RUN_ROWS);
        u32 kept = $(room.given and "given_flags<RUN_ROWS>(args, at, first)" or "0"), second = 0;
        //@ if tests.in_slot or #tests.expressions > 0 then
#pragma unroll
        for (u32 k = 0; k < RUN_ROWS; k++) {
            //@ if tests.in_slot then
            const u8 *items = staged_column(table.columns[$(tests.in_slot - 1)], at, $(room.columns[tests.in_slot]));
            const item x = load_item((const item *)items + first + k);
            //@ else
            const item x = bits_as<item>(words_of<item>{});
            //@ end
            //@ if test == "compare" then
            const bool holds =
                $(problem.item.size <= 2 and "range.holds(to_words(x).words[0]) >> (8 * sizeof x - 1) & 1" or
                  "range.holds(x)");
            if (holds != (range.invert != 0))
                kept |= 1u << k;
            //@ end
            //@ if #tests.expressions > 0 then
            user::wt_row row;
            //@ for _, read in ipairs(tests.read) do
            row.$read.member = ((const $read.type *)staged_column(table.columns[$(read.slot - 1)], at,
                                                                  $(room.columns[read.slot])))[first + k];
            //@ end
            const u64 index = at.first + first + k;
            //@ end
            //@ if test == "where" then
            if (live >> k & 1 && user::wt_where(x, index, input_params(args.input), row))
                kept |= 1u << k;
            //@ end
            //@ if problem.second then
            if ((live & ~kept) >> k & 1 && user::wt_where_second(x, index, input_params(args.input), row))
                second |= 1u << k;
            //@ end
        }
        //@ end
        return {kept & live, second, live};
    }
};

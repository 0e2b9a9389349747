// The tests that decide which output a row goes to, for table/direct.cu and table/listed.cu.
//@ include("block/pack.cu")
//@ local test, tests = problem.test, problem.tests
//@ if test == "compare" then include("select/compare.cu") end

enum { KEPT, REJECTED, SECOND }; // as in column_args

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

// The fields of a row that the tests read.
struct tested_row {
    words_of<item> in;
    user::wt_row named;

    // `source(slot)` gives the items of a column, and the row is at `position` among them.
    template <class Source> DEVICE void load(Source source, u32 position) {
        //@ if tests.in_slot then
        in = to_words(load_item((const item *)source($(tests.in_slot - 1)) + position));
        //@ end
        //@ for _, read in ipairs(tests.read) do
        named.$read.member = ((const $read.type *)source($(read.slot - 1)))[position];
        //@ end
    }
};

struct row_test {
    const select_args &args;
    //@ if test == "compare" then
    const comparison range{args};
    //@ end

    // A user's code sees only the rows that are `live`: those that exist and are not null. `is_marked` is the row's
    // flag or its bit of the mask.
    DEVICE bool keeps(const tested_row &row, u64 index, bool live, bool is_marked) const {
        //@ if test == "compare" then
        return live & range.keeps(bits_as<item>(row.in));
        //@ elseif test == "where" then
        return live && user::wt_where(bits_as<item>(row.in), index, input_params(args.input), row.named);
        //@ else
        return live & is_marked;
        //@ end
    }

    DEVICE bool is_second(const tested_row &row, u64 index, bool is_left) const {
        //@ if problem.second then
        return is_left && user::wt_where_second(bits_as<item>(row.in), index, input_params(args.input), row.named);
        //@ else
        return false;
        //@ end
    }
};

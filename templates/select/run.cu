// A run: the consecutive items of a staged part that one lane holds, and the marks of those that its test keeps.
//@ include("select/given.cu")
//@ local test, item = problem.test, problem.item
//@ local narrow = item.size <= 2 and not problem.align
//@ if test == "compare" then include("select/compare.cu") end

constexpr u32 RUN_ITEMS = PART_ITEMS / 32;
constexpr u32 ITEM_ALIGN = $(problem.align or item.size);
constexpr u32 MARK_WORDS = (RUN_ITEMS + 31) / 32;

struct run {
    run_of<RUN_ITEMS * sizeof(item)> items;
    u32 marks[MARK_WORDS];

    // Every index must be a constant after unrolling.
    DEVICE item at(u32 index) const {
        return element_in<item>(items.words, index);
    }

    DEVICE u32 word(u32 index) const {
        return items.words[index];
    }
};

namespace user {
//@ if test == "where" then
DEVICE bool wt_where(const wt_item x, const ::u64 i, const wt_params p) {
    //@ paste("where", "return (" .. problem.texts.where .. "\n);")
}
//@ elseif test == "unique" then
DEVICE bool wt_equal(const wt_item a, const wt_item b, const wt_params p) {
    //@ paste("equal", "return (" .. (problem.texts.equal or "a == b") .. "\n);")
}
//@ end
} // namespace user

// A bit for each of the items [first, end), from `keeps(index)`.
template <class Keeps> DEVICE u32 mark_each(u32 first, u32 end, Keeps keeps) {
    u32 marks = 0;
#pragma unroll
    for (u32 k = first; k < end; k++)
        if (keeps(k))
            marks |= 1u << (k - first);
    return marks;
}

struct item_test {
    const select_args &args;
    //@ if test == "compare" then
    const comparison range{args};
    //@ end

    // The marks of the run's items [first, end), of which a user's code sees only those in `live`. `items` is the
    // run's place in shared memory.
    DEVICE u32 mark(const part &at, const item *items, const run &mine, u32 first, u32 end, u32 live) const {
        //@ if narrow then
        typedef packed<sizeof(item)> fields;
        //@ end
        //@ if test == "compare" and narrow then
        const auto tops = [&](u32 k) { return range.holds(mine.word(k)); };
        return fields::collect(first / fields::COUNT, end / fields::COUNT, tops) ^ range.invert;
        //@ elseif test == "compare" then
        return mark_each(first, end, [&](u32 k) { return range.holds(mine.at(k)); }) ^ range.invert;
        //@ elseif test == "where" then
        const u64 index = at.first + lane() * RUN_ITEMS;
        return mark_each(first, end, [&](u32 k) {
            return live >> (k - first) & 1 && user::wt_where(mine.at(k), index + k, input_params(args.input));
        });
        //@ elseif test == "unique" then
        const bool opens = first == 0 && lane() == 0 && at.first == 0;
        const item before =
            first ? mine.at(first - 1) : bits_as<item>(load_words<sizeof(item), ITEM_ALIGN>(items - !opens));
        //@ if narrow and item.integer and not problem.texts.equal then
        return opens | fields::collect(first / fields::COUNT, end / fields::COUNT, [&](u32 k) {
                   const u32 earlier = k ? mine.word(k - 1) : (u32)before << (32 - 8 * sizeof(item));
                   return fields::not_zero(mine.word(k) ^ __funnelshift_l(earlier, mine.word(k), 8 * sizeof(item)));
               });
        //@ else
        const u32 asked = $(problem.code and "live & ~(u32)opens" or "~0u");
        return opens | mark_each(first, end, [&](u32 k) {
                   return asked >> (k - first) & 1 &&
                          !user::wt_equal(k > first ? mine.at(k - 1) : before, mine.at(k), input_params(args.input));
               });
        //@ end
        //@ else
        return given_marks<(RUN_ITEMS < 32 ? RUN_ITEMS : 32)>(args, at, lane() * RUN_ITEMS + first);
        //@ end
    }

    DEVICE run load(const part &at, const item *staged_items) const {
        const item *items = staged_items + lane() * RUN_ITEMS;
        run mine = {load_words<RUN_ITEMS * sizeof(item), ITEM_ALIGN>(items)};
#pragma unroll
        for (u32 first = 0; first < RUN_ITEMS; first += 32) {
            const u32 end = first + 32 < RUN_ITEMS ? first + 32 : RUN_ITEMS;
            const u32 live = live_marks(args, at, lane() * RUN_ITEMS + first, end - first);
            mine.marks[first / 32] = mark(at, items, mine, first, end, live) & live;
        }
        return mine;
    }
};

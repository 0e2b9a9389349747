// A run: the consecutive items of a staged part that one lane holds, and the flags of those that its test keeps.
//@ include("select/given.cu")
//@ include("select/tests.cu")
//@ local test, item = problem.test, problem.item
//@ local narrow = item.size <= 2 and not problem.align

constexpr u32 RUN_ITEMS = PART_ITEMS / 32;
constexpr u32 ITEM_ALIGN = $(problem.align or item.size);
constexpr u32 FLAG_WORDS = (RUN_ITEMS + 31) / 32;

struct run {
    run_of<RUN_ITEMS * sizeof(item)> items;
    u32 flags[FLAG_WORDS];

    // Every index must be a constant after unrolling.
    DEVICE item at(u32 index) const {
        return element_in<item>(items.words, index);
    }

    DEVICE u32 word(u32 index) const {
        return items.words[index];
    }
};

// A bit for each of the items [FIRST, END), from `keeps(index)`.
template <u32 FIRST, u32 END, class Keeps> DEVICE u32 flag_each(Keeps keeps) {
    u32 flags = 0;
#pragma unroll
    for (u32 k = FIRST; k < END; k++)
        if (keeps(k))
            flags |= 1u << (k - FIRST);
    return flags;
}

struct item_test {
    const select_args &args;
    //@ if test == "compare" then
    const comparison range{args};
    //@ end

    // The flags of the run's items [FIRST, END), of which a user's code sees only those in `live`. `items` is the
    // run's place in shared memory.
    template <u32 FIRST, u32 END> DEVICE u32 flag(const part &at, const item *items, const run &mine, u32 live) const {
        //@ if narrow then
        typedef packed<sizeof(item)> fields;
        //@ end
        //@ if test == "compare" and narrow then
        const auto tops = [&](u32 k) { return range.holds(mine.word(k)); };
        return fields::collect<FIRST, END>(tops) ^ range.invert;
        //@ elseif test == "compare" then
        return flag_each<FIRST, END>([&](u32 k) { return range.holds(mine.at(k)); }) ^ range.invert;
        //@ elseif test == "where" then
        const u64 index = at.first + lane() * RUN_ITEMS;
        return flag_each<FIRST, END>([&](u32 k) {
            return live >> (k - FIRST) & 1 && user::wt_where(mine.at(k), index + k, input_params(args.input));
        });
        //@ elseif test == "unique" then
        const bool opens = FIRST == 0 && lane() == 0 && at.first == 0;
        const item before =
            FIRST ? mine.at(FIRST - !!FIRST) : bits_as<item>(load_words<sizeof(item), ITEM_ALIGN>(items - !opens));
        //@ if narrow and item.integer and not problem.texts.equal then
        return opens | fields::collect<FIRST, END>([&](u32 k) {
                   const u32 earlier = k ? mine.word(k - 1) : (u32)before << (32 - 8 * sizeof(item));
                   return fields::not_zero(mine.word(k) ^ __funnelshift_l(earlier, mine.word(k), 8 * sizeof(item)));
               });
        //@ else
        const u32 asked = $(problem.code and "live & ~(u32)opens" or "~0u");
        return opens | flag_each<FIRST, END>([&](u32 k) {
                   return asked >> (k - FIRST) & 1 &&
                          !user::wt_equal(k > FIRST ? mine.at(k - 1) : before, mine.at(k), input_params(args.input));
               });
        //@ end
        //@ else
        return given_flags<END - FIRST>(args, at, lane() * RUN_ITEMS + FIRST);
        //@ end
    }

    template <u32 FIRST = 0> DEVICE void flag_from(const part &at, const item *items, run &mine) const {
        if constexpr (FIRST < RUN_ITEMS) {
            constexpr u32 END = FIRST + 32 < RUN_ITEMS ? FIRST + 32 : RUN_ITEMS;
            const u32 live = live_flags(args, at, lane() * RUN_ITEMS + FIRST, END - FIRST);
            mine.flags[FIRST / 32] = flag<FIRST, END>(at, items, mine, live) & live;
            flag_from<END>(at, items, mine);
        }
    }

    DEVICE run load(const part &at, const item *staged_items) const {
        const item *items = staged_items + lane() * RUN_ITEMS;
        run mine = {load_words<RUN_ITEMS * sizeof(item), ITEM_ALIGN>(items)};
        flag_from(at, items, mine);
        return mine;
    }
};

// A run: the items in a row that one lane holds, and its cuts. Bit k of the cuts says that a segment ends before the
// run's item k, so a run's first and last bits are shared with its neighbours. A scan, which needs to know where
// segments start, counts a shared bit with the later run; a reduce counts it with the earlier.
//@ include("segments/origin.cu")
//@ include("block/words.cu")

constexpr u32 RUN_ITEMS = $(geometry.part.items // 32);
constexpr u32 CUT_SHIFT = $(problem.scans and 0 or 1); // the bit of the first cut that a run owns
constexpr bool JUNK_IS_HARMLESS = OPERATOR_IS_PURE && $(not problem.map);
static_assert(RUN_ITEMS < 31, "a word holds the cuts");

// What a stretch of items means to those after it.
struct value {
    inner::value open; // its items since the last cut
    position cuts;     // how many it has; only a reduce by keys needs more than whether it has any
};

DEVICE value neutral() {
    return {inner::neutral(), 0};
}

DEVICE value combine(const value &a, const value &b) {
    return {b.cuts ? b.open : inner::combine(a.open, b.open), a.cuts + b.cuts};
}
//@ include("block/scan.cu")

// The values of the lanes before this one, from their inclusive scan.
DEVICE value before_lane(const value &through) {
    const value before = shuffle_up(through, 1);
    return lane() ? before : neutral();
}

// How many of a part's `items` are in this lane's run.
DEVICE u32 live_items(u32 items) {
    return min(items - min(items, lane() * RUN_ITEMS), RUN_ITEMS);
}

struct run {
    const input_args &input;
    run_of<RUN_ITEMS * sizeof(item)> items;
    u64 index; // of the first
    u32 live, cuts;

    // Of the part of `count` items from `first` on, which lies at `staged_items`.
    DEVICE run(const input_args &given, const u8 *staged_items, u64 first, u32 count, u32 own_cuts)
        : input(given), items(load_words<RUN_ITEMS * sizeof(item), $(problem.align or problem.item.size)>(
                            staged_items + lane() * RUN_ITEMS * sizeof(item))),
          index(first + lane() * RUN_ITEMS), live(live_items(count)), cuts(own_cuts) {}

    DEVICE inner::value at(u32 k) const {
        return inner::take(input, element_in<item>(items.words, k), index + k);
    }

    DEVICE value fold() const {
        const u32 open = (1u << live) - (0x80000000u >> __clz(cuts | 1));
        inner::value sum = inner::neutral();
#pragma unroll
        for (u32 k = 0; k < RUN_ITEMS; k++)
            if (open >> k & 1)
                sum = inner::combine(sum, at(k));
        return {sum, (position)__popc(cuts)};
    }

    // Calls visit(k, before, through) with the running values around item k, which go back to `restart` at each cut.
    // Where that is harmless, it goes on through the junk after the live items.
    template <class Visit> DEVICE void walk(inner::value sum, const inner::value &restart, Visit visit) const {
#pragma unroll
        for (u32 k = 0; k < RUN_ITEMS; k++) {
            if (!JUNK_IS_HARMLESS && k >= live)
                break;
            if (cuts >> k & 1)
                sum = restart;
            const inner::value through = inner::combine(sum, at(k));
            visit(k, sum, through);
            sum = through;
        }
    }
};

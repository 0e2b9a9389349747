// A run: the consecutive items that one lane holds, and their head flags. Bit k of `heads` says that a new segment
// starts at the run's item k, so a run's first and last bits are shared with its neighbours. A scan needs to know where
// segments start, and gives a shared bit to the later run. A reduce gives it to the earlier run. So does a scan that
// overwrites its keys, since the key after a part can still be read, while the key before it may have been overwritten.
//@ include("segments/value.cu")
//@ include("block/scan.cu")
//@ include("block/stage.cu")
//@ include("block/batch.cu")

constexpr u32 RUN_ITEMS = $(geometry.part.items // 32);
constexpr u32 HEAD_SHIFT = $(problem.scans and not problem.over_keys and 0 or 1); // the first head flag that a run owns
static_assert(RUN_ITEMS < 31, "a word holds the head flags");

// How many of a part's `items` are in this lane's run.
DEVICE u32 live_items(u32 items) {
    return min(items - min(items, lane() * RUN_ITEMS), RUN_ITEMS);
}

// A part's elements are its items as they were staged in its room, or what the map has made of them.
//@ if problem.map then
typedef result element;
constexpr u32 ELEMENT_ALIGN = 16;

DEVICE const u8 *elements_in(const input_args &, u8 *room, u64) {
    return room;
}

// Neighbouring lanes map neighbouring items, and all at once, so that what a map reads by the index is coalesced.
DEVICE void map_part(const input_args &input, u8 *room, u64 first, u32 count) {
    if (!count)
        return;
    const item *items = (const item *)staged(room, item_address(input, first));
    words_of<result> mapped[RUN_ITEMS];
#pragma unroll
    for (u32 k = 0; k < RUN_ITEMS; k++) {
        const u32 place = min(32 * k + lane(), count - 1);
        mapped[k] =
            to_words(inner::convert_if(valid_items<1>(input, first + place), input, items[place], first + place));
    }
    __syncwarp();
#pragma unroll
    for (u32 k = 0; k < RUN_ITEMS; k++)
        ((result *)room)[32 * k + lane()] = bits_as<result>(mapped[k]);
    __syncwarp();
}
//@ else
typedef item element;
constexpr u32 ELEMENT_ALIGN = $(problem.align or problem.item.size);

DEVICE const u8 *elements_in(const input_args &input, u8 *room, u64 first) {
    // A job's parts are whole vectors, so all have the array's skew.
    return staged(room, item_address(input, $(policy.variant == "strips" and "first" or 0)));
}

DEVICE void map_part(const input_args &, u8 *, u64, u32) {}
//@ end

struct run {
    run_of<RUN_ITEMS * sizeof(element)> elements;
    position first;
    u32 live, valid, heads;

    // This lane's share of the `count` elements of the part in `room`.
    DEVICE run(const input_args &input, u8 *room, position part_first, u32 count, u32 own_heads)
        : elements(load_words<sizeof(element) * RUN_ITEMS, ELEMENT_ALIGN>(elements_in(input, room, part_first) +
                                                                          lane() * sizeof(element) * RUN_ITEMS)),
          first(part_first + lane() * RUN_ITEMS), live(live_items(count)),
          valid($(problem.nullable and "valid_run<RUN_ITEMS>(input, first, live).words[0]" or "~0u")),
          heads(own_heads) {}

    DEVICE inner::value at(u32 k) const {
        inner::value null = inner::neutral();
        //@ if problem.operator.keeps_first then
        null.first = first + k;
        //@ end
        return valid >> k & 1 ? inner::lift((result)element_in<element>(elements.words, k), first + k) : null;
    }

    DEVICE value fold() const {
        const u32 open = (1u << live) - (0x80000000u >> __clz(heads | 1));
        inner::value sum = inner::neutral();
#pragma unroll
        for (u32 k = 0; k < RUN_ITEMS; k++)
            if (open >> k & 1)
                sum = inner::combine(sum, at(k));
        return {sum, (position)__popc(heads)};
    }

    // Calls visit(k, before, through) with the running values around item k, which go back to `restart` at each head.
    // A built-in operator goes on through the junk after the live items.
    template <class Visit> DEVICE void walk(inner::value sum, const inner::value &restart, Visit visit) const {
#pragma unroll
        for (u32 k = 0; k < RUN_ITEMS; k++) {
            if (!OPERATOR_IS_PURE && k >= live)
                break;
            if (heads >> k & 1)
                sum = restart;
            const inner::value through = inner::combine(sum, at(k));
            visit(k, sum, through);
            sum = through;
        }
    }
};

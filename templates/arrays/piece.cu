// The list of arrays, and how one warp reduces a piece of one: the items before its first aligned pack, the packs, and
// the items after.
//@ include("reduce/tally.cu")
//@ include("arrays/args.h")
//@ include("block/prefetch.cu")

constexpr u32 VECTORS = $vectors;

struct array_list {
    listed_array at[$problem.room];
};

// One array's place on the line.
struct placed_array {
    const item *items;
    u64 start, end, count;

    DEVICE placed_array(const arrays_args &args, const array_list &list, u32 index)
        : items((const item *)list.at[index].items), start(index ? list.at[index - 1].end : 0), end(list.at[index].end),
          count(end - start - args.gap) {}

    // The item at which a warp's share that starts at `place` does. Between two shares it starts an aligned load.
    DEVICE u64 cut(u64 place) const {
        const u64 first = end - count + items_before_pack(items);
        return place >= end ? count : place <= first ? 0 : place - (place - first) % (32 * PACK_ITEMS) - (end - count);
    }
};

// What comes before `count` items. A float sum of none is +0, which is not the neutral.
DEVICE value start_of(const arrays_args &args, u64 count) {
    //@ if problem.init then
    return lift(read_scalar<result>(args.init), 0);
    //@ else
    return $(problem.operator.identity ~= nil) && !count ? lift(identity(), 0) : neutral();
    //@ end
}

//@ if problem.operator.commutes then
// Each lane keeps what it loads until the end. The lanes that hold anything are always the first ones.
struct piece_total {
    running_value own;

    DEVICE void add(bool is_live, const value &next) {
        if (is_live)
            own.add(next);
    }

    DEVICE value total() const {
        return warp_reduce(own.total());
    }
};
//@ else
// Each load of the warp is combined at once, which keeps the items' order.
struct piece_total {
    value so_far = neutral();

    DEVICE void add(bool is_live, const value &next) {
        const value row = warp_reduce(is_live ? next : neutral());
        if (lane() == 0)
            so_far = combine(so_far, row);
    }

    DEVICE value total() const {
        return so_far;
    }
};
//@ end

// Lane 0 gets the items from `first` up to `end`, combined.
DEVICE value reduce_piece(const input_args &input, const item *items, u64 first, u64 end) {
    const u32 head = min((u64)items_before_pack(items + first), end - first);
    const u32 tail = (end - first - head) % PACK_ITEMS;
    words_of<item> before = {}, after = {};
    if (lane() < head)
        before = to_words(load_item(items + first + lane()));
    if (lane() < tail)
        after = to_words(load_item(items + end - tail + lane()));

    piece_total sum;
    const auto add_peeled = [&](words_of<item> &peeled, u32 count, u64 index) {
        if (PACK_ITEMS == 1 || USUALLY(count == 0))
            return;
        hold_until_here(peeled.words[0]);
        sum.add(lane() < count, lane() < count ? take(input, bits_as<item>(peeled), index + lane()) : neutral());
    };

    constexpr bool COMMUTES = $problem.operator.commutes;
    if (!COMMUTES)
        add_peeled(before, head, first);
    u64 index = first + head + lane() * PACK_ITEMS, packs = (end - first - head) / PACK_ITEMS;
    const auto add_packs = [&](u32 count) {
        pack loaded[VECTORS] = {};
#pragma unroll
        for (u32 k = 0; k < VECTORS; k++)
            if (count == 32 * VECTORS || 32 * k + lane() < count)
                loaded[k] = load_pack(items + index + 32 * k * PACK_ITEMS);
#pragma unroll
        for (u32 k = 0; k < VECTORS; k++, index += 32 * PACK_ITEMS) {
            const bool is_live = count == 32 * VECTORS || 32 * k + lane() < count;
            sum.add(is_live, is_live ? fold_pack(input, loaded[k], index) : neutral());
        }
    };
#pragma unroll 1
    for (; packs >= 32 * VECTORS; packs -= 32 * VECTORS)
        add_packs(32 * VECTORS);
    if (packs)
        add_packs((u32)packs % (32 * VECTORS));
    if (COMMUTES)
        add_peeled(before, head, first);
    add_peeled(after, tail, end - tail);
    return sum.total();
}

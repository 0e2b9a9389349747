// Reads the list of arrays/list.h, and has one warp reduce a piece, which is a range of one array: the items before its
// first aligned pack, the packs, and the items after.
//@ include("reduce/tally.cu")
//@ include("arrays/args.h")
//@ include("block/prefetch.cu")

constexpr u32 VECTORS = $vectors;

struct alignas(8) array_list {
    u32 words[(LIST_BYTES($problem.room) + LIST_MARGIN) / 4];
};

struct list_reader {
    const arrays_args &args;
    const u32 *words;

    DEVICE u64 number_at(u32 first_byte, u32 bytes) const {
        const u32 *own = words + first_byte / 4, skew = 8 * first_byte;
        const u64 bits = (u64)__funnelshift_r(own[1], own[2], skew) << 32 | __funnelshift_r(own[0], own[1], skew);
        return bits & ~0ull >> (64 - 8 * bytes);
    }

    DEVICE u64 items_through(u32 index) const {
        return number_at(index * (args.end_bytes + args.address_bytes), args.end_bytes);
    }

    DEVICE u64 items_before(u32 index) const {
        const u64 earlier = items_through(max(index, 1u) - 1);
        return index ? earlier : 0;
    }

    DEVICE u64 count(u32 index) const {
        return (items_through(index) - items_before(index)) & ~0ull >> (64 - 8 * args.end_bytes);
    }

    DEVICE const item *address(u32 index) const {
        const u32 first_byte = index * (args.end_bytes + args.address_bytes) + args.end_bytes;
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the list holds addresses as numbers
        return (const item *)(args.base + (number_at(first_byte, args.address_bytes) << args.shift));
    }
};

// The value that a reduce of `count` items starts from. A float sum of none is +0, which is not the neutral.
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
template <class Index> DEVICE value reduce_piece(const input_args &input, const item *items, Index first, Index end) {
    const u32 head = min((Index)items_before_pack(items + first), end - first);
    const u32 tail = (end - first - head) % PACK_ITEMS;
    words_of<item> before = {}, after = {};
    if (lane() < head)
        before = to_words(load_item(items + first + lane()));
    if (lane() < tail)
        after = to_words(load_item(items + end - tail + lane()));

    piece_total sum;
    const auto add_peeled = [&](words_of<item> &peeled, u32 count, Index index) {
        if (PACK_ITEMS == 1 || USUALLY(count == 0))
            return;
        hold_until_here(peeled.words[0]);
        sum.add(lane() < count, lane() < count ? take(input, bits_as<item>(peeled), index + lane()) : neutral());
    };

    constexpr bool COMMUTES = $problem.operator.commutes;
    if (!COMMUTES)
        add_peeled(before, head, first);
    Index index = first + head + lane() * PACK_ITEMS, packs = (end - first - head) / PACK_ITEMS;
    const auto add_packs = [&](u32 count) {
        pack loaded[VECTORS] = {};
#pragma unroll
        for (u32 k = 0; k < VECTORS; k++)
            if (count == 32 * VECTORS || 32 * k + lane() < count)
                loaded[k] = load_pack(items + index + 32 * k * PACK_ITEMS);
#pragma unroll
        for (u32 k = 0; k < VECTORS && 32 * k < count; k++, index += 32 * PACK_ITEMS) {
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

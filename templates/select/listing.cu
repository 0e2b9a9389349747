// A listing visits a part's kept items, each with its position in the part and its rank among them, from a bitmap of
// its flags. If there are few, their positions are listed first, so that the work grows with their number. If there are
// many, the warp takes the bitmap a word at a time, with a lane for each bit.
//@ local room = problem.room(policy)

constexpr u32 BITMAP_WORDS = PART_ITEMS / 32;
constexpr u32 OWN_WORDS = (BITMAP_WORDS + 31) / 32; // a lane's, in a row

DEVICE u32 *bitmap_of(const part &at) {
    return (u32 *)(at.room + $room.bitmap);
}

struct listing {
    const u32 *bitmap;
    u8 *table; // u16 positions by rank, or else for each word the u32 rank of its first flag
    u32 total;

    DEVICE bool is_sparse() const {
        return total <= $room.list_items;
    }

    DEVICE listing(const part &at, u32 total) : bitmap(bitmap_of(at)), table(at.room + $room.table), total(total) {}

    DEVICE u32 position(u32 rank) const {
        return ((const u16 *)table)[rank];
    }

    // Fills the table, from the lane's own words of the bitmap and the number of flags up to their end. It goes from
    // the top down.
    DEVICE void build(const u32 (&words)[OWN_WORDS], u32 rank) const {
        const u32 first = lane() * OWN_WORDS;
        if (is_sparse()) {
            u32 filled = 0, flags = OWN_WORDS == 1 ? words[0] : 0, word = first;
#pragma unroll
            for (u32 k = 0; k < OWN_WORDS; k++)
                filled |= OWN_WORDS > 1 && words[k] ? 1u << k : 0;
#pragma unroll 1
            while (flags | filled) {
                if (!flags) {
                    word = first + take_highest(filled);
                    flags = bitmap[word];
                }
                ((u16 *)table)[--rank] = 32 * word + take_highest(flags);
            }
        } else {
#pragma unroll
            for (u32 k = OWN_WORDS; k-- > 0;)
                if (BITMAP_WORDS % 32 == 0 || first + k < BITMAP_WORDS)
                    ((u32 *)table)[first + k] = rank -= __popc(words[k]);
        }
        __syncwarp();
    }

    // As visit, for the words [first, first + BATCH) of a listing that is not sparse.
    template <u32 BATCH, class Load, class Put> DEVICE void visit_words(u32 first, Load load, Put put) const {
        const u32 own_bit = 1u << lane();
        const auto words = load_words<4 * BATCH, 16>(bitmap + first);
        const auto ranks = load_words<4 * BATCH, 16>(table + 4 * first);
        const auto keeps = [&](u32 k) {
            return (BITMAP_WORDS % BATCH == 0 || first + k < BITMAP_WORDS) && words.words[k] & own_bit;
        };
        decltype(load(0)) loaded[BATCH];
#pragma unroll
        for (u32 k = 0; k < BATCH; k++)
            if (keeps(k))
                loaded[k] = load(32 * first + lane() + 32 * (u64)k);
#pragma unroll
        for (u32 k = 0; k < BATCH; k++)
            if (keeps(k))
                put(ranks.words[k] + __popc(words.words[k] & (own_bit - 1)), 32 * (first + k) + lane(), loaded[k]);
    }

    // Calls `put(rank, position, load(position))` for each kept item. A lane has BATCH loads in flight.
    template <u32 BATCH, class Load, class Put> DEVICE void visit(Load load, Put put) const {
        if (is_sparse()) {
            constexpr u32 FEW = BATCH < 4 ? BATCH : 4;
#pragma unroll 1
            for (u32 first = lane(); first < total; first += 32 * FEW) {
                const u16 *positions = (const u16 *)table + first;
                decltype(load(0)) loaded[FEW];
#pragma unroll
                for (u32 k = 0; k < FEW; k++)
                    if (first + 32 * k < total)
                        loaded[k] = load(positions[32 * k]);
#pragma unroll
                for (u32 k = 0; k < FEW; k++)
                    if (first + 32 * k < total)
                        put(first + 32 * k, positions[32 * k], loaded[k]);
            }
            return;
        }
#pragma unroll 1
        for (u32 first = 0; first < BITMAP_WORDS; first += BATCH)
            visit_words<BATCH>(first, load, put);
    }

    // Calls `put(rank, position)` for each kept item.
    template <u32 UNROLLED, class Put> DEVICE void visit(Put put) const {
        visit<UNROLLED>([](u64) { return 0; }, [&](u32 rank, u32 position, int) { put(rank, position); });
    }

    // The position of the last kept item before `position`, or -1.
    DEVICE i32 previous(u32 position) const {
        i32 word = position / 32;
        u32 flags = position % 32 ? bitmap[word] << (32 - position % 32) >> (32 - position % 32) : 0;
        while (!flags && word > 0)
            flags = bitmap[--word];
        return 32 * word + 31 - __clz(flags);
    }
};

// The outputs that come from a part's marks, once they stand in its room as a bitmap: the mask, indices, run lengths,
// and an array whose kept elements alone are fetched.
//@ include("arch/lean.cu")
//@ local room, gathered = problem.room(policy), problem.gathered(policy)

constexpr u32 BITMAP_WORDS = PART_ITEMS / 32;

DEVICE u32 *bitmap_of(const part &at) {
    return (u32 *)(at.room + $room.bitmap);
}

// A part's kept items, each with its position in the part and its rank among them. A few are listed, so that their
// cost goes with their number. Many are found from the bitmap, a word at a time and a lane for each bit.
struct listing {
    const u32 *bitmap;
    u8 *table; // u16 positions by rank, or else for each word the u32 rank of its first mark
    u32 total;

    DEVICE bool is_sparse() const {
        return total <= $room.list_items;
    }

    DEVICE listing(const part &at, u32 total) : bitmap(bitmap_of(at)), table(at.room + $room.table), total(total) {
        constexpr u32 OWN_WORDS = (BITMAP_WORDS + 31) / 32;
        const u32 first = lane() * OWN_WORDS;
        const auto exists = [&](u32 k) { return BITMAP_WORDS % 32 == 0 || first + k < BITMAP_WORDS; };
        u32 words[OWN_WORDS], own = 0;
#pragma unroll
        for (u32 k = 0; k < OWN_WORDS; k++) {
            words[k] = exists(k) ? bitmap[first + k] : 0;
            own += __popc(words[k]);
        }
        u32 rank = warp_scan(own, [](u32 a, u32 b) { return a + b; });

        // From the top down, since a highest bit is found in one step and a lowest in two.
        if (is_sparse()) {
            u32 offset = 2 * rank;
#pragma unroll
            for (u32 k = OWN_WORDS; k-- > 0;)
#pragma unroll 1
                while (words[k]) {
                    const u32 bit = 31 - __clz(words[k]);
                    words[k] ^= 1u << bit;
                    *(u16 *)(table + (offset -= 2)) = 32 * (first + k) + bit;
                }
        } else {
#pragma unroll
            for (u32 k = OWN_WORDS; k-- > 0;)
                if (exists(k))
                    ((u32 *)table)[first + k] = rank -= __popc(words[k]);
        }
        __syncwarp();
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
        const u32 own_bit = 1u << lane();
#pragma unroll 1
        for (u32 first = 0; first < BITMAP_WORDS; first += BATCH) {
            decltype(load(0)) loaded[BATCH];
            const auto words = load_words<4 * BATCH, 16>(bitmap + first);
            const auto ranks = load_words<4 * BATCH, 16>(table + 4 * first);
            const auto keeps = [&](u32 k) {
                return (BITMAP_WORDS % BATCH == 0 || first + k < BITMAP_WORDS) && words.words[k] & own_bit;
            };
#pragma unroll
            for (u32 k = 0; k < BATCH; k++)
                if (keeps(k))
                    loaded[k] = load(32 * first + lane() + 32 * (u64)k);
#pragma unroll
            for (u32 k = 0; k < BATCH; k++)
                if (keeps(k))
                    put(ranks.words[k] + __popc(words.words[k] & (own_bit - 1)), 32 * (first + k) + lane(), loaded[k]);
        }
    }

    // Calls `put(rank, position)` for each kept item.
    template <u32 UNROLLED, class Put> DEVICE void visit(Put put) const {
        visit<UNROLLED>([](u64) { return 0; }, [&](u32 rank, u32 position, int) { put(rank, position); });
    }

    // The position of the last kept item before `position`, or -1.
    DEVICE i32 previous(u32 position) const {
        i32 word = position / 32;
        u32 marks = position % 32 ? bitmap[word] << (32 - position % 32) >> (32 - position % 32) : 0;
        while (!marks && word > 0)
            marks = bitmap[--word];
        return 32 * word + 31 - __clz(marks);
    }
};

//@ if gathered then
struct element {
    piece<$gathered.piece>::type pieces[$(gathered.size // gathered.piece)];
};

DEVICE const element *gathered_from(const select_args &args, const part &at) {
    return ptx_settle((const element *)args.$gathered.from + at.first);
}

DEVICE void gather(element *to, const element *from, const listing &list) {
    constexpr u32 WORDS = $(gathered.size // math.min(gathered.piece, 4));
    constexpr u32 BATCH = WORDS <= 2 ? 8 : WORDS <= 4 ? 4 : WORDS <= 8 ? 2 : 1;
    list.visit<BATCH>([=](u64 position) { return from[position]; },
                      [=](u32 rank, u32, const element &loaded) { to[rank] = loaded; });
}
//@ end

// Before a part's count is published: elements that other parts may overwrite from then on are fetched into its room.
DEVICE void hold_listed(const select_args &args, const part &at, u32 total) {
    //@ if room.held then
    gather((element *)(at.room + $room.held), gathered_from(args, at), listing(at, total));
    //@ end
}

//@ if problem.lengths then
// Each run's first item gives the length of the run before it, and the end of the input gives the last run's.
DEVICE void write_lengths(const select_args &args, const part &at, const listing &list, const value &prefix) {
    typedef $("u" .. 8 * problem.lengths) length;
    length *lengths = ptx_settle((length *)args.out_lengths + prefix.kept);
    const auto length_before = [&](u32 position) -> length {
        const i32 start = list.previous(position);
        return start < 0 ? at.first + position - prefix.last_index : position - start;
    };
    list.visit<2>([&](u32 rank, u32 position) {
        if (rank || prefix.kept)
            lengths[(i32)rank - 1] = length_before(position);
    });
    if (at.last && at.items && lane() == 0)
        lengths[(i32)list.total - 1] = length_before(at.items);
}
//@ end

DEVICE void write_listed(const select_args &args, const part &at, u32 total, const value &prefix) {
    //@ if problem.out_mask then
    store_staged(args.out_mask + at.first / 8, (const u8 *)bitmap_of(at), (at.items + 7) / 8);
    //@ end
    //@ if room.held then
    store_staged((element *)args.$gathered.to + kept_by(prefix), at.room + $room.held, total * sizeof(element));
    //@ end
    //@ if problem.indices or problem.lengths or gathered and not room.held then
    if (!total && !at.last)
        return;
    const listing list(at, total);
    //@ end
    //@ if gathered and not room.held then
    gather(ptx_settle((element *)args.$gathered.to + kept_by(prefix)), gathered_from(args, at), list);
    //@ end
    //@ if problem.indices then
    typedef $("u" .. 8 * problem.indices) index;
    index *indices = ptx_settle((index *)args.out_indices + kept_by(prefix));
    list.visit<8>([&](u32 rank, u32 position) { indices[rank] = (index)at.first + position; });
    //@ elseif problem.lengths then
    write_lengths(args, at, list, prefix);
    //@ end
}

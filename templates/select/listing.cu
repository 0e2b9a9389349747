// The outputs that come from a part's marks, once they stand in its room as a bitmap: the mask, indices, run lengths,
// and an array whose kept elements alone are fetched. Their cost goes with what is kept, not with what is passed over.
//@ local room, gathered = problem.room(policy), problem.gathered(policy)

constexpr u32 BITMAP_WORDS = PART_ITEMS / 32;
constexpr u32 LIST_ITEMS = $room.list_items;

DEVICE u32 *bitmap_of(const part &at) {
    return (u32 *)(at.room + $room.bitmap);
}

// A stretch of the kept items' positions within their part.
struct listing {
    u8 *bytes;
    u32 before, size;

    // Lanes whose words are full would otherwise all write to two banks.
    DEVICE u16 &operator[](u32 k) const {
        return *(u16 *)(bytes + (2 * k ^ (k >> 4 & 0x3c)));
    }
};

// Calls `visit(listing)` until all the `total` marks are listed: once if they fit, and else for each 32 words.
template <class Visit> DEVICE void list_marks(const part &at, u32 total, Visit visit) {
    const u32 *bitmap = bitmap_of(at);
    const u32 own_words = total <= LIST_ITEMS ? (BITMAP_WORDS + 31) / 32 : 1;
    listing list = {at.room + $room.list, 0, 0};
#pragma unroll 1
    for (u32 first = lane() * own_words; list.before < total; first += 32, list.before += list.size) {
        const u32 end = min(first + own_words, BITMAP_WORDS);
        u32 own = 0;
#pragma unroll 1
        for (u32 word = first; word < end; word++)
            own += __popc(bitmap[word]);
        u32 slot = warp_scan(own, [](u32 a, u32 b) { return a + b; });
        list.size = shuffle(slot, 31);

        // From the top down, since a highest bit is found in one step and a lowest in two.
        __syncwarp();
#pragma unroll 1
        for (u32 word = end; word-- > first;)
#pragma unroll 1
            for (u32 marks = bitmap[word]; marks;) {
                const u32 bit = 31 - __clz(marks);
                marks ^= 1u << bit;
                list[--slot] = 32 * word + bit;
            }
        __syncwarp();
        visit(list);
    }
}

// to[k] = make(k) for each k below `size`, in aligned rows, with BATCH of them in flight in each lane.
template <u32 BATCH, class Element, class Make> DEVICE void write_rows(Element *to, u32 size, Make make) {
    const u32 skew = (u32)(u64)to / sizeof(Element) % 32;
#pragma unroll 1
    for (i32 row = -(i32)skew; row < (i32)size; row += 32 * BATCH) {
        const i32 first = row + (i32)lane();
        Element made[BATCH];
#pragma unroll
        for (u32 k = 0; k < BATCH; k++)
            if (first + 32 * k < size)
                made[k] = make(first + 32 * k);
#pragma unroll
        for (i32 k = 0; k < (i32)BATCH; k++)
            if ((u32)(first + 32 * k) < size)
                (to + first)[32 * k] = made[k];
    }
}

//@ if gathered then
typedef piece<$gathered.piece>::type gathered_piece;
constexpr u32 GATHERED_BYTES = $gathered.size, PIECES = GATHERED_BYTES / sizeof(gathered_piece);

DEVICE const u8 *gathered_from(const select_args &args, const part &at) {
    return (const u8 *)args.$gathered.from + at.first * GATHERED_BYTES;
}

// `to` is the place of the part's first kept element.
DEVICE void gather(u8 *to, const u8 *from, const listing &list) {
    write_rows<sizeof(gathered_piece) == 16 ? 4 : 8>(
        (gathered_piece *)to + list.before * PIECES, list.size * PIECES,
        [&](u32 k) { return ((const gathered_piece *)from)[list[k / PIECES] * PIECES + k % PIECES]; });
}
//@ end

// Before a part's count is published: elements that other parts may overwrite from then on are fetched into its room.
DEVICE void hold_listed(const select_args &args, const part &at, u32 total) {
    //@ if gathered and problem.in_place then
    list_marks(at, total, [&](const listing &list) { gather(at.room + $room.held, gathered_from(args, at), list); });
    //@ end
}

DEVICE void write_listed(const select_args &args, const part &at, u32 total, const value &prefix) {
    const u64 kept = kept_by(prefix);
    //@ if problem.out_mask then
    store_staged(args.out_mask + at.first / 8, (const u8 *)bitmap_of(at), (at.items + 7) / 8);
    //@ end
    //@ if gathered and problem.in_place then
    store_staged((u8 *)args.$gathered.to + kept * GATHERED_BYTES, at.room + $room.held, total * GATHERED_BYTES);
    //@ end
    //@ if problem.indices or problem.lengths or gathered and not problem.in_place then
    typedef $(problem.indices == 4 and "u32" or problem.lengths == 4 and "u32" or "u64") number;
    //@ if problem.lengths then
    u64 last_index = prefix.last_index;
    //@ end
    list_marks(at, total, [&](const listing &list) {
        //@ if gathered and not problem.in_place then
        gather((u8 *)args.$gathered.to + kept * GATHERED_BYTES, gathered_from(args, at), list);
        //@ end
        //@ if problem.indices then
        write_rows<4>((number *)args.out_indices + kept + list.before, list.size,
                      [&](u32 k) { return (number)at.first + list[k]; });
        //@ elseif problem.lengths then
        // Each run's first item gives the length of the run before it, and the input's first has none before it.
        const u32 skipped = kept + list.before == 0;
        write_rows<4>((number *)args.out_lengths + (kept + list.before + skipped - 1), list.size - skipped, [&](u32 k) {
            return (number)(k + skipped ? list[k + skipped] - list[k + skipped - 1] : at.first + list[0] - last_index);
        });
        if (list.size)
            last_index = at.first + list[list.size - 1];
        //@ end
    });
    //@ if problem.lengths then
    if (at.last && lane() == 0 && kept + total)
        ((number *)args.out_lengths)[kept + total - 1] = at.first + at.items - last_index;
    //@ end
    //@ end
}

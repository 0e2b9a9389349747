// One warp selects from a short segment, whose items it holds in registers: for top/warps.cu and top/tasks.cu.
//@ include("top/best.cu")

constexpr u32 LANE_ITEMS = $geometry.lane_items, WARP_ITEMS = 32 * LANE_ITEMS;

// Item 32 * j + lane() is `of[j]`. Those past the segment's end have the worst ordinal, and so sort after the others.
struct lane_items {
    item_bits of[LANE_ITEMS];

    DEVICE lane_items(const segment &own) {
        const item_bits *mine = own.items + lane();
        const int left = own.length - lane();
#pragma unroll
        for (int j = 0; j < (int)LANE_ITEMS; j++)
            of[j] = 32 * j < left ? mine[32 * j] : bits_of(WORST_ORDINAL);
    }
};

struct lane_ordinals {
    ordinal of[LANE_ITEMS];

    DEVICE lane_ordinals(const lane_items &items) {
#pragma unroll
        for (u32 j = 0; j < LANE_ITEMS; j++)
            of[j] = ordinal_of(items.of[j]);
    }

    DEVICE u32 count_through(ordinal bound) const {
        u32 count = 0;
#pragma unroll
        for (u32 j = 0; j < LANE_ITEMS; j++)
            count += of[j] <= bound;
        return warp_sum(count);
    }

    // The entry at `place` in sorted order. A bound is narrowed bit by bit, until the entry has the greatest ordinal
    // within it.
    DEVICE entry entry_at(u32 place) const {
        ordinal low = 0, bound = LAST_ORDINAL;
        u32 through = WARP_ITEMS;
#pragma unroll 1
        for (ordinal bit = SIGN_BIT; bit && through != place + 1; bit >>= 1) {
            const u32 count = count_through(low + bit - 1);
            if (count > place)
                bound = low + bit - 1, through = count;
            else
                low += bit;
        }
#pragma unroll
        for (u32 j = 0; j < LANE_ITEMS; j++)
            low = of[j] <= bound ? max(low, of[j]) : low;
        entry found = {0, warp_greatest(low)};

        u32 later = through - place - 1; // the entries with that ordinal that come after it
#pragma unroll
        for (u32 j = LANE_ITEMS; j-- > 0;) {
            const u32 ties = __ballot_sync(ALL_LANES, of[j] == found.order);
            if (of[j] == found.order && (u32)__popc(ties >> lane()) == later + 1)
                found.at = 32 * j + lane();
            later -= __popc(ties);
        }
        found.at = warp_greatest((u32)found.at);
        return found;
    }

    // A bit for each that sorts no later than `last`.
    DEVICE u32 through(const entry &last) const {
        u32 chosen = 0;
#pragma unroll
        for (u32 j = 0; j < LANE_ITEMS; j++)
            chosen |= last < entry{32 * j + lane(), of[j]} ? 0 : 1u << j;
        return chosen;
    }
};

//@ if problem.ranks then
DEVICE bool suits_warp(const top_args &, const segment &own) {
    return own.length <= WARP_ITEMS;
}

DEVICE void warp_segment(const top_args &args, const segment &own, u32) {
    const lane_ordinals orders = lane_items(own);
#pragma unroll 1
    for (u32 which = 0; which < args.k; which++) {
        const i64 place = place_of_rank(args, own, which);
        const item_bits bits = (u64)place < own.length ? own.items[orders.entry_at(place).at] : item_outside(place);
        if (lane() == 0)
            write_rank(args, own, which, bits);
    }
}
//@ else
constexpr u32 WARP_LIST = $geometry.warp_list;
constexpr u32 MOST_BY_LANES = 24; // for a greater k, the lanes' best items give a loose bound

DEVICE bool suits_warp(const top_args &args, const segment &own) {
    return own.length <= WARP_ITEMS && kept_of(args, own) <= WARP_LIST;
}

// Takes each lane's best item, and the `kept`th best of those as a bound. Gives a bit for each item that reaches the
// bound. Such items are seldom many more than `kept`.
DEVICE u32 chosen_by_lanes(const lane_items &items, u32 kept) {
    unit best_item = items.of[0];
#pragma unroll
    for (u32 j = 1; j < LANE_ITEMS; j++)
        best_item = better(best_item, items.of[j]);
    ordinal best = ordinal_of(best_item), bound = 0;
#pragma unroll
    for (u32 turn = 0; turn < $(math.min(problem.kept or 24, 24)); turn++) {
        if (turn % 4 == 0 && turn >= kept)
            break;
        bound = warp_least(best);
        best = best == bound ? WORST_ORDINAL : best;
    }
    return chosen_by_bound<LANE_ITEMS>(bound, [&](u32 j) { return items.of[j]; });
}

// The warp lists a few more entries than it keeps, and each finds its place by counting the better ones.
DEVICE void warp_segment(const top_args &args, const segment &own, u32 own_warp) {
    entry *list = (entry *)dynamic_shared + own_warp * WARP_LIST;
    const lane_items items(own);
    const u32 kept = kept_of(args, own);
    u32 chosen = 0, count = ~0u;
    if (USUALLY(kept <= MOST_BY_LANES && kept < own.length)) {
        chosen = chosen_by_lanes(items, kept);
        count = warp_sum<u32>(__popc(chosen));
    }
    if (RARELY(count > WARP_LIST || own.length < args.k)) {
        write_padding(args, own, lane(), 32);
        if (!kept)
            return;
        const lane_ordinals orders = items;
        const bool takes_all = own.length <= min(2 * kept, WARP_LIST);
        chosen = orders.through(takes_all ? entry{own.length - 1, WORST_ORDINAL} : orders.entry_at(kept - 1));
        count = takes_all ? own.length : kept;
    }

#pragma unroll 1
    for (u32 listed = 0; listed < count; chosen &= chosen - 1) {
        const u32 lanes = __ballot_sync(ALL_LANES, chosen), at = 32 * (__ffs(chosen) - 1) + lane();
        if (chosen)
            list[listed + __popc(lanes & lanes_below())] = {at, at < own.length ? ordinal_of(own.items[at])
                                                                                : WORST_ORDINAL};
        listed += __popc(lanes);
    }
    if (lane() < (0 - count) % 4)
        list[count + lane()] = NO_ENTRY;
    __syncwarp();
#pragma unroll
    for (u32 first = 0; first < WARP_LIST; first += 32) {
        if (first + lane() >= count)
            break;
        const entry mine = list[first + lane()];
        const u32 place = count_better(list, count, mine, 0, 1);
        if (place < kept)
            write_kept(args, own, place, mine.at);
    }
    __syncwarp();
}
//@ end

// A warp does a short segment, whose ordinals it holds in registers.
//@ include("top/base.cu")

constexpr u32 LANE_ITEMS = $geometry.lane_items, WARP_ITEMS = 32 * LANE_ITEMS;

// Item 32 * j + lane() is `of[j]`. Past the segment's end they have the last ordinal, and so sort after all the items.
struct lane_ordinals {
    ordinal of[LANE_ITEMS];

    DEVICE lane_ordinals(const segment &own) {
        const item_bits *mine = own.items + lane();
        item_bits bits[LANE_ITEMS];
#pragma unroll
        for (u32 j = 0; j < LANE_ITEMS; j++)
            bits[j] = 32 * j + lane() < own.length ? mine[32 * j] : bits_of(WORST_ORDINAL);
#pragma unroll
        for (u32 j = 0; j < LANE_ITEMS; j++)
            of[j] = ordinal_of(bits[j]);
    }

    DEVICE u32 count_through(ordinal bound) const {
        u32 count = 0;
#pragma unroll
        for (u32 j = 0; j < LANE_ITEMS; j++)
            count += of[j] <= bound;
        return count;
    }

    // The entry at `place` in sorted order. Its ordinal is found bit by bit, until it is the greatest under a bound.
    DEVICE entry entry_at(u32 place) const {
        ordinal low = 0, bound = LAST_ORDINAL;
        u32 through = WARP_ITEMS;
        for (ordinal bit = SIGN_BIT; bit && through != place + 1; bit >>= 1) {
            const u32 count = warp_sum(count_through(low + bit - 1));
            if (count > place)
                bound = low + bit - 1, through = count;
            else
                low += bit;
        }
#pragma unroll
        for (u32 j = 0; j < LANE_ITEMS; j++)
            low = of[j] <= bound ? max(low, of[j]) : low;
        entry found = {0, warp_max(low)};

        // So many with that ordinal come after it.
        u32 later = through - place - 1;
#pragma unroll
        for (u32 j = LANE_ITEMS; j-- > 0;) {
            const u32 ties = __ballot_sync(ALL_LANES, of[j] == found.order);
            if (of[j] == found.order && __popc(ties >> lane()) == later + 1ull)
                found.at = 32 * j + lane();
            later -= __popc(ties);
        }
        found.at = warp_max((u32)found.at);
        return found;
    }
};

//@ if problem.ranks then
DEVICE bool suits_warp(const top_args &, const segment &own) {
    return own.length <= WARP_ITEMS;
}

DEVICE void warp_segment(const top_args &args, const segment &own) {
    const lane_ordinals ordinals(own);
    for (u32 which = 0; which < args.k; which++) {
        const i64 place = place_of_rank(args, own, which);
        const item_bits bits = (u64)place < own.length ? own.items[ordinals.entry_at(place).at] : item_outside(place);
        if (lane() == 0)
            write_rank(args, own, which, bits);
    }
}
//@ else
constexpr u32 WARP_LIST = $geometry.warp_list;

DEVICE bool suits_warp(const top_args &args, const segment &own) {
    return own.length <= WARP_ITEMS && kept_of(args, own) <= WARP_LIST;
}

// An ordinal that at least `kept` entries reach, and seldom many more: the `kept`th best of the lanes' best.
DEVICE ordinal bound_by_lanes(const lane_ordinals &ordinals, u32 kept) {
    ordinal best = ordinals.of[0], bound = 0;
#pragma unroll
    for (u32 j = 1; j < LANE_ITEMS; j++)
        best = min(best, ordinals.of[j]);
#pragma unroll 4
    for (u32 turn = 0; turn < kept; turn++) {
        bound = warp_min(best);
        best = best == bound ? ~(ordinal)0 : best;
    }
    return bound;
}

// Lists the entries that pass, if they fit, and gives their number.
template <class Passes> DEVICE u32 list_entries(const lane_ordinals &ordinals, entry *list, Passes passes) {
    u32 mine = 0;
#pragma unroll
    for (u32 j = 0; j < LANE_ITEMS; j++)
        mine += passes(entry{32 * j + lane(), ordinals.of[j]});
    const u32 through = sum_through_lane(mine), count = wt::shuffle(through, 31);
    if (count > WARP_LIST)
        return count;
    list += through - mine;
#pragma unroll
    for (u32 j = 0; j < LANE_ITEMS; j++)
        if (const entry one = {32 * j + lane(), ordinals.of[j]}; passes(one))
            *list++ = one;
    return count;
}

// It lists a few more entries than it keeps, and each finds its place by counting the better ones.
DEVICE void warp_segment(const top_args &args, const segment &own) {
    entry *list = (entry *)dynamic_shared + warp() * WARP_LIST;
    const lane_ordinals ordinals(own);
    const u32 kept = kept_of(args, own);
    write_padding(args, own, lane(), 32);
    if (RARELY(!kept))
        return;

    u32 count = ~0u;
    if (kept <= 24 && kept < own.length) {
        const ordinal bound = bound_by_lanes(ordinals, kept);
        count = list_entries(ordinals, list, [=](const entry &one) { return one.order <= bound; });
    }
    if (RARELY(count > WARP_LIST)) {
        const bool takes_all = own.length <= min(2 * kept, WARP_LIST);
        const entry last = takes_all ? entry{own.length - 1, WORST_ORDINAL} : ordinals.entry_at(kept - 1);
        count = list_entries(ordinals, list, [=](const entry &one) { return !(last < one); });
    }
    __syncwarp();
    for (u32 slot = lane(); slot < count; slot += 32) {
        const entry mine = list[slot];
        u32 place = 0;
#pragma unroll 4
        for (u32 other = 0; other < count; other++)
            place += list[other] < mine;
        if (place < kept)
            write_kept(args, own, place, mine.at);
    }
    __syncwarp();
}
//@ end

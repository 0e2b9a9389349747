// Whole segments, each reduced by as many threads as suit it. A team of lanes, sized for the mean length, takes each
// one. A segment that is too long for its team goes to the whole warp, and one too long for a warp is queued for the
// block. segments/teams.cu and segments/ranges.cu use this.
//@ include("segments/by_block.cu")
//@ include("segments/even.cu")
//@ include("segments/queue.cu")

// log2 of the lanes that read a mean segment in one batch of loads, with a quarter or more to spare. Segments that may
// all have one length need none to spare, and get a lane for every two packs, up to four.
DEVICE u32 team_bits(const boundaries &list, position items, position segments) {
    const f32 length = (position)list.args.length;
    if (length > 0)
        return max(lane_bits(2 * length - 1, BATCH_ITEMS), min(lane_bits(2 * length - 1, 2 * PACK_ITEMS), 2u));
    return lane_bits(items, segments * (0.375f * BATCH_ITEMS));
}

// Goes through a team's segments. A segment's offsets load while the segment before it is reduced.
struct team_cursor : dealt_segments {
    boundaries::offset low = 0, high = 0;

    DEVICE void load(const boundaries &list) {
        if (segment < end)
            low = list.load(segment), high = list.load(segment + 1);
    }

    // Past the last segment, it gives an empty range.
    DEVICE item_range next(const boundaries &list) {
        const position first = list.clamp(low);
        const item_range own = {segment, first, segment < end ? max(first, list.clamp(high)) : first};
        segment += stride;
        load(list);
        return own;
    }
};

struct whole_segments {
    const boundaries &list;
    const folder &items;
    block_queue &queue;
    inner::outputs to = outputs_of(list.args);

    DEVICE void write(const item_range &of, const inner::value &sum) const {
        write_result(list.args, to, of.segment, sum, of.length());
    }

    // The whole warp calls it, and each team of `lanes` lanes passes its own segment, if it `exists`.
    template <bool FEW_BATCHES> DEVICE void reduce_by_team(const item_range &own, u32 lanes, bool exists) const {
        const u32 member = lane() & (lanes - 1);
        const inner::value sum =
            reduce_team(items.fold<FEW_BATCHES>(exists ? own : item_range{}, member, lanes), lanes);
        if (exists && member == 0)
            write(own, sum);
    }

    // The whole warp reduces, one after another, the segments of the lanes that set `too_long`.
    DEVICE void reduce_by_warp(const item_range &own, bool too_long) const {
        for (u32 waiting = __ballot_sync(ALL_LANES, too_long); waiting; waiting &= waiting - 1)
            reduce_by_team<false>(shuffle(own, __ffs(waiting) - 1), 32, true);
    }

    DEVICE void reduce(const dealt_segments &own_segments) const {
        team_cursor dealt = {own_segments};
        const u32 lanes = 1 << dealt.bits, usual = 2 * BATCH_ITEMS * lanes;
        const bool leads = (lane() & (lanes - 1)) == 0;
        dealt.load(list);
        while (dealt.warp_has_more()) {
            const item_range own = dealt.next(list);
            bool fits = own.length() <= usual;
            if (RARELY(__any_sync(ALL_LANES, !fits))) {
                // A warp takes overlong segments one by one, so where many are only a little too long, their teams keep
                // them.
                const bool is_due = leads && !fits && queue.afford(own), is_long = queue.takes(own);
                const u32 near = __ballot_sync(ALL_LANES, is_due && own.length() <= 4 * usual);
                fits |= __popc(near) > 4 && near >> (lane() & ~(lanes - 1)) & 1;
                if (is_due && !fits && is_long)
                    queue.add(own);
                reduce_by_warp(own, is_due && !fits && !is_long);
            }
            reduce_by_team<true>(own, lanes, own.segment < dealt.end && fits);
        }
    }

    // The whole block calls it, after reduce().
    DEVICE void reduce_queued() const {
        __syncthreads();
        if (RARELY(queue.size()))
            queue.reduce(items, [&](const item_range &of, const inner::value &sum) { write(of, sum); });
    }
};

// Whole segments, each reduced by as many threads as suit it. A team of lanes, sized for the mean length, takes each
// one. One that is too long for its team goes to the whole warp, and one too long for that is queued for the block.
//@ include("segments/boundaries.cu")
//@ include("segments/queue.cu")

// Roughly log2(whole / parts), kept between 0 and 5: a number of lanes from 1 to 32.
DEVICE u32 lane_bits(f32 whole, f32 parts) {
    return min(max((bits_as<i32>(whole) - bits_as<i32>(parts)) >> 23, 0), 5);
}

// log2 of the lanes that read a mean segment in one batch of loads, with a quarter or more to spare. Segments that may
// all have one length need none to spare, and get a lane for every two packs, up to four.
DEVICE u32 team_bits(const boundaries &list, position items, position segments) {
    const f32 length = (position)list.args.length;
    if (length > 0)
        return max(lane_bits(2 * length - 1, BATCH_ITEMS), min(lane_bits(2 * length - 1, 2 * PACK_ITEMS), 2u));
    return lane_bits(items, segments * (0.375f * BATCH_ITEMS));
}

// One team's segments: every `stride`th, up to `end`. The bounds of each load while the one before is worked on.
struct team_cursor {
    u32 bits;
    position segment, stride, end;
    boundaries::offset low = 0, high = 0;

    // The segments from `first` on are dealt to `threads` threads, of which this is number `thread`.
    DEVICE team_cursor(const boundaries &list, position first, position end, u32 bits, position thread,
                       position threads)
        : bits(bits), segment(first + (thread >> bits)), stride(threads >> bits), end(end) {
        load(list);
    }

    DEVICE void load(const boundaries &list) {
        if (segment < end)
            low = list.load(segment), high = list.load(segment + 1);
    }

    DEVICE bool warp_has_more() const {
        return segment - (lane() >> bits) < end;
    }

    // Past the end, an empty one.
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
    DEVICE void reduce_by_warp(const item_range &own, bool too_long, position &left) const {
        for (u32 waiting = __ballot_sync(ALL_LANES, too_long); waiting; waiting &= waiting - 1) {
            const item_range next = shuffle(own, __ffs(waiting) - 1);
            if (afford(left, next))
                reduce_by_team<false>(next, 32, true);
        }
    }

    DEVICE void reduce(team_cursor dealt) const {
        const u32 lanes = 1 << dealt.bits, usual = 2 * BATCH_ITEMS * lanes;
        const bool leads = (lane() & (lanes - 1)) == 0;
        position left = queue.most_items;
        while (dealt.warp_has_more()) {
            const item_range own = dealt.next(list);
            bool fits = own.length() <= usual;
            if (RARELY(__any_sync(ALL_LANES, !fits))) {
                // A warp takes its segments one by one, so where many are not much longer their teams keep them.
                const bool is_near = !fits && own.length() <= 4 * usual, is_long = queue.takes(own);
                fits |= __popc(__ballot_sync(ALL_LANES, leads && is_near)) > 4 && is_near;
                if (leads && !fits && is_long)
                    queue.add(own);
                reduce_by_warp(own, leads && !fits && !is_long, left);
            }
            reduce_by_team<true>(own, lanes, own.segment < dealt.end && fits);
        }
    }
};

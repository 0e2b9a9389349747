// A faster way through short segments that all have one length. Where the number of segments divides the count, the
// kernel guesses that they are even. A team of lanes then loads its next segments' items at the same time as their
// offsets, and a warp goes on until an offset proves the guess wrong.
//@ include("segments/boundaries.cu")
//@ include("segments/folds.cu")

constexpr bool TRIES_EVEN = $geometry.tries_even;

// The loads that a lane has in flight: of packs, or of single items where the segments are not whole packs.
constexpr u32 EVEN_PACKS = $(problem.pack.bytes <= 16 and 4 or 1), EVEN_ITEMS = $(problem.item.size <= 8 and 8 or 2);

// A lane takes four segments of up to TINY_ITEMS items at once, where their values are small.
constexpr bool TAKES_TINY = $(problem.item.size <= 8 and problem.value_size <= 8);
constexpr u32 TINY_ITEMS = 3;

// Segments that are dealt to teams of 2^bits lanes. This lane's team has every `stride`th, up to `end`.
struct dealt_segments {
    u32 bits;
    position segment, stride, end;

    dealt_segments() = default;

    // Those from `first` on, for `threads` threads, of which this is number `thread`.
    DEVICE dealt_segments(position first, position end, u32 bits, position thread, position threads)
        : bits(bits), segment(first + (thread >> bits)), stride(threads >> bits), end(end) {}

    DEVICE bool warp_has_more() const {
        return segment - (lane() >> bits) < end;
    }
};

// Roughly log2(whole / parts), kept between 0 and 5: a number of lanes from 1 to 32.
DEVICE u32 lane_bits(f32 whole, f32 parts) {
    return min(max((bits_as<i32>(whole) - bits_as<i32>(parts)) >> 23, 0), 5);
}

// The totals of a team's segments in one turn.
template <u32 SEGMENTS> struct team_sums {
    static constexpr u32 MOST_LANES = SEGMENTS > 1 ? 4 : 32;
    inner::value of[SEGMENTS];

    // As reduce_team, for all of them at once.
    DEVICE team_sums reduced(u32 lanes) const {
        const auto combine_each = [](team_sums a, const team_sums &b) {
#pragma unroll
            for (u32 s = 0; s < SEGMENTS; s++)
                a.of[s] = inner::combine(a.of[s], b.of[s]);
            return a;
        };
        return wt::reduce_lanes(*this, min(lanes, +MOST_LANES), combine_each,
                                [](u32 distance) { return takes_operand(distance); });
    }
};

// FOR_MANY says that a team has many segments, so that it gains by taking several of a few packs at once.
template <bool FOR_MANY> struct even_segments {
    const boundaries &list;
    u32 length = list.args.length;
    bool in_packs = length % PACK_ITEMS == 0 && !items_before_pack(item_address(list.args.input, 0));

    DEVICE bool is_possible() const {
        return TRIES_EVEN && (position)list.args.length - 1 < 32 * (in_packs ? EVEN_PACKS * PACK_ITEMS : EVEN_ITEMS);
    }

    // log2 of a team's lanes, given how many there are to spare. A load of packs takes whole sectors if it can.
    DEVICE u32 team_bits(u32 spare_bits) const {
        const u32 last_pack = length / PACK_ITEMS - 1;
        const u32 last_lane =
            in_packs ? max(last_pack / EVEN_PACKS, min(last_pack, FOR_MANY ? 3u : 1u)) : (length - 1) / EVEN_ITEMS;
        return max(32 - __clz(last_lane), spare_bits);
    }

    // In each turn a team takes SEGMENTS segments, with LOADS loads of WIDTH items for each lane and segment.
    template <u32 SEGMENTS, u32 LOADS, u32 WIDTH, class Agrees>
    DEVICE bool reduce_by(dealt_segments &dealt, Agrees agrees) const {
        const input_args &input = list.args.input;
        const u32 lanes = 1 << dealt.bits, place = (lane() & (lanes - 1)) * WIDTH, stride = lanes * WIDTH;
        bool is_first = true;
#pragma unroll 1
        do {
            boundaries::offset lows[SEGMENTS], highs[SEGMENTS];
            pack loaded[SEGMENTS][LOADS] = {};
            const auto segment_of = [&](u32 s) { return dealt.segment + s * dealt.stride; };
            const auto items_of = [&](u32 s) { return segment_of(s) < dealt.end ? (i32)(length - place) : 0; };
#pragma unroll
            for (u32 s = 0; s < SEGMENTS; s++) {
                const position first = segment_of(s) * length;
                lows[s] = first, highs[s] = first + length;
                if (segment_of(s) < dealt.end)
                    lows[s] = list.load(segment_of(s)), highs[s] = list.load((u64)segment_of(s) + 1);
#pragma unroll
                for (u32 k = 0; k < LOADS; k++)
                    if ((i32)(k * stride) < items_of(s) && WIDTH == PACK_ITEMS)
                        loaded[s][k] = load_pack(item_address(input, first + place + k * stride));
                    else if ((i32)(k * stride) < items_of(s))
                        put_element(loaded[s][k].words, 0, load_item(item_address(input, first + place + k * stride)));
            }
            if (is_first && !agrees())
                return false;
            is_first = false;
            position differs = 0;
#pragma unroll
            for (u32 s = 0; s < SEGMENTS; s++)
                differs |= (lows[s] ^ segment_of(s) * length) | (highs[s] ^ (segment_of(s) * length + length));
            if (RARELY(__any_sync(ALL_LANES, differs != 0)))
                break;

            team_sums<SEGMENTS> sums;
#pragma unroll
            for (u32 s = 0; s < SEGMENTS; s++)
                sums.of[s] = fold_loaded<true, WIDTH, false>(input, loaded[s], segment_of(s) * length + place, stride,
                                                             0, items_of(s));
            sums = sums.reduced(lanes);
            const inner::outputs to = outputs_of(list.args);
#pragma unroll
            for (u32 s = 0; s < SEGMENTS; s++)
                if (place == 0 && segment_of(s) < dealt.end)
                    write_result(list.args, to, segment_of(s), sums.of[s], true);
            dealt.segment = segment_of(SEGMENTS);
        } while (dealt.warp_has_more());
        return true;
    }

    // Leaves `dealt` at the first segments that it did not write. Every thread calls `agrees()` once, while its first
    // loads are on their way. If that gives false, so does this, and nothing is written.
    template <class Agrees> DEVICE bool reduce(dealt_segments &dealt, Agrees agrees) const {
        if (PACK_ITEMS > 1 && RARELY(!in_packs)) {
            if (TAKES_TINY && dealt.bits == 0 && length <= TINY_ITEMS)
                return reduce_by<4, TINY_ITEMS, 1>(dealt, agrees);
            return reduce_by<1, EVEN_ITEMS, 1>(dealt, agrees);
        }
        if (FOR_MANY && 1u << dealt.bits <= team_sums<EVEN_PACKS>::MOST_LANES && length <= PACK_ITEMS << dealt.bits)
            return reduce_by<EVEN_PACKS, 1, PACK_ITEMS>(dealt, agrees);
        return reduce_by<1, EVEN_PACKS, PACK_ITEMS>(dealt, agrees);
    }
};

// The descent of top/pyramid.cu: at each level, one block lists the best k nodes of a view, and perhaps a few more.
//@ include("top/best.cu")
//@ include("top/window.cu")
//@ include("top/finish.cu")

constexpr u32 COLUMN_PACKS = $geometry.column_packs;

// Bins are logarithmic in the distance from the best ordinal, as floats are, so far ordinals take up few bins.
constexpr u32 FRACTION_BITS = BIN_BITS - (sizeof(ordinal) == 8 ? 6 : 5);

DEVICE u32 bin_of_distance(ordinal distance) {
    const f32 rounded = sizeof(ordinal) == 8 ? __ull2float_rz(distance + 1) : __uint2float_rz(distance + 1);
    return (bits_as<u32>(rounded) - bits_as<u32>(1.0f)) >> (23 - FRACTION_BITS);
}

DEVICE ordinal greatest_distance(u32 bin) {
    const u32 exponent = bin >> FRACTION_BITS;
    const ordinal next = (1 << FRACTION_BITS) + bin % (1 << FRACTION_BITS) + 1;
    return exponent < FRACTION_BITS ? (((next << exponent) - 1) >> FRACTION_BITS) - 1
                                    : (next << (exponent - FRACTION_BITS)) - 2;
}

struct descent {
    u32 kept;
    ordinal best = BEST_ORDINAL, bound = WORST_ORDINAL; // at least `kept` ordinals lie between, if there are so many
    entry tie = NO_ENTRY; // the last entry that can be kept, if too many of the level above tied at `bound`
    bool crowded = false; // a level let too many pass, so those below it are likely to
    u32 turn = 0;

    static DEVICE u32 *bins() {
        return (u32 *)work_room();
    }

    // Three counters are used in rotation, so that the next can be zeroed without a barrier of its own.
    static DEVICE u32 *list_counters() {
        __shared__ u32 counters[3];
        return counters;
    }

    // A barrier must follow.
    DEVICE descent(u32 count) : kept(count) {
        if (threadIdx.x == 0)
            list_counters()[0] = 0;
    }

    // Gives the count that add(counter) leaves.
    template <class Add> DEVICE u32 make_list(Add add) {
        u32 *listed = list_counters() + turn;
        turn = turn == 2 ? 0 : turn + 1;
        if (threadIdx.x == 0)
            list_counters()[turn] = 0;
        add(listed);
        __syncthreads();
        return *listed;
    }

    // Lowers `bound`. A column is one place in a thread's packs, and the thread keeps the best item of each. The best
    // `kept` columns give the bound. Neighbouring items are in different columns, so the bound is as tight for sorted
    // items as for random ones.
    DEVICE void tighten(walker &nodes) {
        __shared__ ordinal warp_bests[WARPS], found;
        pack columns[COLUMN_PACKS];
#pragma unroll
        for (u32 j = 0; j < COLUMN_PACKS; j++)
            columns[j] = padding_pack();
        clear_bins(bins());
        nodes.walk([&](const batch &mine) {
#pragma unroll
            for (u32 j = 0; j < BATCH; j++)
                columns[j % COLUMN_PACKS] = better(columns[j % COLUMN_PACKS], mine.packs[j]);
        });
        ordinal ordinals[COLUMN_PACKS * PACK_ITEMS], least = WORST_ORDINAL;
#pragma unroll
        for (u32 k = 0; k < COLUMN_PACKS * PACK_ITEMS; k++) {
            ordinals[k] = ordinal_of(element_in<item_bits>(columns[k / PACK_ITEMS].words, k % PACK_ITEMS));
            least = min(least, ordinals[k]);
        }
        least = warp_least(least);
        if (lane() == 0)
            warp_bests[warp()] = least;
        __syncthreads();

        if (threadIdx.x == 0)
            found = bound;
        best = min(warp_least(warp_bests[lane() % WARPS]), bound);
#pragma unroll
        for (u32 k = 0; k < COLUMN_PACKS * PACK_ITEMS; k++)
            if (ordinals[k] < bound)
                atomicAdd(bins() + bin_of_distance(ordinals[k] - best), 1);
        __syncthreads();

        scanned_bins<u32> counted;
        counted.take(bins());
        counted.scan();
        counted.find(kept - 1, [&](u32 bin, u32, u32) { found = best + min(greatest_distance(bin), bound - best); });
        __syncthreads();
        bound = found;
    }

    // Finds an entry such that at least `kept` and at most `room` entries sort no later, whatever the ties. `best` must
    // be set.
    DEVICE entry search(walker &nodes, u32 room) {
        __shared__ window held;
        __shared__ ordinal_range seen;
        window own = {best, bound, 0, (nodes.of.all.end - 1) / PACK_ITEMS, 0, room + 1};
        // The limit on passes matters only if bad offsets make segments overlap, since nodes can then change meanwhile.
        for (u32 pass = 0; pass < 16 && own.before + own.inside > room; pass++) {
            if (own.least == tie.order)
                own.last = min(own.last, tie.at / PACK_ITEMS);
            clear_bins(bins());
            if (threadIdx.x == 0)
                seen = {};
            __syncthreads();
            if (threadIdx.x == 0)
                held = own;
            ordinal_range range = {};
            nodes.walk([&](const batch &mine) { range.widen(own.count(mine, bins(), BIN_BITS, best)); });
            if (lane() == 0)
                range.join_into(seen);
            __syncthreads();
            scanned_bins<u32> counted;
            counted.take(bins());
            counted.scan();
            counted.find(kept - 1 - own.before,
                         [&](u32 bin, u32 before, u32 in_bin) { held.narrow(bin, BIN_BITS, before, in_bin, seen); });
            __syncthreads();
            own = held;
        }
        bound = own.most;
        return own.last_entry();
    }

    // Lists at most `room` positions, among which are the best `kept`, and gives their number.
    DEVICE u32 pick(const view &of, position *to, u32 room, bool tightens) {
        walker nodes = {of};
        for (tightens |= crowded;; tightens = crowded = true) {
            if (tightens && best != bound)
                tighten(nodes);
            if (RARELY(bound == tie.order && tie.at != NO_ENTRY.at))
                break;
            const u32 count = make_list([&](u32 *listed) {
                nodes.walk([&](const batch &mine) { mine.add_to_list(mine.reaching(bound), to, room, listed); });
            });
            if (USUALLY(count <= room))
                return count;
            if (tightens || best == bound)
                break;
        }
        crowded = true;
        tie = search(nodes, room);
        const u32 count = make_list([&](u32 *listed) {
            nodes.walk([&](const batch &mine) {
                if (best != bound || __any_sync(ALL_LANES, mine.before(tie.at + 1)))
                    mine.add_to_list(mine.through(tie, best), to, room, listed);
            });
        });
        return count <= room ? count : 0;
    }

    // Moves on to the level below, which has 2^fan_bits nodes for each of this one's.
    DEVICE void step_down(u32 fan_bits) {
        tie.at = ((tie.at + 1) << fan_bits) - 1;
    }
};

// The end of top/pyramid.cu and top/search.cu: a block sorts the few items whose positions have been listed.
//@ include("top/bins.cu")
//@ include("block/network.cu")

constexpr u32 LIST = $geometry.list;
constexpr u32 MOST_COUNTED = 128, MOST_IN_BIN = 192;

// The dynamic shared memory is a list of positions, and then room that the sort takes over.
DEVICE position *final_list() {
    return (position *)dynamic_shared;
}

DEVICE unsigned char *work_room() {
    return dynamic_shared + LIST * sizeof(position);
}

// Each entry gets a few lanes, which find its place by counting the better entries.
template <class Emit> DEVICE void sort_by_counting(const item_bits *items, const position *list, u32 count, Emit emit) {
    entry *entries = (entry *)work_room();
    if (const u32 slot = threadIdx.x; slot < MOST_COUNTED)
        entries[slot] = slot < count ? entry{list[slot], ordinal_of(items[list[slot]])} : NO_ENTRY;
    __syncthreads();

    constexpr u32 TEAM = THREADS < 512 ? THREADS / 64 : 8;
#pragma unroll 1
    for (u32 member = threadIdx.x; member - lane() < count * TEAM; member += THREADS) {
        const entry mine = entries[member / TEAM];
        u32 place = count_better(entries, count, mine, member % TEAM, TEAM);
#pragma unroll
        for (u32 distance = 1; distance < TEAM; distance *= 2)
            place += __shfl_xor_sync(ALL_LANES, place, distance);
        if (member % TEAM == 0 && member / TEAM < count)
            emit(place, mine);
    }
}

// Even bins for entries with ordinals from `least` to `most`. For floats that span a binade they are even in value,
// since half of all ordinals lie between -1 and 1. Where there are few ordinals, each is cut further by position.
// Either way a later entry never has an earlier bin.
struct even_bins {
    ordinal least;
    u32 shift, position_bits, position_shift;
    f32 start = 0, scale = 0;

    static DEVICE f32 value_of(ordinal order) {
        return (f32)bits_as<item>(bits_of(order));
    }

    DEVICE even_bins(ordinal first, ordinal last, position last_position) : least(first) {
        const u32 bits = bit_width(last - first);
        shift = max(bits, BIN_BITS) - BIN_BITS;
        position_bits = BIN_BITS + shift - bits;
        position_shift = max(bit_width(last_position), position_bits) - position_bits;
        if (IS_FLOAT && shift && bits > $(problem.item.fraction_bits or 0)) {
            start = value_of(first);
            const f32 span = value_of(last) - start;
            scale = fabsf(span) > 0x1p-100f && fabsf(span) < 0x1p100f ? __fdividef(BINS - 1, span) : 0;
        }
    }

    DEVICE u32 of(const entry &one) const {
        if (scale != 0)
            return min(__float2uint_rz((value_of(one.order) - start) * scale), BINS - 1);
        return (u32)((one.order - least) >> shift) << position_bits | (position_bits ? one.at >> position_shift : 0);
    }
};

// Entries go into bins, and then each counts the better ones in its own. If some bin is crowded, a network sorts them.
template <class Emit>
DEVICE void sort_by_bins(const item_bits *items, const position *list, u32 count, u32 wanted, Emit emit) {
    constexpr u32 RUN = (LIST + THREADS - 1) / THREADS;
    __shared__ block_extremes extremes;
    __shared__ position warp_lasts[WARPS];
    u32 *bins = (u32 *)work_room();
    entry *binned = (entry *)(bins + BINS);
    entry run[1 << wt::bits_for<RUN>];
    ordinal least = ~(ordinal)0, most = 0;
    position last = 0;
#pragma unroll
    for (u32 k = 0; k < sizeof run / sizeof *run; k++) {
        run[k] = NO_ENTRY;
        if (const u32 slot = threadIdx.x + k * THREADS; k < RUN && slot < count) {
            run[k] = {list[slot], ordinal_of(items[list[slot]])};
            least = min(least, run[k].order);
            most = max(most, run[k].order);
            last = max(last, run[k].at);
        }
    }
    clear_bins(bins);
    last = warp_greatest(last);
    if (lane() == 0)
        warp_lasts[warp()] = last;
    extremes.widen(least, most);

    const even_bins cut(least, most, warp_greatest(warp_lasts[lane() % WARPS]));
    u32 bin_of[RUN], turns[RUN];
    bool is_crowded = false;
#pragma unroll
    for (u32 k = 0; k < RUN; k++)
        if (threadIdx.x + k * THREADS < count) {
            bin_of[k] = cut.of(run[k]);
            turns[k] = atomicAdd(bins + bin_of[k], 1);
            is_crowded |= turns[k] >= MOST_IN_BIN;
        }
    if (RARELY(__syncthreads_or(is_crowded))) {
        sort_in_teams(run, THREADS, (entry *)work_room());
#pragma unroll
        for (u32 k = 0; k < sizeof run / sizeof *run; k++)
            if (const u32 place = threadIdx.x * (sizeof run / sizeof *run) + k; place < count)
                emit(place, run[k]);
        return;
    }

    scanned_bins<u32> counted;
    counted.take(bins);
    counted.scan();
    counted.store_ends(bins);
    __syncthreads();
#pragma unroll
    for (u32 k = 0; k < RUN; k++)
        if (threadIdx.x + k * THREADS < count)
            binned[bins[bin_of[k]] - 1 - turns[k]] = run[k];
    __syncthreads();
#pragma unroll 1
    for (u32 slot = threadIdx.x; slot < count; slot += THREADS) {
        const entry mine = binned[slot];
        const u32 bin = cut.of(mine), end = bins[bin];
        u32 place = bin ? bins[bin - 1] : 0;
        if (place >= wanted)
            break;
#pragma unroll 4
        for (u32 other = place; other < end; other++)
            place += binned[other] < mine;
        emit(place, mine);
    }
}

// Calls emit(place, entry) for the first `wanted` of the list in sorted order, and perhaps for others.
template <class Emit>
DEVICE void sort_listed(const item_bits *items, const position *list, u32 count, u32 wanted, Emit emit) {
    if (LIST <= MOST_COUNTED || count <= MOST_COUNTED)
        sort_by_counting(items, list, count, emit);
    else if constexpr (LIST > MOST_COUNTED)
        sort_by_bins(items, list, count, wanted, emit);
}

// A block sorts the few items whose positions it has listed.
//@ include("top/bins.cu")
//@ include("block/network.cu")

constexpr u32 LIST = $geometry.list;
constexpr u32 MOST_COUNTED = 128, MOST_IN_BIN = 48;

// The dynamic shared memory is a list of positions, and then room that the sort takes over.
DEVICE position *final_list() {
    return (position *)dynamic_shared;
}

DEVICE unsigned char *work_room() {
    return dynamic_shared + LIST * sizeof(position);
}

// A few lanes count the entries that are better than theirs.
template <class Emit> DEVICE void sort_by_counting(const item_bits *items, const position *list, u32 count, Emit emit) {
    entry *entries = (entry *)work_room();
    for (u32 slot = threadIdx.x; slot < count; slot += THREADS)
        entries[slot] = {list[slot], ordinal_of(items[list[slot]])};
    __syncthreads();

    constexpr u32 TEAM = THREADS < 512 ? THREADS / 64 : 8;
    for (u32 member = threadIdx.x; member - lane() < count * TEAM; member += THREADS) {
        const entry mine = entries[min(member / TEAM, count - 1)];
        u32 place = 0;
#pragma unroll 4
        for (u32 other = member % TEAM; other < count; other += TEAM)
            place += entries[other] < mine;
#pragma unroll
        for (u32 distance = 1; distance < TEAM; distance *= 2)
            place += __shfl_xor_sync(ALL_LANES, place, distance);
        if (member % TEAM == 0 && member / TEAM < count)
            emit(place, mine);
    }
}

// Even bins for the ordinals from `least` to `most`. For floats they are even in value, since half of all ordinals lie
// between -1 and 1. Either way a later ordinal never has an earlier bin.
struct even_bins {
    ordinal least;
    u32 shift;
    f32 start = 0, scale = 0;

    static DEVICE f32 value_of(ordinal order) {
        return (f32)bits_as<item>(bits_of(order));
    }

    DEVICE even_bins(ordinal first, ordinal last)
        : least(first), shift(max(bit_length(last - first), BIN_BITS) - BIN_BITS) {
        if (IS_FLOAT && (last - first) >> $(problem.item.fraction_bits or 0)) {
            const f32 span = value_of(last) - value_of(first);
            start = value_of(first);
            scale = fabsf(span) > 0x1p-100f && fabsf(span) < 0x1p100f ? __fdividef(BINS - 1, span) : 0;
        }
    }

    DEVICE u32 of(ordinal order) const {
        return scale != 0 ? min(__float2uint_rz((value_of(order) - start) * scale), BINS - 1)
                          : (order - least) >> shift;
    }
};

// Entries go into bins, and then each counts the better ones in its own. If some bin is crowded, a network sorts them.
template <class Emit> DEVICE void sort_by_bins(const item_bits *items, const position *list, u32 count, Emit emit) {
    constexpr u32 RUN = (LIST + THREADS - 1) / THREADS;
    __shared__ ordinal warp_ranges[2][WARPS];
    u32 *bins = (u32 *)work_room();
    entry *binned = (entry *)(bins + BINS);
    entry run[1 << wt::bits_for<RUN>];
    ordinal least = ~(ordinal)0, most = 0;
#pragma unroll
    for (u32 k = 0; k < sizeof run / sizeof *run; k++) {
        run[k] = {~(position)0, ~(ordinal)0};
        if (const u32 slot = threadIdx.x + k * THREADS; k < RUN && slot < count) {
            run[k] = {list[slot], ordinal_of(items[list[slot]])};
            least = min(least, run[k].order);
            most = max(most, run[k].order);
        }
    }
    clear_bins(bins);
    least = warp_min(least), most = warp_max(most);
    if (lane() == 0)
        warp_ranges[0][warp()] = least, warp_ranges[1][warp()] = most;
    __syncthreads();

    const even_bins cut(warp_min(warp_ranges[0][lane() % WARPS]), warp_max(warp_ranges[1][lane() % WARPS]));
    u32 bin_of[RUN], turns[RUN];
    bool is_crowded = false;
#pragma unroll
    for (u32 k = 0; k < RUN; k++)
        if (threadIdx.x + k * THREADS < count) {
            bin_of[k] = cut.of(run[k].order);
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
        const u32 bin = cut.of(mine.order), end = bins[bin];
        u32 place = bin ? bins[bin - 1] : 0;
#pragma unroll 2
        for (u32 other = place; other < end; other++)
            place += binned[other] < mine;
        emit(place, mine);
    }
}

// Calls emit(place, entry) once for each position in the list.
template <class Emit> DEVICE void sort_listed(const item_bits *items, const position *list, u32 count, Emit emit) {
    if (LIST <= MOST_COUNTED || count <= MOST_COUNTED)
        sort_by_counting(items, list, count, emit);
    else if constexpr (LIST > MOST_COUNTED)
        sort_by_bins(items, list, count, emit);
}

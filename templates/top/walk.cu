// How a block reads items: as aligned vectors, of which the first and the last may be partly outside the segment.
//@ include("top/base.cu")
//@ include("block/words.cu")

constexpr u32 PACK_ITEMS = 16 / sizeof(item_bits), WHOLE_PACK = (1 << PACK_ITEMS) - 1;
constexpr u32 BATCH = $geometry.batch, BATCH_ITEMS = BATCH * PACK_ITEMS; // for a thread: at most 32

typedef run_of<16> pack;

// The items from `first` to `end` of an array that starts on a vector. Places in it are positions.
struct extent {
    const item_bits *items;
    position first, end;
};

DEVICE extent extent_of(const segment &own) {
    const u32 skew = (u32)(u64)own.items % 16 / sizeof(item_bits);
    return {(const item_bits *)((u64)own.items & ~15ull), skew, skew + own.length};
}

// Items that have the last ordinal.
DEVICE pack padding_pack() {
    pack items = {};
#pragma unroll
    for (u32 k = 0; k < PACK_ITEMS; k++)
        put_element(items.words, k, bits_of(WORST_ORDINAL));
    return items;
}

// The items of a vector whose bits are set in `inside`, and padding.
__device__ __noinline__ uint4 load_ragged(const item_bits *from, u32 inside) {
    pack items = {};
#pragma unroll
    for (u32 k = 0; k < PACK_ITEMS; k++)
        put_element(items.words, k, inside >> k & 1 ? from[k] : bits_of(WORST_ORDINAL));
    return bits_as<uint4>(items);
}

// Loads a vector with padding in place of what is outside the extent, and gives a bit for each item that is inside.
DEVICE u32 load_clipped(pack &items, const extent &from, position vector) {
    const position at = vector * PACK_ITEMS;
    if (USUALLY(at >= from.first && at + PACK_ITEMS <= from.end)) {
        items = bits_as<pack>(*(const uint4 *)(from.items + at));
        return WHOLE_PACK;
    }
    items = padding_pack();
    if (USUALLY(at >= from.end))
        return 0;
    const u32 inside =
        WHOLE_PACK >> (at + PACK_ITEMS - min(from.end, at + PACK_ITEMS)) & WHOLE_PACK << (max(from.first, at) - at);
    items = bits_as<pack>(load_ragged(from.items + at, inside));
    return inside;
}

// Some of an extent's vectors: those from `start` on, or else the 2^fan_bits under each of a list of parents.
struct view {
    extent all;
    position start, vectors;
    const position *parents = nullptr;
    u32 fan_bits = 0;

    DEVICE position vector_at(position index) const {
        return parents ? parents[index >> fan_bits] << fan_bits | (index & ((1 << fan_bits) - 1)) : start + index;
    }
};

// A thread's vectors in one turn of a walk. Item k belongs to packs[k / PACK_ITEMS].
struct batch {
    pack packs[BATCH];
    u32 inside;     // a bit for each item
    position index; // of the first vector in the view; the others follow THREADS apart

    // `k` must be a constant after unrolling.
    DEVICE item_bits item_at(u32 k) const {
        return element_in<item_bits>(packs[k / PACK_ITEMS].words, k % PACK_ITEMS);
    }

    // Calls use(position) for each item whose bit is set in `chosen`.
    template <class Use> DEVICE void each_position(const view &of, u32 chosen, Use use) const {
#pragma unroll 1
        for (; chosen; chosen &= chosen - 1) {
            const u32 k = __ffs(chosen) - 1;
            use(of.vector_at(index + k / PACK_ITEMS * THREADS) * PACK_ITEMS + k % PACK_ITEMS);
        }
    }
};

// Calls visit(batch) in whole warps, until each of the view's vectors has been in one.
template <class Visit> DEVICE void walk(const view &of, Visit visit) {
#pragma unroll 1
    for (position index = threadIdx.x; index - lane() < of.vectors; index += BATCH * THREADS) {
        batch mine;
        mine.inside = 0;
        mine.index = index;
#pragma unroll
        for (u32 j = 0; j < BATCH; j++) {
            mine.packs[j] = padding_pack();
            if (index + j * THREADS < of.vectors)
                mine.inside |= load_clipped(mine.packs[j], of.all, of.vector_at(index + j * THREADS)) << j * PACK_ITEMS;
        }
        visit(mine);
    }
}

// Adds the chosen items' positions to a list. `listed` counts them even when there is no room.
DEVICE void list_chosen(const view &of, const batch &mine, u32 chosen, position *list, u32 room, u32 *listed) {
    if (!chosen)
        return;
    u32 slot = atomicAdd(listed, __popc(chosen));
    if (slot + __popc(chosen) <= room)
        mine.each_position(of, chosen, [&](position at) { list[slot++] = at; });
}

// How a block reads items: as aligned vectors, of which the first and the last may be partly outside the segment.
//@ include("top/best.cu")

constexpr u32 BATCH = $geometry.batch, BATCH_ITEMS = BATCH * PACK_ITEMS;
constexpr position NO_VECTOR = ~(position)0;

DEVICE pack to_pack(uint4 words) {
    return {{words.x, words.y, words.z, words.w}};
}

// Items that have the worst ordinal.
DEVICE pack padding_pack() {
    pack items = {};
#pragma unroll
    for (u32 k = 0; k < PACK_ITEMS; k++)
        put_element(items.words, k, bits_of(WORST_ORDINAL));
    return items;
}

// A bit for each item of a vector that lies before the position `end`.
DEVICE u32 items_before(position vector, position end) {
    return vector < end / PACK_ITEMS ? WHOLE_PACK : vector == end / PACK_ITEMS ? (1 << end % PACK_ITEMS) - 1 : 0;
}

// The items of a vector whose bits are set in `inside`, and padding.
__device__ __noinline__ pack load_ragged(const item_bits *from, u32 inside) {
    pack items = {};
#pragma unroll
    for (u32 k = 0; k < PACK_ITEMS; k++)
        put_element(items.words, k, inside >> k & 1 ? from[k] : bits_of(WORST_ORDINAL));
    return items;
}

// The items from `first` to `end` of an array that starts on an aligned vector. Positions count from that vector.
struct extent {
    const item_bits *items;
    position first, end;

    // Loads some vectors, with padding in place of what is outside, and gives a bit for each item that is inside.
    template <bool ONCE, u32 COUNT> DEVICE u32 load(pack (&packs)[COUNT], const position (&vectors)[COUNT]) const {
        const position start = first != 0, whole = max(end / PACK_ITEMS, start) - start;
        u32 inside = 0;
#pragma unroll
        for (u32 j = 0; j < COUNT; j++) {
            packs[j] = padding_pack();
            if (vectors[j] - start < whole) {
                const uint4 *from = (const uint4 *)items + vectors[j];
                packs[j] = to_pack(ONCE ? ptx_load_once(from) : *from);
                inside |= WHOLE_PACK << j * PACK_ITEMS % 32;
            }
        }
        if (RARELY(first || end % PACK_ITEMS))
#pragma unroll
            for (u32 j = 0; j < COUNT; j++)
                if (RARELY(vectors[j] - start >= whole && vectors[j] <= end / PACK_ITEMS)) {
                    const u32 some = items_before(vectors[j], end) & ~items_before(vectors[j], first);
                    packs[j] = load_ragged(items + vectors[j] * PACK_ITEMS, some);
                    inside |= some << j * PACK_ITEMS % 32;
                }
        return inside;
    }
};

DEVICE extent extent_of(const segment &own) {
    const u32 skew = (u32)(u64)own.items % 16 / sizeof(item_bits);
    return {own.items - skew, skew, skew + own.length};
}

// Some of an extent's vectors: those from `start` on, or else the 2^fan_bits under each of a list of parents.
struct view {
    extent all;
    position start, vectors;
    const position *parents = nullptr; // in shared memory
    u32 fan_bits = 0;                  // 0 without parents

    DEVICE position vector_at(position index) const {
        return fan_bits ? parents[index >> fan_bits] << fan_bits | (index & ((1 << fan_bits) - 1)) : start + index;
    }
};

// A thread's vectors in one turn of a walk: the view's from `index` on, THREADS apart. Item k is in
// packs[k / PACK_ITEMS], and is bit k of a mask.
struct batch {
    static_assert(BATCH_ITEMS <= 32, "a mask has too few bits");
    pack packs[BATCH];
    position vectors[BATCH];
    u32 inside;

    batch() = default;

    DEVICE batch(const view &of, position index) {
#pragma unroll
        for (u32 j = 0; j < BATCH; j++)
            vectors[j] = index + j * THREADS < of.vectors ? of.vector_at(index + j * THREADS) : NO_VECTOR;
        inside = of.all.load<false>(packs, vectors);
    }

    // `k` must be a constant after unrolling.
    DEVICE item_bits item_at(u32 k) const {
        return element_in<item_bits>(packs[k / PACK_ITEMS].words, k % PACK_ITEMS);
    }

    // These four give a bit for each item.
    DEVICE u32 reaching(ordinal bound) const {
        return chosen_by_bound<BATCH_ITEMS>(bound, [&](u32 k) { return item_at(k); }) & inside;
    }

    DEVICE u32 between(ordinal least, ordinal most) const {
        u32 chosen = inside;
        if (most != WORST_ORDINAL)
            chosen = reaching(most);
        if (least != BEST_ORDINAL && __any_sync(ALL_LANES, chosen))
            chosen &= ~reaching(least - 1);
        return chosen;
    }

    DEVICE u32 before(position end) const {
        u32 chosen = 0;
#pragma unroll
        for (u32 j = 0; j < BATCH; j++)
            chosen |= items_before(vectors[j], end) << j * PACK_ITEMS;
        return chosen;
    }

    // The items that sort no later than `last`. No item may be better than `best`.
    DEVICE u32 through(const entry &last, ordinal best = BEST_ORDINAL) const {
        u32 chosen = reaching(last.order) & before(last.at + 1);
        if (last.order != best)
            chosen |= reaching(last.order - 1);
        return chosen;
    }

    // Calls use(position) for each item whose bit is set in `chosen`, in order.
    template <class Use> DEVICE void each_position(u32 chosen, Use use) const {
#pragma unroll 1
        for (; chosen; chosen &= chosen - 1) {
            const u32 k = __ffs(chosen) - 1;
            position vector = vectors[0];
#pragma unroll
            for (u32 j = 1; j < BATCH; j++)
                vector = k >= j * PACK_ITEMS ? vectors[j] : vector;
            use(vector * PACK_ITEMS + k % PACK_ITEMS);
        }
    }

    // Adds the chosen items' positions to a list. `listed` counts them even when there is no room.
    DEVICE void add_to_list(u32 chosen, position *list, u32 room, u32 *listed) const {
        if (!chosen)
            return;
        u32 slot = atomicAdd(listed, __popc(chosen));
        if (slot + __popc(chosen) <= room)
            each_position(chosen, [&](position at) { list[slot++] = at; });
    }
};

// A walk calls visit(batch) in whole warps, until each of the view's vectors has been in one. If that takes one turn,
// the items stay in registers for the next walk.
struct walker {
    const view &of;
    batch mine = {};
    bool is_held = false;

    template <class Visit> DEVICE void walk(Visit visit) {
#pragma unroll 1
        for (position index = threadIdx.x; index - lane() < of.vectors; index += BATCH * THREADS) {
            if (!is_held)
                mine = batch(of, index);
            visit(mine);
        }
        is_held = of.vectors <= BATCH * THREADS;
    }
};

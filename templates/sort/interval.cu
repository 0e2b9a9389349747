// For sort/sieve.cu: a block sorts one interval of a segment's entries. The block reads the whole segment, keeps the
// entries of the interval, and counts those that are less, which tells it where its own go. It needs nothing from any
// other block.
//@ include("sort/entries.cu")

// The entries from `from` up to, but not including, `to`.
struct interval {
    entry from, to;
};

// A form of a key that is cheap to make and settles most comparisons. A lesser rough key implies a lesser ordinal.
//@ if problem.item.kind == "float" and problem.item.size <= 4 then
DEVICE float rough_key(item_bits bits) {
    return TURN ? -value_of(bits) : value_of(bits);
}

DEVICE float rough_bound(entry bound) {
    const ordinal key = min(max(parts_of(bound).key ^ TURN, SIGN_BIT - INFINITY_BITS), SIGN_BIT + INFINITY_BITS);
    return rough_key(bits_of(key ^ TURN));
}
//@ else
DEVICE ordinal rough_key(item_bits bits) {
    return ordinal_of(bits);
}

DEVICE ordinal rough_bound(entry bound) {
    return parts_of(bound).key;
}
//@ end

struct interval_room {
    entry_sort sorted;
    block_extremes extremes;
    u32 kept, lesser;

    static constexpr u32 CAPACITY = entry_sort::CAPACITY, BATCH = $geometry.batch;

    // `find_bounds()` gives the interval, and has a barrier. An interval with too many entries is sorted in parts.
    template <class FindBounds>
    DEVICE void sort(const source &from, const columns<out_index> &to, u32 count, FindBounds find_bounds) {
        interval part = {};
        entry end = {};
        for (bool is_first = true;; is_first = false) {
            ordinal least = LAST_ORDINAL, greatest = 0;
            sieve(from.keys, count, part, least, greatest, [&] {
                if (is_first)
                    end = (part = find_bounds()).to;
                else
                    __syncthreads();
            });
            if (RARELY(kept > CAPACITY)) {
                const entry one = sorted.entries[CAPACITY / 3], other = sorted.entries[CAPACITY / 3 * 2];
                part.to = one < other ? other : one;
            } else {
                const u32 start = lesser;
                sorted.sort(kept, least, greatest, count, [&](entry own, auto find_place) {
                    write_item(from, to, parts_of(own), true, [&] { return start + find_place(); });
                });
                if (USUALLY(!(part.to < end)))
                    return;
                part = {part.to, end};
            }
            __syncthreads();
        }
    }

  private:
    // Counts the entries inside `bounds` in `kept` and those below in `lesser`, stores as many kept ones as fit, and
    // finds their least and greatest keys. `settle()` runs during the first loads, may set `bounds`, and has a barrier.
    template <class Settle>
    DEVICE void sieve(const item_bits *keys, u32 count, const interval &bounds, ordinal &least, ordinal &greatest,
                      Settle settle) {
        u32 own_lesser = 0, first = threadIdx.x;
#pragma unroll 1
        do {
            const u32 rows = ceil_div(max(count, first) - first, THREADS);
            item_bits loaded[BATCH];
            if (rows >= BATCH)
#pragma unroll
                for (u32 k = 0; k < BATCH; k++)
                    loaded[k] = (keys + first)[k * THREADS];
            else
#pragma unroll
                for (u32 k = 0; k < BATCH; k++)
                    loaded[k] = k < rows ? (keys + first)[k * THREADS] : 0;
            if (first < THREADS) {
                sorted.clear();
                if (threadIdx.x == 0)
                    kept = lesser = 0;
                settle();
            }

            const auto from = rough_bound(bounds.from), to = rough_bound(bounds.to);
            u32 below = 0, above = 0;
#pragma unroll
            for (u32 k = 0; k < BATCH; k++) {
                if (k && k % 8 == 0 && k * THREADS >= count)
                    break;
                ptx_add_if(rough_key(loaded[k]) < from, below, 1u << k);
                ptx_add_if(rough_key(loaded[k]) > to, above, 1u << k);
            }
            const u32 real = rows ? ~0u >> (32 - min(rows, BATCH)) : 0;
            own_lesser += __popc(below & real);
            for (u32 near = real & ~(below | above); near; near &= near - 1) {
                const u32 offset = first + (__ffs((int)near) - 1) * THREADS;
                const ordinal key = ordinal_of(keys[offset]);
                const entry own = entry_of(key, offset);
                own_lesser += own < bounds.from;
                if (own < bounds.from || !(own < bounds.to))
                    continue;
                least = min(least, key), greatest = max(greatest, key);
                const u32 place = atomicAdd(&kept, 1);
                if (place < CAPACITY)
                    sorted.entries[place] = own;
            }
        } while ((first += BATCH * THREADS) - threadIdx.x < count);
        own_lesser = warp_sum(own_lesser);
        if (lane() == 0)
            atomicAdd(&lesser, own_lesser);
        extremes.widen(least, greatest);
    }
};

// A block's sort of a few entries, for sort/interval.cu. An entry is a key with its offset in the segment, so no two
// are equal. The sort is made for small calls, whose time is that of their longest chain of instructions.
//@ include("block/network.cu")
//@ include("sort/payload.cu")
//@ include("arch/predicated.cu")

//@ if problem.item.size == 8 then
struct alignas(16) entry : indexed<u64, u32> {
    DEVICE bool operator<(const entry &other) const {
        return ptx_is_less(key, index, other.key, other.index);
    }
};

DEVICE entry entry_of(ordinal key, u32 offset) {
    return {{key, offset}};
}

DEVICE indexed<ordinal, u32> parts_of(entry own) {
    return own;
}

DEVICE entry warp_least(entry mine) {
    const u64 key = warp_least(mine.key);
    return entry_of(key, warp_least(mine.key == key ? mine.index : ~0u));
}
//@ else
typedef u64 entry;

DEVICE entry entry_of(ordinal key, u32 offset) {
    return (u64)key << 32 | offset;
}

DEVICE indexed<ordinal, u32> parts_of(entry own) {
    return {(u32)(own >> 32), (u32)own};
}
//@ end

DEVICE entry last_entry() {
    return entry_of(LAST_ORDINAL, ~0u);
}

// If `writes`, the segment's item `own` goes to the place that `find_place()` gives. The item's value is loaded first,
// so that the search for the place hides the wait.
template <class FindPlace>
DEVICE void write_item(const source &from, const columns<out_index> &to, indexed<ordinal, u32> own, bool writes,
                       FindPlace find_place) {
    constexpr u32 SLICES = (VALUE_UNITS + SLICE_UNITS - 1) / SLICE_UNITS;
    value_slice slices[SLICES + 1] = {};
#pragma unroll
    for (u32 k = 0; k != SLICES; k++)
        slices[k] = writes ? load_slice(from.values, own.index, k * SLICE_UNITS) : 0;
    const item_bits bits = writes && is_shared(own.key) ? from.keys[own.index] : bits_of(own.key);
    const u32 place = find_place();
    if (!writes)
        return;
    if (!HAS_PAYLOAD || to.keys)
        to.keys[place] = bits;
    if (HAS_INDICES)
        to.indices[place] = own.index;
#pragma unroll
    for (u32 k = 0; k != SLICES; k++)
        store_slice(to.values, place, k * SLICE_UNITS, slices[k]);
}

// Maps entries to THREADS groups of equal width, for keys from `least` to `greatest` and offsets below `length`. An
// offset counts as a fraction of a key, which spreads equal keys. Rounding that merges two keys drops the fraction too.
struct entry_groups {
    ordinal least;
    float per_offset, per_key;

    DEVICE entry_groups(ordinal first, ordinal greatest, u32 length)
        : least(first), per_offset(__fdividef(0.999f, (float)length)), per_key((float)(greatest - least) + 1) {
        //@ if problem.item.kind == "float" then
        // Floats of many exponents are spread more evenly by their values.
        const float span = height_of(greatest);
        if ((greatest - least) >> $(problem.item.fraction_bits + 2) && is_moderate(span))
            per_offset = 0, per_key = span;
        //@ end
        per_key = __fdividef(THREADS - 0.01f, per_key);
    }

    DEVICE u32 of(entry own) const {
        const ordinal key = parts_of(own).key;
        const float height = $(problem.item.kind == "float") && per_offset == 0 ? height_of(key) : (float)(key - least);
        return __float2uint_rz(fmaf((float)parts_of(own).index, per_offset, height) * per_key);
    }

  private:
    DEVICE float height_of(ordinal key) const {
        return $(problem.item.kind == "float" and "value_of(bits_of(key)) - value_of(bits_of(least))" or "0");
    }
};

// Divides the entries' range into a group for each thread. An entry then finds its place by counting the lesser ones in
// its group. If a group has too many for that, a network sorts them all.
struct entry_sort {
    static constexpr u32 ITEMS = $items, CAPACITY = THREADS * ITEMS, BATCH = 4, LARGEST_GROUP = 256;

    entry entries[CAPACITY + BATCH];
    u32 starts[THREADS + 1];
    block_sums<u32> sums;

    DEVICE void clear() {
        starts[threadIdx.x] = 0;
    }

    // The caller first calls `clear`, fills `entries` and passes a barrier. The keys lie from `least` to `greatest`,
    // and their offsets are below `length`. Calls `visit(entry, find_place)` for each.
    template <class Visit> DEVICE void sort(u32 count, ordinal least, ordinal greatest, u32 length, Visit visit) {
        const entry_groups groups(least, greatest, length);
        const auto each = [=](auto work) {
#pragma unroll
            for (u32 k = 0; k < ITEMS && k * THREADS + threadIdx.x < count; k++)
                work(k);
        };

        entry held[ITEMS];
        u32 turns[ITEMS] = {}; // an entry's arrival number in its group, times THREADS, plus the group
#pragma unroll
        for (entry &own : held)
            own = last_entry();
        if (threadIdx.x < BATCH)
            entries[count + threadIdx.x] = last_entry();
        each([&](u32 k) {
            const u32 group = groups.of(held[k] = entries[k * THREADS + threadIdx.x]);
            turns[k] = atomicAdd(&starts[group], 1) * THREADS + group;
        });
        __syncthreads();
        const u32 found = starts[threadIdx.x], start = sums.before(found);
        starts[threadIdx.x] = start;
        if (threadIdx.x == 0)
            starts[THREADS] = count;
        const bool is_crowded = __syncthreads_or(found > LARGEST_GROUP);
        if (RARELY(is_crowded))
            sort_by_network(count);
        else
            each([&](u32 k) { entries[starts[turns[k] % THREADS] + turns[k] / THREADS] = held[k]; });
        __syncthreads();
#pragma unroll 1
        for (u32 place = threadIdx.x; place < count; place += THREADS) {
            const entry own = entries[place];
            visit(own, [&] { return RARELY(is_crowded) ? place : place_in_group(own, groups.of(own)); });
        }
    }

  private:
    // The entries of later groups are all greater, so a batch may run on past the group's end.
    DEVICE u32 place_in_group(entry own, u32 group) const {
        u32 place = starts[group];
        const entry *next = entries + place, *const end = entries + starts[group + 1];
#pragma unroll 1
        do {
#pragma unroll
            for (u32 k = 0; k < BATCH; k++)
                ptx_add_if(next[k] < own, place);
        } while ((next += BATCH) < end);
        return place;
    }

    DEVICE void sort_by_network(u32 count) {
        entry run[ITEMS];
#pragma unroll
        for (u32 k = 0, i = threadIdx.x * ITEMS; k < ITEMS; k++, i++)
            run[k] = i < count ? entries[i] : last_entry();
        sort_in_teams(run, 1u << bit_width((count - 1) / ITEMS), entries);
        __syncthreads();
#pragma unroll
        for (u32 k = 0; k < ITEMS; k++)
            entries[threadIdx.x * ITEMS + k] = run[k];
    }
};

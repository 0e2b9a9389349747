// Sorts short segments in registers, with a network: each by a team of threads that hold RUN items each.
//@ include("block/network.cu")
//@ include("sort/payload.cu")

constexpr u32 RUN = $geometry.run;

// An entry is an item's ordinal and, where ties show, its offset in its segment. `bits_in(entry, load)` gives the item
// back, and may `load(offset)` for it.
//@ if not problem.ties_show then
typedef ordinal entry;
constexpr entry LAST_ENTRY = ~(entry)0;

DEVICE entry entry_of(ordinal key, u32) {
    return key;
}

DEVICE u32 offset_in(entry) {
    return 0;
}

template <class Load> DEVICE item_bits bits_in(entry own, Load) {
    return bits_of(own);
}
//@ elseif problem.entry_bytes == problem.item.size then
// Floats alone: only zeros and NaNs need an offset, and the ordinals that no float has make room for it.
typedef ordinal entry;
constexpr entry LAST_ENTRY = ~(entry)0, GAP = 1 << 16;
constexpr entry LOW = TURN ? NAN_ORDINAL : ZERO_ORDINAL, HIGH = TURN ? ZERO_ORDINAL : NAN_ORDINAL;

DEVICE entry entry_of(ordinal key, u32 offset) {
    return key + (key > LOW ? GAP : 0) + (key > HIGH ? GAP : 0) + (is_shared(key) ? offset : 0);
}

DEVICE u32 offset_in(entry) {
    return 0;
}

template <class Load> DEVICE item_bits bits_in(entry own, Load load) {
    const entry offset = min(own - LOW, own - (HIGH + GAP));
    return RARELY(offset < GAP) ? load((u32)offset)
                                : bits_of(own - (own > LOW ? GAP : 0) - (own > HIGH + GAP ? GAP : 0));
}
//@ else
//@ if problem.item.size == 8 then
typedef indexed<u64, u32> entry;
#define LAST_ENTRY entry{~0ull, ~0u}

DEVICE entry entry_of(ordinal key, u32 offset) {
    return {key, offset};
}

DEVICE ordinal key_in(entry own) {
    return own.key;
}

DEVICE u32 offset_in(entry own) {
    return own.index;
}
//@ else
typedef u$(8 * problem.entry_bytes) entry;
constexpr entry LAST_ENTRY = ~(entry)0;

DEVICE entry entry_of(ordinal key, u32 offset) {
    return (entry)key << 4 * sizeof(entry) | offset;
}

DEVICE ordinal key_in(entry own) {
    return (ordinal)(own >> 4 * sizeof(entry));
}

DEVICE u32 offset_in(entry own) {
    return (u32)own & 0xffff;
}
//@ end

template <class Load> DEVICE item_bits bits_in(entry own, Load load) {
    return RARELY(is_shared(key_in(own))) ? load(offset_in(own)) : bits_of(key_in(own));
}
//@ end

// Entries pass through here between the order of coalesced accesses and that of runs.
struct short_room {
    entry entries[THREADS * RUN / 32 * 33];

    DEVICE entry &operator[](u32 slot) {
        return entries[slot + slot / 32];
    }
};

struct short_segment {
    u64 start;
    u32 count;
};

// The block has THREADS * RUN slots, of which each team has 2^width_bits. `segment_of(team)` is asked only for teams
// that have slots in this warp. The whole warp calls it, or with SPANS_WARPS the whole block.
template <bool SPANS_WARPS, class SegmentOf>
DEVICE void sort_short(const sort_args &args, short_room &room, u32 width_bits, SegmentOf segment_of) {
    const auto meet = [] { SPANS_WARPS ? __syncthreads() : __syncwarp(); };
    const u32 first_slot = warp() * 32 * RUN + lane();
    // Calls `visit(k, start, offset)` for each of the thread's slots that has an item.
    const auto each = [&](auto visit) {
#pragma unroll
        for (u32 k = 0; k < RUN; k++) {
            const u32 slot = first_slot + 32 * k, offset = slot & ((1u << width_bits) - 1);
            const short_segment own = segment_of(slot >> width_bits);
            if (offset < own.count)
                visit(k, own.start, offset);
        }
    };
    const source from = input_of(args);
    const columns<out_index> to = output_of(args);

    item_bits keys[RUN];
    each([&](u32 k, u64 start, u32 offset) { keys[k] = from.keys[start + offset]; });
    entry run[RUN];
#pragma unroll
    for (u32 k = 0; k < RUN; k++)
        run[k] = LAST_ENTRY;
    each([&](u32 k, u64, u32 offset) { run[k] = entry_of(ordinal_of(keys[k]), offset); });
    // Where all of a warp's slots are one team's, any lane may start with any of them.
    if (1u << width_bits < 32 * RUN) {
#pragma unroll
        for (u32 k = 0; k < RUN; k++)
            room[first_slot + 32 * k] = run[k];
        __syncwarp();
#pragma unroll
        for (u32 k = 0; k < RUN; k++)
            run[k] = room[threadIdx.x * RUN + k];
    }
    sort_in_teams(run, (1u << width_bits) / RUN, SPANS_WARPS ? room.entries : nullptr);
    meet();
#pragma unroll
    for (u32 k = 0; k < RUN; k++)
        room[threadIdx.x * RUN + k] = run[k];
    __syncwarp();
#pragma unroll
    for (u32 k = 0; k < RUN; k++)
        run[k] = room[first_slot + 32 * k];

    // In place, all of a segment is read before any of it is written.
    if (!HAS_PAYLOAD || to.keys) {
        each([&](u32 k, u64 start, u32) {
            keys[k] = bits_in(run[k], [&](u32 offset) { return from.keys[start + offset]; });
        });
        meet();
        each([&](u32 k, u64 start, u32 offset) { to.keys[start + offset] = keys[k]; });
    }
    if (HAS_INDICES)
        each([&](u32 k, u64 start, u32 offset) { to.indices[start + offset] = offset_in(run[k]); });
#pragma unroll 1
    for (u32 unit = 0; unit != ceil_div(VALUE_UNITS, SLICE_UNITS) * SLICE_UNITS; unit += SLICE_UNITS) {
        value_slice slices[RUN];
        each([&](u32 k, u64 start, u32) { slices[k] = load_slice(from.values, start + offset_in(run[k]), unit); });
        meet();
        each([&](u32 k, u64 start, u32 offset) { store_slice(to.values, start + offset, unit, slices[k]); });
    }
    __syncwarp();
}

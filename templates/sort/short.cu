// Sorts short segments in registers, with a network: each by a team of threads that hold RUN items each. sort/rows.cu
// and sort/triage.cu use it.
//@ include("block/network.cu")
//@ include("sort/payload.cu")
//@ include("sort/plain.cu")

constexpr u32 RUN = $geometry.run;

// An entry is an item's ordinal and, where ties show, its offset in its segment. `bits_in(entry, load)` gives the
// item's bits back, and calls `load(offset)` for a zero or a NaN.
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
typedef ordinal entry;
constexpr entry LAST_ENTRY = ~(entry)0;

DEVICE entry entry_of(ordinal key, u32 offset) {
    return spaced_ordinal(key, offset);
}

DEVICE u32 offset_in(entry) {
    return 0;
}

template <class Load> DEVICE item_bits bits_in(entry own, Load load) {
    return spaced_bits(own, load);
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

// Transposes entries between the striped order of coalesced accesses and the blocked order of the threads' runs.
struct short_room {
    entry entries[THREADS * RUN / 32 * 33];

    DEVICE entry &operator[](u32 slot) {
        return entries[slot + slot / 32];
    }
};

template <class Start> struct short_segment {
    Start start;
    u32 count;
};

// Floats with no payload need no offsets unless there is a -0 or a NaN among them, and then their entries are quicker
// to make.
constexpr bool MAY_BE_PLAIN = TIES_SHOW && sizeof(entry) == sizeof(item_bits);

// The block has THREADS * RUN slots, of which each team has 2^width_bits. `segment_of(team)` is asked only for teams
// that have slots in this warp. With `is_dense` slot s has the item s. The whole warp calls it, or with SPANS_WARPS the
// whole block.
template <bool SPANS_WARPS, class SegmentOf>
DEVICE void sort_short(const source &from, const columns<out_index> &to, short_room &room, u32 width_bits,
                       bool is_dense, SegmentOf segment_of) {
    const auto meet = [] { SPANS_WARPS ? __syncthreads() : __syncwarp(); };
    const u32 first_slot = (warp() * 32 * RUN + lane()) & 0xffff;
    const auto offset_of = [=](u32 k) { return (first_slot + 32 * k) & ((1u << width_bits) - 1); };
    // Calls `visit(k, item)` for each of the thread's slots that has an item.
    const auto each = [&](auto visit) {
        if (is_dense)
#pragma unroll
            for (u32 k = 0; k < RUN; k++)
                visit(k, first_slot + 32 * k);
        else
#pragma unroll
            for (u32 k = 0; k < RUN; k++) {
                const auto own = segment_of((first_slot + 32 * k) >> width_bits);
                if (offset_of(k) < own.count)
                    visit(k, own.start + offset_of(k));
            }
    };
    entry *const in_rows = &room[first_slot], *const in_runs = &room[threadIdx.x * RUN];

    item_bits keys[RUN] = {};
    each([&](u32 k, auto item) { keys[k] = from.keys[item]; });
    entry run[RUN];
    bool is_plain = MAY_BE_PLAIN;
#pragma unroll
    for (u32 k = 0; k < RUN; k++) {
        run[k] = LAST_ENTRY;
        is_plain &= keys[k] != SIGN_BIT && !is_nan(keys[k]);
    }
    is_plain = MAY_BE_PLAIN && (SPANS_WARPS ? __syncthreads_and(is_plain) : __all_sync(ALL_LANES, is_plain));
    if (USUALLY(is_plain))
        each([&](u32 k, auto) { run[k] = entry{plain_ordinal(keys[k])}; });
    else
        each([&](u32 k, auto) { run[k] = entry_of(ordinal_of(keys[k]), offset_of(k)); });

    // Where all of a warp's slots are one team's, any lane may start with any of them.
    if (1u << width_bits < 32 * RUN) {
#pragma unroll
        for (u32 k = 0; k < RUN; k++)
            in_rows[33 * k] = run[k];
        __syncwarp();
#pragma unroll
        for (u32 k = 0; k < RUN; k++)
            run[k] = in_runs[k];
    }
    sort_in_teams(run, (1u << width_bits) / RUN, SPANS_WARPS ? room.entries : nullptr);
    meet();
#pragma unroll
    for (u32 k = 0; k < RUN; k++)
        in_runs[k] = run[k];
    __syncwarp();
#pragma unroll
    for (u32 k = 0; k < RUN; k++)
        run[k] = in_rows[33 * k];

    // In place, all of a segment is read before any of it is written.
    if (!HAS_PAYLOAD || to.keys) {
        if (USUALLY(is_plain)) {
#pragma unroll
            for (u32 k = 0; k < RUN; k++)
                keys[k] = plain_bits(bits_as<item_bits>(run[k]));
        } else {
            each([&](u32 k, auto item) {
                keys[k] = bits_in(run[k], [&](u32 offset) { return from.keys[item - offset_of(k) + offset]; });
            });
            meet();
        }
        each([&](u32 k, auto item) { to.keys[item] = keys[k]; });
    }
    if (HAS_INDICES)
        each([&](u32 k, auto item) { to.indices[item] = offset_in(run[k]); });
#pragma unroll 1
    for (u32 unit = 0; unit != ceil_div(VALUE_UNITS, SLICE_UNITS) * SLICE_UNITS; unit += SLICE_UNITS) {
        value_slice slices[RUN] = {};
        each([&](u32 k, auto item) {
            slices[k] = load_slice(from.values, item - offset_of(k) + offset_in(run[k]), unit);
        });
        meet();
        each([&](u32 k, auto item) { store_slice(to.values, item, unit, slices[k]); });
    }
    __syncwarp();
}

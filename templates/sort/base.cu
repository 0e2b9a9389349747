// What all the sort kernels share: where items lie, and how a block deals them to its threads. An item's payload is its
// value and its index. A kernel's `room` is its layout of dynamic shared memory, which gen/sort/rooms.lua sizes.
//@ include("block/counting.cu")
//@ include("block/bounds.cu")
//@ include("sort/args.h")

typedef $(problem.huge and "u64" or "u32") position; // within one segment
typedef u$(8 * (problem.indices or 4)) out_index;
typedef u$(8 * geometry.carried_bytes) carried_index; // an index, as it is stored between kernels

constexpr u32 VALUE_BYTES = $(problem.values or 0);
constexpr bool HAS_INDICES = $(problem.indices ~= nil);
constexpr bool HAS_PAYLOAD = VALUE_BYTES || HAS_INDICES;
constexpr bool TIES_SHOW = $problem.ties_show; // items that tie can be told apart

extern __shared__ __align__(128) unsigned char dynamic_shared[];

template <class Room, u32 BYTES> DEVICE Room &shared_room() {
    static_assert(sizeof(Room) <= BYTES, "gen/sort/ asks for too little shared memory");
    return *(Room *)dynamic_shared;
}

// The arrays of some items. The input has no indices, and the output may have no keys.
template <class Index> struct columns {
    item_bits *keys;
    u8 *values;
    Index *indices;
};

typedef columns<carried_index> source;

DEVICE source input_of(const sort_args &args) {
    return {(item_bits *)args.input.items, (u8 *)args.values, nullptr};
}

DEVICE columns<out_index> output_of(const sort_args &args) {
    return {(item_bits *)args.out, (u8 *)args.out_values, (out_index *)args.out_indices};
}

DEVICE u64 item_count(const sort_args &args) {
    return $(problem.device_count ~= nil) ? min(*args.input.device_count, args.input.count) : args.input.count;
}

DEVICE bounds segment_at(const sort_args &args, u64 segment) {
    return bounds_of(segment, item_count(args), args.offsets, args.length);
}

// Segments by offsets leave two margins, which are copied unsorted: with `side` 0 the items before the first segment,
// and with 1 those after the last.
DEVICE bounds margin_at(const sort_args &args, u64 side) {
    if (!args.segments)
        return {0, side ? item_count(args) : 0};
    const bounds nearest = segment_at(args, side ? args.segments - 1 : 0);
    return side ? bounds{nearest.end, item_count(args)} : bounds{0, nearest.first};
}

//@ if problem.item.kind == "float" then
//@ if problem.item.size == 2 then include("arch/half.cu") end
typedef $(problem.item.size == 8 and "f64" or "f32") real;

DEVICE real real_of(item_bits bits) {
    return bits_as<$problem.item.name>(bits);
}

DEVICE float value_of(item_bits bits) {
    return (float)real_of(bits);
}
//@ end

// Whether a difference of values is finite, and safe to divide by.
DEVICE bool is_moderate(float span) {
    return fabsf(span) > 0x1p-100f && fabsf(span) < 0x1p100f;
}

// Several sums that are scanned together. Each has its own word, so that a warp adds it up in one instruction.
template <u32 COUNT> struct numbers {
    u32 at[COUNT];

    template <class Work> DEVICE static numbers made_of(Work work) {
        numbers made;
#pragma unroll
        for (u32 k = 0; k < COUNT; k++)
            made.at[k] = work(k);
        return made;
    }

    DEVICE numbers operator+(const numbers &other) const {
        return made_of([&](u32 k) { return at[k] + other.at[k]; });
    }

    DEVICE numbers operator-(const numbers &other) const {
        return made_of([&](u32 k) { return at[k] - other.at[k]; });
    }
};

template <u32 COUNT> DEVICE numbers<COUNT> warp_sum(numbers<COUNT> mine) {
    return numbers<COUNT>::made_of([&](u32 k) { return warp_sum(mine.at[k]); });
}

// A thread's items, of up to THREADS * ITEMS. Each warp has consecutive rows of 32, so that ranking them row by row
// keeps their order. Rows come in groups, so the last warp that has any may have some padding: items from `count` on.
//
// An array that `each` fills should start as zeros, or the compiler reserves its registers from the kernel's start.
template <u32 ITEMS> struct share {
    static constexpr u32 GROUP = ITEMS % 4 == 0 && ITEMS > 4 ? 4 : ITEMS % 2 == 0 && ITEMS > 2 ? 2 : 1;
    u32 count, first, rows;

    DEVICE explicit share(u32 items) : count(items) {
        const u32 most = ceil_div(count, GROUP * THREADS) * GROUP, start = warp() * most;
        // The mask and the shuffle tell the compiler that offsets cannot overflow, and that a warp's lanes agree.
        first = (32 * start + lane()) & 0xffff;
        rows = __shfl_sync(ALL_LANES, min(most, max(padded() / 32, start) - start), 0);
    }

    DEVICE u32 padded() const {
        return ceil_div(count, 32 * GROUP) * 32 * GROUP;
    }

    DEVICE bool has_padding() const {
        return (first & ~31u) + 32 * rows > count;
    }

    // Calls `visit(k, i)` for the thread's kth item, which is the block's ith.
    template <class Visit> DEVICE void each(Visit visit) const {
#pragma unroll
        for (u32 k = 0; k < ITEMS; k++) {
            if (k % GROUP == 0 && k >= rows)
                break;
            visit(k, first + 32 * k);
        }
    }

    // As `each`, with fewer branches, but it may go on into the next warp's items.
    template <class Visit> DEVICE void each_at_least(Visit visit) const {
#pragma unroll
        for (u32 k = 0; k < ITEMS; k++) {
            if (ITEMS >= 8 && (k == ITEMS / 2 || k == ITEMS / 4 * 3) && k >= rows)
                break;
            visit(k, first + 32 * k);
        }
    }

    DEVICE bool is_real(u32 k) const {
        return (i32)(32 * k) < (i32)(count - first);
    }

    // Calls `store(i, fetch(i))` for each item that is not padding. A group is fetched at once, padding and all.
    template <class Fetch, class Store> DEVICE void emit(Fetch fetch, Store store) const {
        decltype(fetch(0)) fetched[GROUP];
        each([&](u32 k, u32 i) {
#pragma unroll
            for (u32 next = 0; next < GROUP && k % GROUP == 0; next++)
                fetched[next] = fetch(i + 32 * next);
            if (is_real(k))
                store(i, fetched[k % GROUP]);
        });
    }
};

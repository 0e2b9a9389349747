// The variant `sieve`, for small calls: no block waits for another, since each reads all that it needs for itself. A
// block owns SHARE consecutive places of the input. An item there that is in a short segment is ranked by counting the
// segment's lesser items. A longer segment is divided at splitters, and each block whose first place lies in it may
// sort one interval: see sort/interval.cu.
//@ include("sort/interval.cu")

constexpr u32 SHARE = $share, LONGEST_SHORT = $short, TEAM = THREADS / SHARE;
constexpr u32 COMPARED = LONGEST_SHORT / TEAM < 16 ? LONGEST_SHORT / TEAM : 16; // by a lane at once
constexpr u32 WINDOW_ROWS = $geometry.window_rows; // the keys that a thread loads, around the block's places
constexpr u32 AMPLE_INTERVALS = $device.sm_count;

struct sieve_room {
    union {
        interval_room intervals;
        ordinal window[WINDOW_ROWS * THREADS + COMPARED * TEAM];
    };
    entry own, of_warp[WARPS];
    bounds leading;
};

struct located {
    bounds segment;
    bool is_margin;
};

// The segment of one of the block's places, which start at `first`. By offsets, the whole block calls it.
//@ if problem.by == "offsets" then
DEVICE located locate(const sort_args &args, u64 first, u64 place) {
    const u64 stride = ceil_div(args.segments, THREADS), probed = threadIdx.x * stride;
    const u64 start = probed < args.segments ? segment_at(args, probed).first : ~0ull;
    u64 started = max(__syncthreads_count(start <= first) * stride, stride) - stride;
    for (u64 most = min(__syncthreads_count(start < first + SHARE) * stride, args.segments); started < most;) {
        const u64 middle = (started + most) / 2;
        if (segment_at(args, middle).first <= place)
            started = middle + 1;
        else
            most = middle;
    }
    const bounds own = started ? segment_at(args, started - 1) : bounds{};
    return place < own.end ? located{own, false} : located{margin_at(args, started == args.segments), true};
}
//@ else
DEVICE located locate(const sort_args &args, u64, u64 place) {
    return {segment_at(args, $(not problem.by) ? 0 : place / args.length), false};
}
//@ end

// A team counts those of the `count` keys that come before `own`, which is one of them.
DEVICE u32 count_lesser(const ordinal *keys, u32 count, indexed<ordinal, u32> own) {
    u32 lesser = 0;
#pragma unroll 1
    for (u32 first = threadIdx.x % TEAM; first < count; first += COMPARED * TEAM) {
        const i32 earlier = (i32)(own.index - first), rest = (i32)(count - first);
        ordinal others[COMPARED];
#pragma unroll
        for (u32 k = 0; k < COMPARED; k++)
            others[k] = (keys + first)[k * TEAM];
        u32 are_lesser = 0;
#pragma unroll
        for (u32 k = 0; k < COMPARED; k++)
            ptx_add_if(entry_of(others[k], k * TEAM) < entry_of(own.key, max(earlier, 0)), are_lesser, 1u << k);
        lesser += __popc(are_lesser << (32 - min(ceil_div((u32)rest, TEAM), COMPARED)));
    }
    if (TEAM == 32)
        return warp_sum(lesser);
#pragma unroll
    for (u32 apart = TEAM / 2; apart > 0; apart /= 2)
        lesser += __shfl_xor_sync(ALL_LANES, lesser, apart);
    return lesser;
}

// Gives the segment of the thread's place.
DEVICE located sort_shorts(const sort_args &args, u64 first, u64 count, ordinal *window) {
    const source input = input_of(args);
    const u64 start = $(not problem.by) ? 0 : max(first, (u64)LONGEST_SHORT) - LONGEST_SHORT;
    const u64 place = min(first + threadIdx.x / TEAM, count - 1);
    const u32 last = (u32)min(count - 1 - start, (u64)WINDOW_ROWS * THREADS);
    item_bits loaded[WINDOW_ROWS];
#pragma unroll
    for (u32 k = 0; k < WINDOW_ROWS; k++)
        loaded[k] = (input.keys + start)[min(k * THREADS + threadIdx.x, last)];
    prefetch_payload(advanced(input, place), 0);
    const located own = locate(args, first, place);
#pragma unroll
    for (u32 k = 0; k < WINDOW_ROWS; k++)
        window[k * THREADS + threadIdx.x] = ordinal_of(loaded[k]);
    __syncthreads();

    const u64 length = own.segment.end - own.segment.first, offset = place - own.segment.first;
    const bool is_due =
        first + threadIdx.x / TEAM < count && offset < length && (own.is_margin || length <= LONGEST_SHORT);
    const indexed<ordinal, u32> mine = {window[place - start], (u32)offset};
    write_item(advanced(input, own.segment.first), advanced<!HAS_PAYLOAD>(output_of(args), own.segment.first), mine,
               is_due && threadIdx.x % TEAM == 0, [&] {
                   const u32 compared = is_due && !own.is_margin ? (u32)length : 0;
                   return count_lesser(window + (compared ? own.segment.first - start : 0), compared, mine) +
                          (own.is_margin ? mine.index : 0);
               });
    return own;
}

// A random place in stratum `nth` of `strata`, so that no period in the data matters. `count` is above `strata`.
DEVICE u32 drawn_place(u32 nth, u32 strata, u32 count, u32 seed) {
    const u32 part = __float2uint_rz(__fdividef(0x1.ffffp31f, (float)strata));
    const u32 start = __umulhi(nth * part, count), mixed = (nth + seed) * 0x9e3779b9;
    return start + __umulhi((mixed ^ mixed >> 15) * 0x85ebca6b, __umulhi(nth * part + part, count) - start);
}

template <class Word> DEVICE Word held_until_here(Word word) {
    return wt::shuffle_words(word, [](u32 part) { return hold_until_here(part), part; });
}

// Of the blocks that start in the segment, each but the last has a splitter, where its interval starts.
DEVICE void sort_interval(const sort_args &args, bounds segment, u64 block, sieve_room &room) {
    const u32 count = (u32)(segment.end - segment.first), nth = (u32)(block - ceil_div(segment.first, SHARE));
    const u32 wanted = min(max(count / (interval_room::CAPACITY / 8), AMPLE_INTERVALS), THREADS);
    const u32 splitters = min((u32)(ceil_div(segment.end, SHARE) - ceil_div(segment.first, SHARE)), wanted) - 1;
    if (nth > splitters)
        return;
    const source from = advanced(input_of(args), segment.first);
    const bool has_splitters = 32 * warp() <= splitters;
    u32 places[2] = {}; // of the block's splitter and the thread's
    ordinal loaded[2] = {};
    if (has_splitters)
#pragma unroll
        for (u32 k = 0; k < 2; k++) {
            places[k] = min(drawn_place(k ? threadIdx.x : nth, max(splitters, 1u), count, (u32)args.seed), count - 1);
            loaded[k] = from.keys[places[k]];
        }
    if (HAS_PAYLOAD && threadIdx.x < SHARE)
        prefetch_payload(from, min(nth * SHARE + threadIdx.x, count - 1));
    room.intervals.sort(from, advanced<!HAS_PAYLOAD>(output_of(args), segment.first), count, [&] {
        if (has_splitters) {
            const auto splitter = [&](u32 k) { return entry_of(ordinal_of(held_until_here(loaded[k])), places[k]); };
            const entry own = nth < splitters ? splitter(0) : entry_of(0, 0), other = splitter(1);
            const entry next =
                warp_least(threadIdx.x < splitters && (own < other || nth == splitters) ? other : last_entry());
            if (lane() == 0)
                room.of_warp[warp()] = next;
            if (threadIdx.x == 0)
                room.own = own;
        }
        __syncthreads();
        return interval{room.own, warp_least(room.of_warp[min(lane(), splitters / 32)])};
    });
}

//@ if problem.overwrites then
// In place, the blocks read a copy of the input.
KERNEL wt_sort_copy(const sort_args args, item_bits *keys, u8 *values) {
    enter_kernel();
    for (u64 item = (u64)blockIdx.x * THREADS + threadIdx.x; item < item_count(args); item += gridDim.x * THREADS) {
        const item_bits key = input_of(args).keys[item];
#pragma unroll
        for (u32 unit = 0; unit != ceil_div(VALUE_UNITS, SLICE_UNITS) * SLICE_UNITS; unit += SLICE_UNITS)
            store_slice(values, item, unit, load_slice(input_of(args).values, item, unit));
        keys[item] = key;
    }
}
//@ end

KERNEL wt_sort(sort_args args $(problem.overwrites and ", const item_bits *keys, const u8 *values" or "")) {
    //@ if problem.overwrites then
    args.input.items = keys, args.values = values;
    //@ end
    sieve_room &room = shared_room<sieve_room, $geometry.shared_bytes>();
    enter_kernel();
    const u64 count = item_count(args), block = blockIdx.x, first = block * SHARE;
    if (first >= count)
        return;
    //@ if problem.by == "offsets" then
    const located own = sort_shorts(args, first, count, room.window);
    if (threadIdx.x == 0)
        room.leading = own.is_margin ? bounds{} : own.segment;
    __syncthreads();
    const bounds leading = room.leading;
    //@ else
    // A count on the device can make the last row short.
    const bounds leading = locate(args, first, first).segment;
    const bounds last = locate(args, first, min(first + SHARE, count) - 1).segment;
    if (last.end - last.first <= LONGEST_SHORT) {
        sort_shorts(args, first, count, room.window);
        __syncthreads();
    }
    //@ end
    if (leading.end - leading.first > LONGEST_SHORT && leading.first <= first && first < leading.end)
        sort_interval(args, leading, block, room);
}

// The variant `tally`: a counting sort of 1- and 2-byte keys with no payload. It counts each value, and then writes
// that many copies. Zeros and NaNs, which tie though their bits differ, are first collected in their order. The input
// is counted in equal pieces. A window is the values that one block counts in shared memory.
//@ include("sort/base.cu")

constexpr u32 VALUES = LAST_ORDINAL + 1, PACK = 16 / sizeof(item_bits);
constexpr u32 WINDOWS = sizeof(item_bits), WINDOW = VALUES / WINDOWS; // a block counts the keys of one sign, or all
constexpr u32 GROUP = VALUES < 4096 ? VALUES : 4096, GROUPS = VALUES / GROUP; // of ordinals

struct alignas(16) tallies {
    position of_ordinal[VALUES], of_group[GROUPS];
    u32 has_negative_zeros;
    u64 specials[$geometry.most_pieces][2]; // each piece's zeros and NaNs
};

// Part `nth` of the items, when they are cut into `parts` equal ones.
DEVICE bounds part_of(const sort_args &args, u32 nth, u32 parts) {
    const u64 count = item_count(args), each = ceil_div(count, parts * 1024) * 1024;
    return {min(nth * each, count), min(nth * each + each, count)};
}

// How many items from `first` up to `end` come before the first aligned vector.
DEVICE u64 items_before_vector(const item_bits *items, u64 first, u64 end) {
    return min((0 - (u64)(items + first)) % 16 / sizeof(item_bits), end - first);
}

// `counts` has a counter for each key of the window, and then one for each lane, which takes the other window's keys.
DEVICE void count_piece(const item_bits *keys, bounds own, bounds next, u32 window, u32 *counts) {
    constexpr u32 BATCH = 4;
    const auto count = [=](u32 bits) { atomicAdd(counts + min(bits ^ window * WINDOW, WINDOW + lane()), 1); };
    const u64 start = own.first + items_before_vector(keys, own.first, own.end);
    const u32 packs = (u32)((own.end - start) / PACK);
    if (own.first + threadIdx.x < start)
        count(keys[own.first + threadIdx.x]);
    if (start + (u64)packs * PACK + threadIdx.x < own.end)
        count(keys[start + (u64)packs * PACK + threadIdx.x]);
#pragma unroll 1
    for (u32 first = threadIdx.x; first < packs; first += BATCH * THREADS) {
        uint4 loaded[BATCH];
#pragma unroll
        for (u32 k = 0; k < BATCH; k++)
            loaded[k] = ((const uint4 *)(keys + start))[min(first + k * THREADS, packs - 1)];
        const u64 ahead = first - threadIdx.x + BATCH * THREADS < packs
                              ? start + (u64)(first - threadIdx.x + BATCH * THREADS) * PACK
                              : next.first;
        if (threadIdx.x < BATCH * THREADS / 8 && ahead + 8 * PACK * threadIdx.x < max(own.end, next.end))
            ptx_prefetch(keys + ahead + 8 * PACK * threadIdx.x);
#pragma unroll
        for (u32 k = 0; k < BATCH; k++) {
            const u32 words[] = {loaded[k].x, loaded[k].y, loaded[k].z, loaded[k].w};
            if (first + k * THREADS < packs)
#pragma unroll
                for (u32 bit = 0; bit < 128; bit += ORDINAL_BITS)
                    count(words[bit / 32] >> bit % 32 & LAST_ORDINAL);
        }
    }
}

//@ if problem.ties_show then
// A warp moves the window's zeros and NaNs to the tallies, so that each piece's are known.
DEVICE void note_specials(tallies *all, u32 piece, u32 window, u32 *counts) {
    u32 nans = 0;
    for (u32 k = INFINITY_BITS + 1 + lane(); k < WINDOW; k += 32)
        nans += atomicExch(counts + k, 0);
    nans = warp_sum(nans);
    const u32 count = lane() == 0 ? atomicExch(counts, 0) : lane() == 1 ? nans : 0;
    if (!count)
        return;
    const ordinal key = lane() ? NAN_ORDINAL : ZERO_ORDINAL;
    atomicAdd(&all->specials[piece][lane()], (u64)count);
    atomicAdd(&all->of_ordinal[key], (position)count);
    atomicAdd(&all->of_group[key / GROUP], (position)count);
    if (window && !lane())
        all->has_negative_zeros = 1;
}
//@ end

KERNEL wt_sort_clear(const sort_args, uint4 *all, const item_bits *) {
    enter_kernel();
    if (blockIdx.x * THREADS + threadIdx.x < sizeof(tallies) / 16)
        all[blockIdx.x * THREADS + threadIdx.x] = {};
}

KERNEL wt_sort_tally(const sort_args args, tallies *all, u32 pieces) {
    u32 *const counts = (u32 *)dynamic_shared;
    const u32 window = blockIdx.x % WINDOWS;
    for (u32 k = threadIdx.x; k < WINDOW / 4; k += THREADS)
        ((uint4 *)counts)[k] = {};
    __syncthreads();
    enter_kernel();
    for (u32 piece = blockIdx.x / WINDOWS; piece < pieces; piece += gridDim.x / WINDOWS) {
        count_piece(input_of(args).keys, part_of(args, piece, pieces),
                    part_of(args, piece + gridDim.x / WINDOWS, pieces), window, counts);
        //@ if problem.ties_show then
        __syncthreads();
        if (warp() == 0)
            note_specials(all, piece, window, counts);
        __syncthreads();
        //@ end
    }

    __shared__ position of_group[GROUPS];
    if (threadIdx.x < GROUPS)
        of_group[threadIdx.x] = 0;
    __syncthreads();
    // Most keys never occur, so a warp first looks at four rows at once.
#pragma unroll 2
    for (u32 first = 128 * warp(); first < WINDOW; first += 4 * THREADS) {
        const uint4 four = ((const uint4 *)(counts + first))[lane()];
        if (!__any_sync(ALL_LANES, four.x | four.y | four.z | four.w))
            continue;
#pragma unroll
        for (u32 row = 0, k = first + lane(); row < 4; row++, k += 32) {
            const ordinal key = ordinal_of((item_bits)(window * WINDOW + k));
            if (counts[k]) {
                atomicAdd(&all->of_ordinal[key], (position)counts[k]);
                atomicAdd(&of_group[key / GROUP], (position)counts[k]);
            }
        }
    }
    __syncthreads();
    if (threadIdx.x < GROUPS)
        atomicAdd(&all->of_group[threadIdx.x], of_group[threadIdx.x]);
}

//@ if problem.ties_show then
// A block takes each piece. `kept` has a place for each zero and then for each NaN. Zeros are needed there only if one
// is -0.
KERNEL wt_sort_collect(const sort_args args, const tallies *all, item_bits *kept) {
    constexpr u32 RUN = 16;
    __shared__ block_sums<u32> sums;
    enter_kernel();
    if (!all->specials[blockIdx.x][1] && !(all->specials[blockIdx.x][0] && all->has_negative_zeros))
        return;
    u64 zeros = 0, nans = 0;
    for (u32 piece = lane(); piece < blockIdx.x; piece += 32) {
        zeros += all->specials[piece][0];
        nans += all->specials[piece][1];
    }
    zeros = warp_sum(zeros);
    nans = warp_sum(nans) + all->of_ordinal[ZERO_ORDINAL];

    const bounds own = part_of(args, blockIdx.x, gridDim.x);
    for (u64 first = own.first; first < own.end; first += RUN * THREADS) {
        // A warp takes consecutive rows. The low half of a sum counts zeros, and the high half NaNs.
        item_bits loaded[RUN];
        u32 found = 0;
        const auto kind_of = [](item_bits bits) { return bits & (SIGN_BIT - 1) ? is_nan(bits) << 16 : 1u; };
#pragma unroll
        for (u32 k = 0; k < RUN; k++) {
            const u64 i = first + 32 * (warp() * RUN + k) + lane();
            loaded[k] = i < own.end ? input_of(args).keys[i] : 1;
            found += kind_of(loaded[k]);
        }
        u32 before = wt::shuffle(sums.before(found), 0);
        const u32 total = sums.total();
        const bool has_some = __any_sync(ALL_LANES, found);
#pragma unroll
        for (u32 k = 0; k < RUN && has_some; k++) {
            const u32 kind = kind_of(loaded[k]);
            const u32 are_zeros = __ballot_sync(ALL_LANES, kind == 1), are_nans = __ballot_sync(ALL_LANES, kind > 1);
            if (kind)
                kept[kind == 1 ? zeros + (before & 0xffff) + __popc(are_zeros & lanes_below())
                               : nans + (before >> 16) + __popc(are_nans & lanes_below())] = loaded[k];
            before += __popc(are_zeros) + (__popc(are_nans) << 16);
        }
        zeros += total & 0xffff;
        nans += total >> 16;
        __syncthreads();
    }
}
//@ end

struct fill_room {
    position ends[GROUP + 1]; // ordinal k of the group has the places from ends[k] up to ends[k + 1]
    block_sums<position> sums;

    DEVICE void add_up(const position *counts, position start) {
        constexpr u32 OWN = (GROUP + THREADS - 1) / THREADS;
        position own[OWN], sum = 0;
#pragma unroll
        for (u32 k = 0; k < OWN; k++)
            sum += own[k] = threadIdx.x * OWN < GROUP ? counts[threadIdx.x * OWN + k] : 0;
        position end = start + sums.before(sum);
        if (threadIdx.x == 0)
            ends[0] = start;
#pragma unroll
        for (u32 k = 0; k < OWN && threadIdx.x * OWN < GROUP; k++)
            ends[threadIdx.x * OWN + k + 1] = end += own[k];
        __syncthreads();
    }

    DEVICE u32 owner_of(position place) const {
        u32 owner = 0;
#pragma unroll
        for (u32 step = GROUP / 2; step > 0; step /= 2)
            owner += ends[owner + step] <= place ? step : 0;
        return owner;
    }
};

// The output is cut into equal parts, and again where groups end. A block writes what lies between two cuts.
KERNEL wt_sort_fill(const sort_args args, const tallies *all, const item_bits *kept) {
    __shared__ fill_room room;
    enter_kernel();
    item_bits *const out = output_of(args).keys;
    const position in_group = lane() < GROUPS ? all->of_group[lane()] : 0, through = sum_through_lane(in_group);
    //@ if problem.ties_show then
    const position zeros = all->of_ordinal[ZERO_ORDINAL];
    const bool keeps_zeros = all->has_negative_zeros;
    const auto is_kept = [=](ordinal key) { return key == NAN_ORDINAL || (key == ZERO_ORDINAL && keeps_zeros); };
    //@ else
    const auto is_kept = [](ordinal) { return false; };
    //@ end

    const bounds own = part_of(args, blockIdx.x - lane(), gridDim.x - GROUPS);
    const u64 from = max((u64)(through - in_group), own.first), to = min((u64)through, own.end);
    const u32 meets = __ballot_sync(ALL_LANES, lane() <= blockIdx.x && from < to);
    if (!meets)
        return;
    const u32 group = __ffs((int)meets) - 1;
    const position first = (position)wt::shuffle(from, group), end = (position)wt::shuffle(to, group);
    room.add_up(all->of_ordinal + group * GROUP, wt::shuffle(through - in_group, group));

    //@ if problem.ties_show then
    for (u32 k = 0; k < 2; k++) {
        const ordinal key = k ? NAN_ORDINAL : ZERO_ORDINAL;
        if (key / GROUP != group || !is_kept(key))
            continue;
        const position *const run = room.ends + key % GROUP;
#pragma unroll 4
        for (position place = max(run[0], first) + threadIdx.x; place < min(run[1], end); place += THREADS)
            out[place] = kept[(k ? zeros : 0) + (place - run[0])];
    }
    //@ end
    const auto before_vector = [=](position place, position limit) {
        return (position)items_before_vector(out, place, limit);
    };

    // A thread writes the ends of an ordinal's run, which fill no vector.
#pragma unroll 1
    for (u32 owner = threadIdx.x; owner < GROUP; owner += THREADS) {
        const position start = max(room.ends[owner], first), stop = min(room.ends[owner + 1], end);
        if (start >= stop || is_kept(group * GROUP + owner))
            continue;
        const u32 head = before_vector(start, stop), tail = (stop - start - head) % PACK;
        const item_bits bits = bits_of(group * GROUP + owner);
#pragma unroll
        for (u32 k = 0; k + 1 < PACK; k++) {
            if (k < head)
                (out + start)[k] = bits;
            if (k < tail)
                (out + (stop - tail))[k] = bits;
        }
    }

    // Each warp has consecutive vectors, so that a lane seldom comes to another run.
    const position start = first + before_vector(first, end);
    const u32 vectors = (u32)((end - start) / PACK), each = ceil_div(vectors, THREADS) * 32;
    u32 owner = 0, word = 0;
    position stop = 0;
#pragma unroll 1
    for (u32 k = warp() * each + lane(); k < min(warp() * each + each, vectors); k += 32) {
        const position place = start + (position)k * PACK;
        if (place >= stop) {
            owner = room.owner_of(place);
            stop = room.ends[owner + 1];
            word = bits_of(group * GROUP + owner) * (~0u / LAST_ORDINAL);
        }
        if (place + PACK <= stop && !is_kept(group * GROUP + owner))
            *(uint4 *)(out + place) = {word, word, word, word};
    }
}

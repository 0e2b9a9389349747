// Sorts 1- and 2-byte keys alone: it counts each value, and then writes so many copies of it. Zeros and NaNs, whose
// bits differ, are first collected in their order.
//@ include("sort/base.cu")

constexpr u32 VALUES = LAST_ORDINAL + 1, PACK = 16 / sizeof(item_bits);
constexpr u32 WINDOWS = sizeof(item_bits), WINDOW = VALUES / WINDOWS; // a block counts the keys of one sign, or all
constexpr u32 GROUP = VALUES < 4096 ? VALUES : 4096, GROUPS = VALUES / GROUP; // of ordinals

// It starts as zeros.
struct tallies {
    position of_ordinal[VALUES], of_group[GROUPS];
    u32 has_negative_zeros;
    u64 specials[$geometry.most_pieces][2]; // each piece's zeros and NaNs
};

// The `nth` of so many equal parts of the items.
DEVICE bounds part_of(const sort_args &args, u32 nth, u32 parts) {
    const u64 count = item_count(args), each = ceil_div(count, parts * 1024) * 1024;
    return {min(nth * each, count), min(nth * each + each, count)};
}

// The items from `first` on that come before the first whole vector, if they do not end sooner.
DEVICE u64 items_before_vector(const item_bits *items, u64 first, u64 end) {
    return min((0 - (u64)(items + first)) % 16 / sizeof(item_bits), end - first);
}

// `counts` has one for each key of the window, and then one for each lane, which takes the other window's keys.
DEVICE void count_piece(const item_bits *keys, bounds own, u32 window, u32 *counts) {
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

KERNEL wt_sort_tally(const sort_args args, tallies *all, u32 pieces) {
    u32 *const counts = (u32 *)dynamic_shared;
    const u32 window = blockIdx.x % WINDOWS;
    for (u32 k = threadIdx.x; k < WINDOW / 4; k += THREADS)
        ((uint4 *)counts)[k] = {};
    __syncthreads();
    enter_kernel();
    for (u32 piece = blockIdx.x / WINDOWS; piece < pieces; piece += gridDim.x / WINDOWS) {
        count_piece(input_of(args).keys, part_of(args, piece, pieces), window, counts);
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
#pragma unroll 4
    for (u32 k = threadIdx.x; k < WINDOW; k += THREADS) {
        if (!counts[k])
            continue;
        const ordinal key = ordinal_of((item_bits)(window * WINDOW + k));
        atomicAdd(&all->of_ordinal[key], (position)counts[k]);
        atomicAdd(&of_group[key / GROUP], (position)counts[k]);
    }
    __syncthreads();
    if (threadIdx.x < GROUPS)
        atomicAdd(&all->of_group[threadIdx.x], of_group[threadIdx.x]);
}

//@ if problem.ties_show then
// A block takes each piece. `kept` gets the zeros, unless all are +0, and after the place for those the NaNs.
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
        const auto kind_of = [](item_bits bits) {
            return ordinal_of(bits) == ZERO_ORDINAL ? 1u : ordinal_of(bits) == NAN_ORDINAL ? 1u << 16 : 0u;
        };
#pragma unroll
        for (u32 k = 0; k < RUN; k++) {
            const u64 i = first + 32 * (warp() * RUN + k) + lane();
            loaded[k] = i < own.end ? input_of(args).keys[i] : 1;
            found += kind_of(loaded[k]);
        }
        u32 before = wt::shuffle(sums.before(found), 0);
        const u32 total = sums.total();
#pragma unroll
        for (u32 k = 0; k < RUN && total; k++) {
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
    const auto first_kept = [=](ordinal key) { return key == NAN_ORDINAL ? zeros : 0; };
    //@ else
    const auto is_kept = [](ordinal) { return false; };
    const auto first_kept = [](ordinal) { return 0u; };
    //@ end

    const bounds own = part_of(args, blockIdx.x - lane(), gridDim.x - GROUPS);
    const u64 from = max((u64)(through - in_group), own.first), to = min((u64)through, own.end);
    const u32 meets = __ballot_sync(ALL_LANES, lane() <= blockIdx.x && from < to);
    if (!meets)
        return;
    const u32 group = __ffs((int)meets) - 1;
    const position first = (position)wt::shuffle(from, group), end = (position)wt::shuffle(to, group);
    room.add_up(all->of_ordinal + group * GROUP, wt::shuffle(through - in_group, group));

    u32 owner = 0;
    const auto bits_at = [&](position place) {
        if (room.ends[owner + 1] <= place)
            owner = room.owner_of(place);
        const ordinal key = group * GROUP + owner;
        return RARELY(is_kept(key)) ? kept[first_kept(key) + (place - room.ends[owner])] : bits_of(key);
    };
    // Vectors lie where they would be aligned, so the first and the last may be partly outside.
    const position skew = (position)((u64)(out + first) % 16 / sizeof(item_bits));
#pragma unroll 1
    for (position place = first - skew + threadIdx.x * PACK; place - first + skew < end - first + skew;
         place += THREADS * PACK) {
        const position start = place - first + skew < skew ? first : place, stop = min(place + PACK, end);
        const u32 word = bits_at(start) * (~0u / LAST_ORDINAL);
        if (USUALLY(stop - start == PACK && stop <= room.ends[owner + 1] && !is_kept(group * GROUP + owner)))
            *(uint4 *)(out + start) = {word, word, word, word};
        else
#pragma unroll 1
            for (position one = start; one < stop; one++)
                out[one] = bits_at(one);
    }
}

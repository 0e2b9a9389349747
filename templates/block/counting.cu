// Arithmetic on counts and ordinals, within a thread, a warp and a block, for the families that order items. Every
// thread of the warp or the block calls such a function, and gets its result.
//@ include("block/order.cu")
//@ include("warptune/warp.cuh")

template <class Number> DEVICE Number ceil_div(Number total, u32 part) {
    return (total + part - 1) / part;
}

DEVICE u32 bit_width(u32 number) {
    return 32 - __clz((int)number);
}

DEVICE u32 bit_width(u64 number) {
    return 64 - __clzll((i64)number);
}

DEVICE u32 lanes_below() {
    return (1u << lane()) - 1;
}

DEVICE u32 warp_least(u32 mine) {
    //@ if device.arch >= 80 then
    return __reduce_min_sync(ALL_LANES, mine);
    //@ else
    for (u32 apart = 16; apart > 0; apart /= 2)
        mine = min(mine, __shfl_xor_sync(ALL_LANES, mine, apart));
    return mine;
    //@ end
}

DEVICE u64 warp_least(u64 mine) {
    const u32 high = warp_least((u32)(mine >> 32));
    return (u64)high << 32 | warp_least(mine >> 32 == high ? (u32)mine : ~0u);
}

template <class Number> DEVICE Number warp_sum(Number mine) {
    //@ if device.arch >= 80 then
    if constexpr (sizeof mine == 4)
        return __reduce_add_sync(ALL_LANES, mine);
    //@ end
    for (u32 apart = 16; apart > 0; apart /= 2)
        mine += __shfl_xor_sync(ALL_LANES, mine, apart);
    return mine;
}

template <class Number> DEVICE Number sum_through_lane(Number mine) {
    return wt::scan_lanes(mine, [](Number a, Number b) { return a + b; });
}

// block_sums::before and block_extremes::widen have one barrier each, and need another before their next use.
template <class Number> struct block_sums {
    Number of_warp[WARPS];

    // The sum over the threads before this one.
    DEVICE Number before(Number mine) {
        const Number through = sum_through_lane(mine);
        if (lane() == 31)
            of_warp[warp()] = through;
        __syncthreads();
        return through - mine + warp_sum(lane() < warp() ? of_warp[lane()] : Number{});
    }

    DEVICE Number total() const {
        return warp_sum(lane() < WARPS ? of_warp[lane()] : Number{});
    }
};

struct block_extremes {
    ordinal of_warp[2][WARPS];

    DEVICE void widen(ordinal &least, ordinal &greatest) {
        const ordinal low = warp_least(least), high = warp_least(~greatest);
        if (lane() < 2)
            of_warp[lane()][warp()] = lane() ? high : low;
        __syncthreads();
        least = warp_least(of_warp[0][lane() % WARPS]);
        greatest = ~warp_least(of_warp[1][lane() % WARPS]);
    }
};

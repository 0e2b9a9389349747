// A stretch of items, combined by some lanes, a warp or a block, for operators that commute.
//@ include("segments/origin.cu")
//@ include("block/pack.cu")
//@ include("block/shuffle.cu")

constexpr u32 LOADS = 8; // that a lane has in flight

struct stretch {
    position segment, first, end;
};

// The first of each `lanes` lanes gets their total.
DEVICE inner::value gather(inner::value own, u32 lanes) {
#pragma unroll
    for (u32 distance = 1; distance < 32; distance *= 2) {
        if (distance >= lanes)
            break;
        const inner::value other = shuffle_down(own, distance);
        if (OPERATOR_IS_PURE || lane() % (2 * distance) == 0)
            own = inner::combine(own, other);
    }
    return own;
}

// Every `step`th item from `first` on.
DEVICE inner::value fold_items(const input_args &input, position first, position end, u32 step) {
    inner::value sum = inner::neutral();
#pragma unroll 1
    for (; first < end; first += LOADS * step) {
        words_of<item> loaded[LOADS] = {};
#pragma unroll
        for (u32 k = 0; k < LOADS; k++)
            if (first + k * step < end)
                loaded[k] = to_words(load_item(item_address(input, first + k * step)));
#pragma unroll
        for (u32 k = 0; k < LOADS; k++)
            if (first + k * step < end)
                sum = inner::combine(sum, inner::take(input, bits_as<item>(loaded[k]), first + k * step));
    }
    return sum;
}

// The share that one of MEMBERS threads has in a segment longer than a pack. Lane 0 gets its warp's total.
template <u32 MEMBERS> DEVICE inner::value fold_packs(const input_args &input, const stretch &of, u32 member) {
    const position body = of.first + items_before_pack(item_address(input, of.first));
    const position tail = of.end - (of.end - body) % PACK_ITEMS;
    const position edge = member < PACK_ITEMS ? of.first + member : tail + member - PACK_ITEMS;
    const bool has_edge = edge < (member < PACK_ITEMS ? body : of.end);
    const words_of<item> edge_item = has_edge ? to_words(load_item(item_address(input, edge))) : words_of<item>{};

    constexpr u32 STEP = MEMBERS * PACK_ITEMS, COUNT = PACK_ITEMS > 4 ? LOADS / 2 : LOADS;
    inner::value sum = inner::neutral();
#pragma unroll 1
    for (position first = body + member * PACK_ITEMS; first < tail; first += COUNT * STEP) {
        // With a condition on each load, the compiler waits for the first before it starts the rest.
        pack loaded[COUNT];
#pragma unroll
        for (u32 k = 0; k < COUNT; k++)
            loaded[k] = load_pack(item_address(input, first + k * STEP < tail ? first + k * STEP : first));
        inner::value batch = inner::neutral(); // a float sum's error grows with the length of its chain
#pragma unroll
        for (u32 k = 0; k < COUNT; k++) {
            if (first + k * STEP >= tail)
                continue;
            inner::value packed = inner::neutral();
#pragma unroll
            for (u32 j = 0; j < PACK_ITEMS; j++)
                packed = inner::combine(packed, inner::take(input, item_in(loaded[k], j), first + k * STEP + j));
            batch = inner::combine(batch, packed);
        }
        sum = inner::combine(sum, batch);
    }
    if (has_edge)
        sum = inner::combine(sum, inner::take(input, bits_as<item>(edge_item), edge));
    return gather(sum, 32);
}

// The whole block passes one stretch, and thread 0 gets its total. Two calls in a row must differ in `turn`, 0 or 1.
DEVICE inner::value fold_together(const input_args &input, const stretch &of, u32 turn) {
    __shared__ room_for<inner::value, WARPS> totals[2];
    const inner::value part = fold_packs<THREADS>(input, of, threadIdx.x);
    if (lane() == 0)
        totals[turn][warp()] = part;
    __syncthreads();
    return warp() > 0 ? part : gather(lane() < WARPS ? totals[turn][lane()] : inner::neutral(), WARPS);
}

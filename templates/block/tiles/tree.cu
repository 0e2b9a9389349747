// An exchange with a fixed grouping. Tiles form groups of RADIX, which form groups again, level by level. The last
// member of each group posts the group's total. A tile reads the earlier members of its group at every level at once, a
// warp for each, so up to RADIX tiles need one round trip through L2.
//@ include("block/tiles/boxes.cu")
//@ local by_bits = problem.fixed_order and not problem.operator.exact

constexpr u32 RADIX = $radix, DIGIT_BITS = BITS_FOR<RADIX>;

// The group of boxes at `level` that has `tile` under it. The levels' groups follow each other.
DEVICE u32 group_of(u32 level, u32 tile) {
    u32 first = 0, groups = gridDim.x;
#pragma unroll 1
    for (u32 below = 0; below < level; below++)
        groups /= RADIX, first += groups + 1;
    return first + (tile >> level * DIGIT_BITS) / RADIX;
}

DEVICE u64 *box_of(const scratch_args &scratch, u32 level, u32 tile) {
    return box_in_group<RADIX / 32>(scratch, group_of(level, tile), (tile >> level * DIGIT_BITS) % RADIX);
}

// A lane that needs one of its boxes reads them all, so each block prefetches its own box and those read with it.
DEVICE void prefetch_boxes(const scratch_args &scratch) {
    constexpr u32 PER_LANE = RADIX / 32;
    const u32 level = lane() / PER_LANE, member = (blockIdx.x >> level % 2 * DIGIT_BITS) % RADIX ^ lane() % PER_LANE;
    if (level == 0 || (level == 1 && blockIdx.x % RADIX == RADIX - 1))
        ptx_prefetch(box_in_group<PER_LANE>(scratch, group_of(level, blockIdx.x), member));
}

// Every thread passes the tile's total, and gets that of the tiles before it. It calls `meanwhile()` before it waits.
template <class Work>
DEVICE value exchange(const scratch_args &scratch, const ticket &held, value total, u32 place, Work meanwhile) {
    __shared__ room_for<value, 32> nodes; // by the digits of the tile's number, or for a fixed order by its bits
    const u32 tile = held.number;
    if (threadIdx.x == 0)
        post(box_of(scratch, 0, tile), bare(total), held.tag + 1);
    meanwhile();

    // The first warp takes the levels at which this tile ends a group, and one more. Any others share the rest.
    const u32 ended = (__ffs(~tile) - 1) / DIGIT_BITS;
    const u32 end = place == 0 && PARTS > 1 ? ended + 1 : 32, step = place == 0 ? 1 : PARTS - 1;
#pragma unroll 1
    for (u32 level = place ? ended + place : 0; level < end && level * DIGIT_BITS < 32; level += step) {
        if (tile >> level * DIGIT_BITS == 0)
            break;
        const u32 digit = (tile >> level * DIGIT_BITS) % RADIX;
        prefix_tree<RADIX, RADIX / 32> siblings;
        collect(siblings.held, box_at(scratch, (u64)group_of(level, tile) * RADIX + lane()), digit, held.tag + 1);
        if (level < ended && lane() == 31)
            siblings.held[RADIX / 32 - 1] = total;
        siblings.build();
        if (level < ended) {
            total = siblings.total();
            if (lane() == 0)
                post(box_of(scratch, level + 1, tile), bare(total), held.tag + 1);
        }
        //@ if by_bits then
#pragma unroll
        for (u32 bit = 0; bit < DIGIT_BITS; bit++) {
            const value node = siblings.node(digit, bit);
            if (lane() == 0 && digit >> bit & 1)
                nodes[level * DIGIT_BITS + bit] = node;
        }
        //@ else
        const value earlier = siblings.extend(neutral(), digit);
        if (lane() == 0)
            nodes[level] = earlier;
        //@ end
    }
    __syncthreads();

    value before = neutral();
    //@ if by_bits then
    for (u32 bits = __brev(tile); bits; bits &= bits - 1)
        before = combine(before, nodes[32 - __ffs(bits)]);
    //@ else
#pragma unroll 1
    for (u32 level = 0, digits = tile; digits; level++, digits /= RADIX)
        before = combine(nodes[level], before);
    //@ end
    return before;
}
//@ include("block/tiles/ticketed.cu")

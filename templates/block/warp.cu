// Reduces within a thread and within a warp. Both keep their operands' order and group them as a binary tree.
// Whoever includes this has defined `value`, `neutral`, `combine` and OPERATOR_IS_PURE, as block/operator.cu does.
//@ include("block/shuffle.cu")

// COUNT is a power of two. It overwrites `values`.
template <u32 COUNT> DEVICE value fold(value (&values)[COUNT]) {
#pragma unroll
    for (u32 distance = 1; distance < COUNT; distance *= 2)
#pragma unroll
        for (u32 k = 0; k < COUNT; k += 2 * distance)
            values[k] = combine(values[k], values[k + distance]);
    return values[0];
}

// Lane 0 gets the values of the first LANES lanes, combined. The whole warp calls it; the other lanes pass the neutral.
template <u32 LANES = 32> DEVICE value warp_reduce(value mine) {
    //@ if device.arch >= 80 and problem.operator.redux then
    return $("__reduce_"..problem.operator.redux.."_sync")(ALL_LANES, mine);
    //@ else
#pragma unroll
    for (u32 distance = 1; distance < LANES; distance *= 2) {
        const value other = shuffle_down(mine, distance);
        if (OPERATOR_IS_PURE || lane() % (2 * distance) == 0)
            mine = combine(mine, other);
    }
    return mine;
    //@ end
}

// Reduces within a thread and within a warp. Both keep their operands' order and group them as a binary tree.
// Where block/leading.cu applies, padding must come after all the values.
// Whoever includes this has defined `value`, `neutral`, `combine` and OPERATOR_IS_PURE, as block/operator.cu does.
//@ include("block/shuffle.cu")
//@ include("block/leading.cu")
//@ include("warptune/reduce.cuh")

// It overwrites `values`.
template <u32 COUNT> DEVICE value fold(value (&values)[COUNT]) {
    return wt::reduce_array<COUNT>(values, [](const value &a, const value &b) { return append(a, b); });
}

// Lane 0 gets the values of the first LANES lanes, combined. The whole warp calls it; the other lanes pass the neutral.
template <u32 LANES = 32> DEVICE value warp_reduce(value mine) {
    //@ local operator = device.arch >= 80 and problem.operator or {}
    //@ if operator.redux then
    return $("__reduce_"..operator.redux.."_sync")(ALL_LANES, mine);
    //@ elseif operator.wide_redux == "add" then
    // In three pieces. The two 16-bit ones cannot overflow, and the top one may wrap, as the whole sum does.
    const u64 low = __reduce_add_sync(ALL_LANES, (u32)mine & 0xffff);
    const u64 middle = __reduce_add_sync(ALL_LANES, (u32)mine >> 16);
    return low + (middle << 16) + ((u64)__reduce_add_sync(ALL_LANES, (u32)(mine >> 32)) << 32);
    //@ elseif operator.wide_redux == "ranked" then
    const u32 best = __reduce_max_sync(ALL_LANES, mine.best), own_high = mine.index >> 32;
    const u32 high = __reduce_min_sync(ALL_LANES, mine.best == best ? own_high : ~0u);
    const u32 low = __reduce_min_sync(ALL_LANES, mine.best == best && own_high == high ? (u32)mine.index : ~0u);
    return {best, (u64)high << 32 | low};
    //@ elseif problem.operator.leading then
    const u32 present = __ballot_sync(ALL_LANES, mine.present) >> lane();
#pragma unroll
    for (u32 distance = 1; distance < LANES; distance *= 2)
        mine = append(mine, from_bare(shuffle_down(bare(mine), distance), present >> distance & 1));
    return mine;
    //@ else
    return wt::reduce_lanes(
        mine, LANES, [](const value &a, const value &b) { return combine(a, b); },
        [](u32 distance) { return OPERATOR_IS_PURE || lane() % (2 * distance) == 0; });
    //@ end
}

//@ if problem.operator.exact then
// As the other carry_tree, for operators whose grouping makes no difference.
struct carry_tree {
    value sum = neutral();

    DEVICE void add(const value &next) {
        sum = combine(sum, next);
    }

    DEVICE value total() const {
        return sum;
    }

    DEVICE value prefix() const {
        return sum;
    }
};
//@ else
// Builds a binary tree over values that come one at a time, as a counter carries: lane k keeps the waiting subtree of
// 2^k values. The whole warp passes the same values.
struct carry_tree {
    value subtree = neutral();
    u32 size = 0;

    DEVICE void add(value next) {
        u32 level = 0;
        for (; size >> level & 1; level++)
            next = combine(shuffle(subtree, level), next);
        if (lane() == level)
            subtree = next;
        size++;
    }

    DEVICE value total() const {
        value sum = neutral();
        for (u32 levels = size; levels; levels &= levels - 1)
            sum = combine(shuffle(subtree, __ffs(levels) - 1), sum);
        return sum;
    }

    // The same subtrees, combined from the left, as block/scan.cu groups a prefix.
    DEVICE value prefix() const {
        value sum = neutral();
        for (u32 levels = __brev(size); levels; levels &= levels - 1)
            sum = combine(sum, shuffle(subtree, 32 - __ffs(levels)));
        return sum;
    }
};
//@ end

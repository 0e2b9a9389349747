// One segment, or a part of one, reduced by a whole block: for the variants `blocks`, `teams` and `ranges`.
//@ include("segments/boundaries.cu")
//@ include("segments/folds.cu")

DEVICE item_range whole_segment(const boundaries &list, position segment) {
    const position first = list.at(segment);
    return {segment, first, max(first, list.at(segment + 1))};
}

// Thread 0 gets the total. `sums` has room for a value from each warp, and is free again after a barrier.
template <class Sums> DEVICE inner::value reduce_by_block(const folder &items, const item_range &of, Sums &sums) {
    const inner::value part = reduce_team(items.fold(of, threadIdx.x, THREADS), 32);
    if (lane() == 0)
        sums[warp()] = part;
    __syncthreads();
    return warp() == 0 ? reduce_team(lane() < WARPS ? sums[lane()] : inner::neutral(), WARPS) : part;
}

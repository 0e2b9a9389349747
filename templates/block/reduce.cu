// block_reduce(mine) gives thread 0 the values of all the threads, combined, in the form that the policy's `reduce`
// names. A thread with several items folds them first, and one with none passes the neutral. Every thread calls it, and
// a barrier must come between two calls.
//@ include("block/warp.cu")

//@ if reduce == "shuffles" then
// Each warp reduces its own, and the first reduces the warps'. A binary tree, in order.
DEVICE value block_reduce(value mine) {
    __shared__ room_for<value, WARPS> of_warps;
    mine = warp_reduce(mine);
    if (lane() == 0)
        of_warps[warp()] = mine;
    __syncthreads();
    if (warp() == 0)
        mine = warp_reduce<WARPS>(lane() < WARPS ? of_warps[lane()] : neutral());
    return mine;
}
//@ elseif reduce == "raking" then
// Every value goes to shared memory, where each lane of the first warp rakes up one stretch. A binary tree, in order.
DEVICE value block_reduce(value mine) {
    constexpr u32 STRETCH = WARPS + 1; // the spare value puts neighbouring lanes on different banks
    __shared__ room_for<value, 32 * STRETCH> all;
    all[threadIdx.x / WARPS * STRETCH + threadIdx.x % WARPS] = mine;
    __syncthreads();
    if (warp() == 0) {
        value stretch[WARPS];
#pragma unroll
        for (u32 k = 0; k < WARPS; k++)
            stretch[k] = all[lane() * STRETCH + k];
        mine = warp_reduce(fold(stretch));
    }
    return mine;
}
//@ else
// The first warp keeps its own values and rakes in the others' lane by lane, which needs no padding but breaks order.
DEVICE value block_reduce(value mine) {
    __shared__ room_for<value, THREADS - 32> others;
    if (warp() > 0)
        others[threadIdx.x - 32] = mine;
    __syncthreads();
    if (warp() == 0) {
        value column[WARPS] = {mine};
#pragma unroll
        for (u32 k = 1; k < WARPS; k++)
            column[k] = others[(k - 1) * 32 + lane()];
        mine = warp_reduce(fold(column));
    }
    return mine;
}
//@ end

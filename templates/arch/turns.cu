// An atomic addition to shared memory, for a caller that gains when lanes which meet at one word take their turns from
// the lowest up. CUDA does not promise that order, so the caller must check it.

#ifdef __CUDACC__
// The whole warp calls it.
DEVICE u32 ptx_add_in_turn(u32 *word, u32 amount) {
    return atomicAdd(word, amount);
}
#endif

// Counting the blocks that have finished their shares of some work.

#ifdef __CUDACC__
// As atomicInc. It releases what was done before it, and acquires what earlier arrivals released.
DEVICE u32 ptx_arrive(u32 *word, u32 last) {
    u32 old;
    asm volatile("atom.acq_rel.gpu.global.inc.u32 %0, [%1], %2;" : "=r"(old) : "l"(word), "r"(last) : "memory");
    return old;
}
#endif

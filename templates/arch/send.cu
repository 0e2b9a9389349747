// Hopper's stores into the shared memory of another block of the cluster, which complete a barrier there. They spare
// the fence over the whole GPU that a cluster's own barrier takes when it publishes writes.
//@ include("arch/bulk.cu")

#ifdef __CUDACC__
// Comes between ptx_barrier_init and the relaxed arrival after which other blocks may send.
DEVICE void ptx_fence_barrier_init() {
    asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
}

// Stores a word in block `rank`, and counts its 4 bytes at that block's barrier. The pointers are this block's own.
DEVICE void ptx_send(u32 *to, u32 word, u64 *barrier, u32 rank) {
    asm volatile(
        "{ .reg .u32 to, barrier; mapa.shared::cluster.u32 to, %0, %3; mapa.shared::cluster.u32 barrier, %2, %3;"
        "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.u32 [to], %1, [barrier]; }" ::"r"(
            shared_address(to)),
        "r"(word), "r"(shared_address(barrier)), "r"(rank)
        : "memory");
}

// As ptx_barrier_try_wait, for a barrier that other blocks send to.
DEVICE bool ptx_try_receive(u64 *barrier, u32 parity) {
    u32 complete;
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 p, [%1], %2;"
                 "selp.u32 %0, 1, 0, p; }"
                 : "=r"(complete)
                 : "r"(shared_address(barrier)), "r"(parity)
                 : "memory");
    return complete;
}
#endif

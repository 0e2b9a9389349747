// Hopper's thread block clusters.

#ifdef __CUDACC__
// Every thread of the cluster arrives, then waits. Writes before an arrival are seen after the wait.
DEVICE void ptx_cluster_arrive() {
    asm volatile("barrier.cluster.arrive;" ::: "memory");
}

// An arrival that publishes nothing, and so does not wait for this thread's writes.
DEVICE void ptx_cluster_arrive_relaxed() {
    asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}

DEVICE void ptx_cluster_wait() {
    asm volatile("barrier.cluster.wait;" ::: "memory");
}

// The same place in the shared memory of the cluster's block `rank`, which must have started and not have ended.
DEVICE void *ptx_map_shared(void *local, u32 rank) {
    void *remote;
    asm("mapa.u64 %0, %1, %2;" : "=l"(remote) : "l"(local), "r"(rank));
    return remote;
}
#endif

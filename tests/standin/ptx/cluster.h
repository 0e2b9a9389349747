// Host forms of templates/arch/cluster.cu.
inline void ptx_cluster_arrive() {
    standin_cluster_arrive();
}
inline void ptx_cluster_arrive_relaxed() {
    standin_cluster_arrive();
}
inline void ptx_cluster_wait() {
    standin_cluster_wait();
}
inline void *ptx_map_shared(void *local, unsigned rank) {
    void *remote = standin_map_shared(local, rank);
    standin_check_peer(remote);
    return remote;
}

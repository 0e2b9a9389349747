// Host forms of templates/arch/send.cu.
inline void ptx_fence_barrier_init() {}
inline void ptx_send(unsigned *to, unsigned word, unsigned long long *barrier, unsigned rank) {
    standin_preempt();
    auto *remote = static_cast<unsigned *>(standin_map_shared(to, rank));
    standin_check_peer(remote);
    *remote = word;
    standin_mbarrier_update(standin_map_shared(barrier, rank), 0, -int(sizeof word));
}
inline bool ptx_try_receive(unsigned long long *barrier, unsigned parity) {
    return standin_mbarrier_test(barrier, parity);
}

// Host forms of templates/arch/outgoing.cu.
inline void ptx_start_bulk_store(void *to, const void *from_shared, unsigned bytes) {
    standin_bulk_store(to, from_shared, bytes);
    standin_bulk_commit();
}
inline void ptx_await_bulk_stores() {
    standin_bulk_wait(0);
}

// Host forms of templates/arch/async.cu.
inline void ptx_async_load(uint4 *to_shared, const uint4 *from) {
    *to_shared = *from; // for the sanitizers to check both ends
    standin_async_load(to_shared, from);
}
inline void ptx_async_commit() {
    standin_async_commit();
}
template <unsigned LATEST> inline void ptx_async_wait() {
    standin_async_wait(LATEST);
}

// Host forms of templates/arch/async.cu. A copy lands at once.
inline void ptx_async_load(uint4 *to_shared, const uint4 *from) {
    *to_shared = *from;
}
inline void ptx_async_commit() {}
template <unsigned> inline void ptx_async_wait() {}

// Barriers, shuffles, votes and the other built-in functions in which threads meet.
inline void __syncthreads() {
    standin_barrier(0, 0, 0, 1);
}
inline int __syncthreads_count(int vote) {
    return standin_barrier(0, 0, vote, 1);
}
inline int __syncthreads_or(int vote) {
    return standin_barrier(0, 0, vote, 1) != 0;
}
inline int __syncthreads_and(int vote) {
    return standin_barrier(0, 0, !vote, 1) == 0;
}
inline void __syncwarp(unsigned mask = ~0u) {
    standin_meet(STANDIN_SYNC, mask, 0);
}

inline void __threadfence_block() {
    standin_preempt();
}
inline void __threadfence() {
    standin_preempt();
}
inline void __threadfence_system() {
    standin_preempt();
}
inline void __nanosleep(unsigned) {
    standin_yield();
}
inline void __trap() {
    standin_fault("__trap()");
}
inline long long clock64() {
    return standin_nanoseconds();
}

// A GPU need not keep a warp's lanes together, and here they never are.
inline unsigned __activemask() {
    return 1u << standin.lane;
}
inline unsigned __ballot_sync(unsigned mask, int vote) {
    return standin_meet(STANDIN_VOTE, mask, vote != 0)->votes;
}
inline int __any_sync(unsigned mask, int vote) {
    return __ballot_sync(mask, vote) != 0;
}
inline int __all_sync(unsigned mask, int vote) {
    return __ballot_sync(mask, !vote) == 0;
}

template <class T> inline unsigned long long standin_widen(T value) {
    static_assert(sizeof(T) == 4 || sizeof(T) == 8, "warp operations take 4 or 8 bytes");
    if constexpr (sizeof(T) == 4)
        return __builtin_bit_cast(unsigned, value);
    else
        return __builtin_bit_cast(unsigned long long, value);
}
template <class T> inline T standin_narrow(unsigned long long bits) {
    if constexpr (sizeof(T) == 4)
        return __builtin_bit_cast(T, unsigned(bits));
    else
        return __builtin_bit_cast(T, bits);
}

#define STANDIN_SHUFFLE(name, mode)                                                                                    \
    template <class T> inline auto name(unsigned mask, T value, int operand, int width = 32) {                         \
        return standin_narrow<decltype(+value)>(standin_shuffle(mode, mask, standin_widen(+value), operand, width));   \
    }
STANDIN_SHUFFLE(__shfl_sync, STANDIN_INDEX)
STANDIN_SHUFFLE(__shfl_up_sync, STANDIN_UP)
STANDIN_SHUFFLE(__shfl_down_sync, STANDIN_DOWN)
STANDIN_SHUFFLE(__shfl_xor_sync, STANDIN_BUTTERFLY)

template <class T> inline unsigned __match_any_sync(unsigned mask, T value) {
    return standin_match(mask, standin_widen(+value));
}
template <class T> inline unsigned __match_all_sync(unsigned mask, T value, int *same) {
    *same = __match_any_sync(mask, value) == mask;
    return *same ? mask : 0;
}

#if __CUDA_ARCH__ >= 800
#define STANDIN_REDUCE(name, operation, T)                                                                             \
    inline T name(unsigned mask, T value) {                                                                            \
        return T(standin_reduce(operation, mask, value));                                                              \
    }
STANDIN_REDUCE(__reduce_add_sync, STANDIN_ADD, int)
STANDIN_REDUCE(__reduce_add_sync, STANDIN_ADD, unsigned)
STANDIN_REDUCE(__reduce_min_sync, STANDIN_MIN, int)
STANDIN_REDUCE(__reduce_min_sync, STANDIN_MIN, unsigned)
STANDIN_REDUCE(__reduce_max_sync, STANDIN_MAX, int)
STANDIN_REDUCE(__reduce_max_sync, STANDIN_MAX, unsigned)
STANDIN_REDUCE(__reduce_and_sync, STANDIN_AND, unsigned)
STANDIN_REDUCE(__reduce_or_sync, STANDIN_OR, unsigned)
STANDIN_REDUCE(__reduce_xor_sync, STANDIN_XOR, unsigned)
#endif

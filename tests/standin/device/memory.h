// Atomics, loads and stores with cache hints, and address spaces. One thread runs at a time, so plain code is atomic.
#define STANDIN_ATOMIC(name, update)                                                                                   \
    template <class T> inline T name(T *address, standin_same<T> value) {                                              \
        standin_preempt();                                                                                             \
        const T old = *address;                                                                                        \
        *address = update;                                                                                             \
        return old;                                                                                                    \
    }                                                                                                                  \
    template <class T> inline T name##_block(T *address, standin_same<T> value) {                                      \
        return name(address, value);                                                                                   \
    }

template <class T> inline T standin_wrapping_sum(T a, T b) {
    return a + b;
}
inline int standin_wrapping_sum(int a, int b) {
    return int(unsigned(a) + unsigned(b));
}

STANDIN_ATOMIC(atomicAdd, standin_wrapping_sum(old, value))
STANDIN_ATOMIC(atomicSub, T(unsigned(old) - unsigned(value)))
STANDIN_ATOMIC(atomicExch, value)
STANDIN_ATOMIC(atomicMin, value < old ? value : old)
STANDIN_ATOMIC(atomicMax, value > old ? value : old)
STANDIN_ATOMIC(atomicInc, old >= value ? 0 : old + 1)
STANDIN_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1)
STANDIN_ATOMIC(atomicAnd, (old & value))
STANDIN_ATOMIC(atomicOr, old | value)
STANDIN_ATOMIC(atomicXor, old ^ value)

template <class T> inline T atomicCAS(T *address, standin_same<T> expected, standin_same<T> value) {
    standin_preempt();
    const T old = *address;
    if (old == expected)
        *address = value;
    else
        standin_yield();
    return old;
}

#define STANDIN_LOAD(name)                                                                                             \
    template <class T> inline T name(const T *address) {                                                               \
        return *address;                                                                                               \
    }
#define STANDIN_STORE(name)                                                                                            \
    template <class T> inline void name(T *address, standin_same<T> value) {                                           \
        *address = value;                                                                                              \
    }
STANDIN_LOAD(__ldg)
STANDIN_LOAD(__ldca)
STANDIN_LOAD(__ldcg)
STANDIN_LOAD(__ldcs)
STANDIN_LOAD(__ldlu)
STANDIN_LOAD(__ldcv)
STANDIN_STORE(__stwb)
STANDIN_STORE(__stcg)
STANDIN_STORE(__stcs)
STANDIN_STORE(__stwt)

inline unsigned __isShared(const void *pointer) {
    return standin_is_shared(pointer, 1);
}
inline unsigned __isGlobal(const void *pointer) {
    return standin_is_global(pointer, 1);
}
inline size_t __cvta_generic_to_shared(const void *pointer) {
    return standin_shared_address(pointer);
}
inline void *__cvta_shared_to_generic(size_t address) {
    return standin_shared_pointer(unsigned(address));
}
inline size_t __cvta_generic_to_global(const void *pointer) {
    return size_t(pointer);
}

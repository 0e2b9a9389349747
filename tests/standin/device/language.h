// CUDA's keywords, built-in variables and vector types, for g++. No standard header: they cost more than the kernel.
#define __CUDACC_RTC__ 1
#define __device__
#define __host__
#define __global__
#define __constant__
#define __grid_constant__
#define __restrict__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __maxnreg__(count)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __shared__ static
#define __builtin_assume(condition) ((condition) ? (void)0 : standin_fault("a false __builtin_assume"))

#define threadIdx (standin.thread)
#define blockIdx (standin.block)
#define blockDim (standin.block_size)
#define gridDim (standin.grid_size)
constexpr int warpSize = 32;
extern "C" unsigned char *dynamic_shared __asm__("standin_dynamic_shared");

typedef unsigned long size_t;
typedef long ptrdiff_t;
extern "C" int printf(const char *format, ...);
#define memcpy __builtin_memcpy
#define memset __builtin_memset

#define STANDIN_VECTORS(name, T)                                                                                       \
    struct alignas(2 * sizeof(T)) name##2 {                                                                            \
        T x, y;                                                                                                        \
    };                                                                                                                 \
    struct alignas(sizeof(T) < 8 ? 4 * sizeof(T) : 16) name##4 {                                                       \
        T x, y, z, w;                                                                                                  \
    };                                                                                                                 \
    inline name##2 make_##name##2(T x, T y) {                                                                          \
        return {x, y};                                                                                                 \
    }                                                                                                                  \
    inline name##4 make_##name##4(T x, T y, T z, T w) {                                                                \
        return {x, y, z, w};                                                                                           \
    }
STANDIN_VECTORS(char, signed char)
STANDIN_VECTORS(uchar, unsigned char)
STANDIN_VECTORS(short, short)
STANDIN_VECTORS(ushort, unsigned short)
STANDIN_VECTORS(int, int)
STANDIN_VECTORS(uint, unsigned)
STANDIN_VECTORS(longlong, long long)
STANDIN_VECTORS(ulonglong, unsigned long long)
STANDIN_VECTORS(float, float)
STANDIN_VECTORS(double, double)

template <class T> struct standin_identity {
    typedef T type;
};
// A parameter of this type takes no part in deduction, so it converts as an overload's would.
template <class T> using standin_same = typename standin_identity<T>::type;

// The compiler appends STANDIN_ENTRY(name) to the source for each kernel in it.
extern "C" __attribute__((visibility("hidden"))) unsigned char __bss_start[], _end[];
template <class... P, class... Unpacked>
inline void standin_call(void (*kernel)(P...), void **parameters, Unpacked... unpacked) {
    if constexpr (sizeof...(Unpacked) == sizeof...(P))
        kernel(*static_cast<P *>(unpacked)...);
    else
        standin_call(kernel, parameters + 1, unpacked..., *parameters);
}
template <auto kernel, class... P> inline standin_kernel standin_describe(void (*)(P...)) {
    const auto call = [](void **parameters) { standin_call(kernel, parameters); };
    return {call, sizeof...(P), {sizeof(P)...}, __bss_start, _end};
}
#define STANDIN_ENTRY(name)                                                                                            \
    extern "C" __attribute__((externally_visible)) standin_kernel standin_entry_##name() {                             \
        return standin_describe<name>(name);                                                                           \
    }

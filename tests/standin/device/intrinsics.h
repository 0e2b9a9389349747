/* CUDA's arithmetic intrinsics, each as STANDIN_INTRINSIC(result, name, parameters, value).
 * A kernel sees declarations alone, which keeps its compile short. engine/intrinsics.c makes the definitions. */
#ifdef __cplusplus
#define STANDIN_INTRINSIC(result, name, parameters, ...)                                                               \
    extern "C" result name parameters noexcept __asm__("standin" #name) __attribute__((const));
#endif

STANDIN_INTRINSIC(int, __popc, (unsigned x), __builtin_popcount(x))
STANDIN_INTRINSIC(int, __popcll, (unsigned long long x), __builtin_popcountll(x))
STANDIN_INTRINSIC(int, __clz, (int x), x ? __builtin_clz(x) : 32)
STANDIN_INTRINSIC(int, __clzll, (long long x), x ? __builtin_clzll(x) : 64)
STANDIN_INTRINSIC(int, __ffs, (int x), __builtin_ffs(x))
STANDIN_INTRINSIC(int, __ffsll, (long long x), __builtin_ffsll(x))
STANDIN_INTRINSIC(unsigned, __fns, (unsigned mask, unsigned base, int offset), find_set_bit(mask, base, offset))
STANDIN_INTRINSIC(unsigned, __brev, (unsigned x), reverse_bits(x) >> 32)
STANDIN_INTRINSIC(unsigned long long, __brevll, (unsigned long long x), reverse_bits(x))
STANDIN_INTRINSIC(unsigned, __byte_perm, (unsigned a, unsigned b, unsigned s), pick_bytes(join(a, b), s))
STANDIN_INTRINSIC(unsigned, __funnelshift_l, (unsigned a, unsigned b, unsigned n), join(a, b) << (n & 31) >> 32)
STANDIN_INTRINSIC(unsigned, __funnelshift_lc, (unsigned a, unsigned b, unsigned n), join(a, b) << MIN(n, 32) >> 32)
STANDIN_INTRINSIC(unsigned, __funnelshift_r, (unsigned a, unsigned b, unsigned n), join(a, b) >> (n & 31))
STANDIN_INTRINSIC(unsigned, __funnelshift_rc, (unsigned a, unsigned b, unsigned n), join(a, b) >> MIN(n, 32))
STANDIN_INTRINSIC(int, __mulhi, (int a, int b), ((long long)a * b) >> 32)
STANDIN_INTRINSIC(unsigned, __umulhi, (unsigned a, unsigned b), ((unsigned long long)a * b) >> 32)
STANDIN_INTRINSIC(long long, __mul64hi, (long long a, long long b), ((__int128)a * b) >> 64)
STANDIN_INTRINSIC(unsigned long long, __umul64hi, (unsigned long long a, unsigned long long b),
                  ((unsigned __int128)a * b) >> 64)
STANDIN_INTRINSIC(unsigned, __umul24, (unsigned a, unsigned b), (a & 0xffffff) * (b & 0xffffff))
STANDIN_INTRINSIC(unsigned, __sad, (int a, int b, unsigned c), llabs((long long)a - b) + c)
STANDIN_INTRINSIC(unsigned, __usad, (unsigned a, unsigned b, unsigned c), llabs((long long)a - b) + c)
STANDIN_INTRINSIC(unsigned, standin_dot, (unsigned a, unsigned b, int bits, int is_signed), dot(a, b, bits, is_signed))

/* SIMD in a word: `value` is worked out for each pair of 2- or 1-byte fields x and y. */
#define STANDIN_SIMD(name, is_signed, value)                                                                           \
    STANDIN_INTRINSIC(unsigned, name##2, (unsigned a, unsigned b), EACH_FIELD(16, is_signed, value))                   \
    STANDIN_INTRINSIC(unsigned, name##4, (unsigned a, unsigned b), EACH_FIELD(8, is_signed, value))
#define STANDIN_SIMD_BOTH(name, value) STANDIN_SIMD(name##s, 1, value) STANDIN_SIMD(name##u, 0, value)
#define STANDIN_SIMD_COMPARE(name, test) STANDIN_SIMD_BOTH(__vcmp##name, -(test)) STANDIN_SIMD_BOTH(__vset##name, test)
STANDIN_SIMD(__vadd, 0, x + y)
STANDIN_SIMD(__vsub, 0, x - y)
STANDIN_SIMD(__vaddus, 0, SATURATE(x + y))
STANDIN_SIMD(__vaddss, 1, SATURATE(x + y))
STANDIN_SIMD(__vsubus, 0, SATURATE(x - y))
STANDIN_SIMD(__vsubss, 1, SATURATE(x - y))
STANDIN_SIMD(__vhaddu, 0, (x + y) / 2)
STANDIN_SIMD(__vavgu, 0, (x + y + 1) / 2)
STANDIN_SIMD(__vcmpeq, 0, -(x == y))
STANDIN_SIMD(__vcmpne, 0, -(x != y))
STANDIN_SIMD(__vseteq, 0, x == y)
STANDIN_SIMD(__vsetne, 0, x != y)
STANDIN_SIMD_BOTH(__vmin, MIN(x, y))
STANDIN_SIMD_BOTH(__vmax, MAX(x, y))
STANDIN_SIMD_BOTH(__vabsdiff, abs(x - y))
STANDIN_SIMD_COMPARE(lt, x < y)
STANDIN_SIMD_COMPARE(le, x <= y)
STANDIN_SIMD_COMPARE(gt, x > y)
STANDIN_SIMD_COMPARE(ge, x >= y)

/* Each of these makes the four forms _rn, _rz, _ru and _rd. Conversions to integers saturate. */
#define STANDIN_MODES(result, name, parameters, round, ...)                                                            \
    STANDIN_INTRINSIC(result, name##_rn, parameters, round(FE_TONEAREST, result, __VA_ARGS__))                         \
    STANDIN_INTRINSIC(result, name##_rz, parameters, round(FE_TOWARDZERO, result, __VA_ARGS__))                        \
    STANDIN_INTRINSIC(result, name##_ru, parameters, round(FE_UPWARD, result, __VA_ARGS__))                            \
    STANDIN_INTRINSIC(result, name##_rd, parameters, round(FE_DOWNWARD, result, __VA_ARGS__))
#define STANDIN_ROUNDED(T, letter, suffix)                                                                             \
    STANDIN_MODES(T, __##letter##add, (volatile T a, T b), ROUNDED, a + b)                                             \
    STANDIN_MODES(T, __##letter##sub, (volatile T a, T b), ROUNDED, a - b)                                             \
    STANDIN_MODES(T, __##letter##mul, (volatile T a, T b), ROUNDED, (a * b))                                           \
    STANDIN_MODES(T, __##letter##div, (volatile T a, T b), ROUNDED, a / b)                                             \
    STANDIN_MODES(T, __##letter##rcp, (volatile T a), ROUNDED, 1 / a)                                                  \
    STANDIN_MODES(T, __##letter##sqrt, (volatile T a), ROUNDED, sqrt##suffix(a))                                       \
    STANDIN_MODES(T, __fma##suffix, (volatile T a, T b, T c), ROUNDED, fma##suffix(a, b, c))                           \
    STANDIN_MODES(T, __int2##T, (volatile int a), ROUNDED, a)                                                          \
    STANDIN_MODES(T, __uint2##T, (volatile unsigned a), ROUNDED, a)                                                    \
    STANDIN_MODES(T, __ll2##T, (volatile long long a), ROUNDED, a)                                                     \
    STANDIN_MODES(T, __ull2##T, (volatile unsigned long long a), ROUNDED, (long double)a)                              \
    STANDIN_MODES(int, __##T##2int, (T a), TO_INTEGER, a, INT_MIN, INT_MAX)                                            \
    STANDIN_MODES(unsigned, __##T##2uint, (T a), TO_INTEGER, a, 0, UINT_MAX)                                           \
    STANDIN_MODES(long long, __##T##2ll, (T a), TO_INTEGER, a, LLONG_MIN, LLONG_MAX)                                   \
    STANDIN_MODES(unsigned long long, __##T##2ull, (T a), TO_INTEGER, a, 0, ULLONG_MAX)
STANDIN_ROUNDED(float, f, f)
STANDIN_ROUNDED(double, d, )
STANDIN_MODES(float, __double2float, (volatile double a), ROUNDED, a)
STANDIN_INTRINSIC(float, __saturatef, (float a), a > 0 ? MIN(a, 1) : 0)
STANDIN_INTRINSIC(float, __fdividef, (float a, float b), a / b)
STANDIN_INTRINSIC(double, standin_fmin, (double a, double b), a == b ? (signbit(a) ? a : b) : fmin(a, b))
STANDIN_INTRINSIC(double, standin_fmax, (double a, double b), a == b ? (signbit(a) ? b : a) : fmax(a, b))
STANDIN_INTRINSIC(float, standin_from_half, (unsigned short bits), from_half(bits))
STANDIN_INTRINSIC(unsigned short, standin_to_half, (double a), to_narrow_float(a, 10))
STANDIN_INTRINSIC(unsigned short, standin_to_bfloat, (double a), to_narrow_float(a, 7))

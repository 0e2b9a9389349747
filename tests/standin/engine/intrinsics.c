/* Defines the arithmetic intrinsics that device/intrinsics.h lists. */
#include <fenv.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/param.h>

static uint64_t join(unsigned low, unsigned high) {
    return (uint64_t)high << 32 | low;
}

static uint64_t reverse_bits(uint64_t bits) {
    uint64_t reversed = 0;
    for (; bits; bits &= bits - 1)
        reversed |= 1ULL << (63 - __builtin_ctzll(bits));
    return reversed;
}

static unsigned pick_bytes(uint64_t bytes, unsigned selector) {
    unsigned picked = 0;
    for (int i = 0; i < 4; i++)
        picked |= (unsigned)(bytes >> 8 * (selector >> 4 * i & 7) & 0xff) << 8 * i;
    return picked;
}

static unsigned find_set_bit(unsigned mask, unsigned base, int offset) {
    if (offset == 0)
        return base < 32 && mask >> base & 1 ? base : UINT_MAX;
    int left = abs(offset);
    for (unsigned bit = base; bit < 32; bit += offset > 0 ? 1 : -1)
        if (mask >> bit & 1 && --left == 0)
            return bit;
    return UINT_MAX;
}

static int field(unsigned word, int index, int bits, int is_signed) {
    const unsigned top = word << (32 - bits * (index + 1));
    return is_signed ? (int)top >> (32 - bits) : (int)(top >> (32 - bits));
}

/* The fields of `a` times the low bytes of `b`. */
static unsigned dot(unsigned a, unsigned b, int bits, int is_signed) {
    int sum = 0;
    for (int i = 0; i < 32 / bits; i++)
        sum += field(a, i, bits, is_signed) * field(b, i, 8, is_signed);
    return (unsigned)sum;
}

static float from_half(unsigned bits) {
    const int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    const float scale = (float)(1U << (exponent ? exponent - 1 : 0)) * 0x1p-24F;
    const float finite = (float)(exponent ? fraction + 1024 : fraction) * scale;
    const float magnitude = exponent < 31 ? finite : fraction ? NAN : INFINITY;
    return bits >> 15 ? -magnitude : magnitude;
}

/* Rounds to the nearest 16-bit float that has this many bits of fraction. */
static unsigned to_narrow_float(double value, int fraction_bits) {
    const int bias = (1 << (14 - fraction_bits)) - 1;
    const unsigned sign = signbit(value) ? 0x8000 : 0, infinity = (unsigned)(2 * bias + 1) << fraction_bits;
    if (isnan(value))
        return 0x7fff;
    if (fabs(value) >= ldexp(2, bias))
        return sign | infinity;
    const int exponent = MAX(ilogb(value), 1 - bias);
    const unsigned significand = (unsigned)rint(ldexp(fabs(value), fraction_bits - exponent));
    return sign | (((unsigned)(exponent + bias - 1) << fraction_bits) + significand);
}

static double to_whole(int mode, double a) {
    return mode == FE_UPWARD ? ceil(a) : mode == FE_DOWNWARD ? floor(a) : mode == FE_TOWARDZERO ? trunc(a) : rint(a);
}

#define SATURATE(value) MAX(MIN(value, least + ones), least)
#define EACH_FIELD(bits, is_signed, value)                                                                             \
    ({                                                                                                                 \
        const int ones = (1 << (bits)) - 1, least __attribute__((unused)) = (is_signed) ? -(ones + 1) / 2 : 0;         \
        unsigned packed = 0;                                                                                           \
        for (int i = 0; i < 32 / (bits); i++) {                                                                        \
            const int x = field(a, i, bits, is_signed), y = field(b, i, bits, is_signed);                              \
            packed |= (unsigned)((value) & ones) << (bits) * i;                                                        \
        }                                                                                                              \
        packed;                                                                                                        \
    })

/* The volatile operand and result keep the arithmetic between the two changes of mode. */
#define ROUNDED(mode, T, value)                                                                                        \
    ({                                                                                                                 \
        if ((mode) != FE_TONEAREST)                                                                                    \
            fesetround(mode);                                                                                          \
        const volatile T rounded = (T)(value);                                                                         \
        if ((mode) != FE_TONEAREST)                                                                                    \
            fesetround(FE_TONEAREST);                                                                                  \
        rounded;                                                                                                       \
    })

/* A GPU turns NaN into 0 only from float to 32 bits. Otherwise it sets the top bit alone. */
#define TO_INTEGER(mode, T, a, least, most)                                                                            \
    ({                                                                                                                 \
        const double whole = to_whole(mode, a);                                                                        \
        const T for_nan = sizeof(a) + sizeof(T) == 8 ? 0 : (T)(1ULL << (8 * sizeof(T) - 1));                           \
        isnan(whole)               ? for_nan                                                                           \
        : whole <= (double)(least) ? (T)(least)                                                                        \
        : whole >= (double)(most)  ? (T)(most)                                                                         \
                                   : (T)whole;                                                                         \
    })

#define STANDIN_INTRINSIC(result, name, parameters, ...)                                                               \
    result standin##name parameters;                                                                                   \
    result standin##name parameters {                                                                                  \
        return (result)(__VA_ARGS__);                                                                                  \
    }
#include "../device/intrinsics.h"

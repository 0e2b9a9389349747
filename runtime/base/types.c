#include "runtime/base/types.h"

#include "runtime/base/hints.h"

#include <math.h>
#include <string.h>
#include <strings.h>
#include <sys/param.h>

const wt_type_info wt_types[] = {
    [WT_I8] = {"i8", 1, WT_SIGNED, 0},         [WT_U8] = {"u8", 1, WT_UNSIGNED, 0},
    [WT_I16] = {"i16", 2, WT_SIGNED, 0},       [WT_U16] = {"u16", 2, WT_UNSIGNED, 0},
    [WT_I32] = {"i32", 4, WT_SIGNED, 0},       [WT_U32] = {"u32", 4, WT_UNSIGNED, 0},
    [WT_I64] = {"i64", 8, WT_SIGNED, 0},       [WT_U64] = {"u64", 8, WT_UNSIGNED, 0},
    [WT_F16] = {"f16", 2, WT_FLOAT, 10},       [WT_BF16] = {"bf16", 2, WT_FLOAT, 7},
    [WT_F32] = {"f32", 4, WT_FLOAT, 23},       [WT_F64] = {"f64", 8, WT_FLOAT, 52},
    [WT_STRUCT] = {"struct", 0, WT_OPAQUE, 0},
};

static const char *const op_names[] = {
    [WT_SUM] = "sum",           [WT_PRODUCT] = "product",
    [WT_MIN] = "min",           [WT_MAX] = "max",
    [WT_AND] = "and",           [WT_OR] = "or",
    [WT_XOR] = "xor",           [WT_ARGMIN] = "argmin",
    [WT_ARGMAX] = "argmax",     [WT_MINMAX] = "minmax",
    [WT_CUSTOM] = "custom",     [WT_MEAN] = "mean",
    [WT_VARIANCE] = "variance", [WT_MEAN_VARIANCE] = "mean_variance",
};

const char *wt_op_name(wt_op op) {
    return op >= WT_SUM && op <= WT_MEAN_VARIANCE ? op_names[op] : NULL;
}

wt_type wt_type_named(const char *name) {
    for (wt_type type = WT_I8; type <= WT_STRUCT; type++)
        if (strcasecmp(name, wt_types[type].name) == 0)
            return type;
    return 0;
}

wt_op wt_op_named(const char *name) {
    for (wt_op op = WT_SUM; op <= WT_MEAN_VARIANCE; op++)
        if (strcasecmp(name, op_names[op]) == 0)
            return op;
    return 0;
}

wt_wide wt_least(const wt_type_info *type) {
    return type->kind == WT_SIGNED ? -wt_greatest(type) - 1 : 0;
}

wt_wide wt_greatest(const wt_type_info *type) {
    return ((wt_wide)1 << (8 * type->size - (type->kind == WT_SIGNED))) - 1;
}

/* A copy of each size has a constant length, which the compiler turns into one move. Hosts of CUDA are little-endian.
 */
static void copy_item(void *to, const void *from, size_t size) {
    switch (size) {
    case 1:
        memcpy(to, from, 1);
        break;
    case 2:
        memcpy(to, from, 2);
        break;
    case 4:
        memcpy(to, from, 4);
        break;
    default:
        memcpy(to, from, 8);
    }
}

wt_wide wt_load_integer(const wt_type_info *type, const void *from) {
    uint64_t bits = 0;
    copy_item(&bits, from, type->size);
    const size_t spare = 64 - 8 * type->size;
    return type->kind == WT_SIGNED ? (wt_wide)((int64_t)(bits << spare) >> spare) : (wt_wide)bits;
}

void wt_store_integer(const wt_type_info *type, void *to, wt_wide value) {
    copy_item(to, &value, type->size);
}

typedef union {
    uint16_t half;
    float single;
    double full;
    uint64_t bits;
} any_float;

static double power_of_two(int exponent) {
    return (any_float){.bits = (uint64_t)(1023 + exponent) << 52}.full;
}

/* C has no portable 16-bit floats, so both kinds go by their number of fraction bits. */
static double widen_half(uint16_t bits, int fraction_bits) {
    const int top = (1 << (15 - fraction_bits)) - 1;
    const int exponent = (bits >> fraction_bits) & top;
    const int fraction = bits & ((1 << fraction_bits) - 1);
    any_float wide = {.full = fraction ? NAN : INFINITY};
    if (exponent == 0)
        wide.full = fraction * power_of_two(1 - top / 2 - fraction_bits);
    else if (exponent < top)
        wide.full = (fraction + (1 << fraction_bits)) * power_of_two(exponent - top / 2 - fraction_bits);
    wide.bits |= (uint64_t)(bits >> 15) << 63;
    return wide.full;
}

static uint16_t round_to_half(long double value, int fraction_bits) {
    const int top = (1 << (15 - fraction_bits)) - 1, lowest = 1 - top / 2;
    any_float wide = {.full = (double)value};
    const uint16_t sign = wide.bits >> 48 & 0x8000;
    if (isnan(wide.full))
        return sign | INT16_MAX;
    /* An inexact double is rounded to odd, so that it never passes for a tie. */
    if (wide.full != value)
        wide.bits = (wide.bits - (fabs(wide.full) > fabsl(value))) | 1;
    const int above_lowest = (int)(wide.bits >> 52 & 0x7ff) - 1023 - lowest;
    const int shift = MIN(52 - fraction_bits + MAX(-above_lowest, 0), 63);
    const uint64_t digits = wide.bits << 12 >> 12 | 1ULL << 52;
    const uint64_t rounded = (digits + (1ULL << (shift - 1)) - 1 + (digits >> shift & 1)) >> shift;
    /* The leading one, or a carry out of the fraction, adds to the exponent. */
    const uint64_t bits = ((uint64_t)MAX(above_lowest, 0) << fraction_bits) + rounded;
    return sign | (uint16_t)MIN(bits, (uint64_t)top << fraction_bits);
}

double wt_load_real(const wt_type_info *type, const void *from) {
    any_float item = {.full = 0};
    copy_item(&item, from, type->size);
    if (type->size == 2)
        return widen_half(item.half, type->fraction_bits);
    return type->size == 4 ? item.single : item.full;
}

WT_SELDOM void wt_store_real(const wt_type_info *type, void *to, long double value) {
    any_float item = {.full = (double)value};
    if (type->size == 2)
        item.half = round_to_half(value, type->fraction_bits);
    else if (type->size == 4)
        item.single = (float)value;
    copy_item(to, &item, type->size);
}

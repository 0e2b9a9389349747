/* Items in memory, for the loops that make data and references. These give what runtime/base/types.h does, but the
 * common cases are inline, since a large job has billions of items. */
#pragma once

#include "runtime/base/types.h"

#include <string.h>

/* A copy of a constant length is one move. */
static inline void copy_item(void *to, const void *from, size_t size) {
    if (size == 4)
        memcpy(to, from, 4);
    else if (size == 8)
        memcpy(to, from, 8);
    else if (size == 2)
        memcpy(to, from, 2);
    else if (size == 1)
        memcpy(to, from, 1);
    else
        memcpy(to, from, size);
}

/* Of an item of 1, 2, 4 or 8 bytes, which lies on a multiple of its size. */
static inline uint64_t load_bits(const void *from, size_t size) {
    typedef uint16_t __attribute__((may_alias)) two;
    typedef uint32_t __attribute__((may_alias)) four;
    typedef uint64_t __attribute__((may_alias)) eight;
    return size == 4   ? *(const four *)from
           : size == 8 ? *(const eight *)from
           : size == 2 ? *(const two *)from
                       : *(const uint8_t *)from;
}

/* Hosts of CUDA are little-endian. */
static inline void store_bits(void *to, uint64_t bits, size_t size) {
    if (size == 4)
        memcpy(to, &bits, 4);
    else if (size == 8)
        memcpy(to, &bits, 8);
    else if (size == 2)
        memcpy(to, &bits, 2);
    else
        memcpy(to, &bits, 1);
}

/* What the low bits are as a number of this type. */
static inline wt_wide as_integer(const wt_type_info *type, uint64_t bits) {
    const size_t spare = 64 - 8 * type->size;
    return type->kind == WT_SIGNED ? (wt_wide)((int64_t)(bits << spare) >> spare) : (wt_wide)(bits << spare >> spare);
}

static inline wt_wide load_integer(const wt_type_info *type, const void *from) {
    return as_integer(type, load_bits(from, type->size));
}

static inline void store_integer(const wt_type_info *type, void *to, wt_wide value) {
    store_bits(to, (uint64_t)value, type->size);
}

typedef union real_bits {
    uint64_t bits;
    double full;
    uint32_t single_bits;
    float single;
} real_bits;

/* What a 16-bit float's exponent lacks of a double's, in its place. */
static inline uint64_t half_rebias(int fraction_bits) {
    return (1024ULL - (1 << (14 - fraction_bits))) << fraction_bits;
}

/* Whether a 16-bit float without its sign is finite, and neither zero nor subnormal. */
static inline bool is_normal_half(uint64_t size, int fraction_bits) {
    return size - (1ULL << fraction_bits) < 0x8000ULL - (2ULL << fraction_bits);
}

static inline double load_real(const wt_type_info *type, const void *from) {
    const uint64_t bits = load_bits(from, type->size), size = bits & 0x7fff;
    const int fraction_bits = type->fraction_bits;
    if (type->size != 2)
        return type->size == 4 ? (real_bits){.single_bits = (uint32_t)bits}.single : (real_bits){bits}.full;
    if (!is_normal_half(size, fraction_bits))
        return wt_load_real(type, from);
    return (real_bits){bits >> 15 << 63 | (size + half_rebias(fraction_bits)) << (52 - fraction_bits)}.full;
}

static inline void store_real(const wt_type_info *type, void *to, double value) {
    const uint64_t bits = (real_bits){.full = value}.bits;
    if (type->size != 2) {
        store_bits(to, type->size == 4 ? (real_bits){.single = (float)value}.single_bits : bits, type->size);
        return;
    }
    const int shift = 52 - type->fraction_bits;
    const uint64_t rounded = ((bits << 1 >> 1) + (1ULL << (shift - 1)) - 1 + (bits >> shift & 1)) >> shift;
    const uint64_t size = rounded - half_rebias(type->fraction_bits);
    if (is_normal_half(size, type->fraction_bits))
        store_bits(to, bits >> 63 << 15 | size, 2);
    else
        wt_store_real(type, to, value);
}

/* Rounding up to a power of two, for numbers of at most 2^63. */
#pragma once

#include <stdint.h>

/* The least n for which 2^n is no less than `number`. */
static inline int wt_ceil_log2(uint64_t number) {
    return number > 1 ? 64 - __builtin_clzll(number - 1) : 0;
}

static inline uint64_t wt_ceil_power(uint64_t number) {
    return 1ULL << wt_ceil_log2(number);
}

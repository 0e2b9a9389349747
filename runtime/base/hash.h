/* The 128-bit hash that names kernels, plans and users' code. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct wt_hash {
    uint64_t low, high;
} wt_hash;

enum { WT_HASH_TEXT_SIZE = 33 };

wt_hash wt_hash_bytes(const void *bytes, size_t size);

/* The hash of `earlier` followed by `text`. NULL hashes differently from "". */
wt_hash wt_hash_more(wt_hash earlier, const char *text);

/* 32 hexadecimal digits. */
void wt_hash_text(wt_hash hash, char text[WT_HASH_TEXT_SIZE]);

static inline bool wt_hash_equal(wt_hash a, wt_hash b) {
    return a.low == b.low && a.high == b.high;
}

#include "runtime/base/hash.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

wt_hash wt_hash_bytes(const void *bytes, size_t size) {
    const XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (wt_hash){hash.low64, hash.high64};
}

wt_hash wt_hash_more(wt_hash earlier, const char *text) {
    const wt_hash both[2] = {earlier, text ? wt_hash_bytes(text, strlen(text)) : (wt_hash){0}};
    return wt_hash_bytes(both, sizeof both);
}

void wt_hash_text(wt_hash hash, char text[WT_HASH_TEXT_SIZE]) {
    snprintf(text, WT_HASH_TEXT_SIZE, "%016" PRIx64 "%016" PRIx64, hash.high, hash.low);
}

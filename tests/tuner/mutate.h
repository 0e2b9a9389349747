/* Seeded damage to a sound input, for fuzzing. */
#pragma once

#include "tune/workloads/job.h"

#include <string.h>

/* Replaces, inserts or removes up to four bytes, and returns the new size. `bytes` needs room for four more. */
static inline size_t mutate(char *bytes, size_t size, uint64_t seed) {
    static const char likely[] = "0123456789^*_-+.,:ekmsx ()'<>|";
    for (uint64_t change = 0; change <= seed % 4 && size; change++) {
        const uint64_t bits = job_random(seed, change);
        const size_t place = (bits >> 32) % size;
        if (bits % 3 == 0) {
            memmove(bytes + place, bytes + place + 1, --size - place);
            continue;
        }
        if (bits % 3 == 1)
            memmove(bytes + place + 1, bytes + place, size++ - place);
        bytes[place] = (char)(bits & 16 ? (int)(bits >> 8 & 255) : likely[(bits >> 8) % (sizeof likely - 1)]);
    }
    return size;
}

/* What wt_aggregate shares with a weighted wt_histogram, whose problems are of the same family. */
#pragma once

#include "runtime/calls/call.h"

/* Whether a column cannot be loaded four items, or 16 bytes, at a time. */
static inline bool wt_splits_vectors(const void *column, wt_element element) {
    return (uintptr_t)column & (element.size < 4 ? 4 * element.size - 1 : 15);
}

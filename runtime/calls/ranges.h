/* Prepares a call for every size in a range. The sizes at which its plan changes are found by bisection, so this knows
 * no family's thresholds. */
#pragma once

#include "runtime/base/hints.h"
#include "warptune.h"

enum { WT_MAX_RANGES = 2 };

/* `*size` is at first the greatest, and takes on values `step` apart, down to `least`. */
typedef struct wt_size_range {
    const char *name;
    uint64_t *size;
    uint64_t least, step;
} wt_size_range;

/* Prepares the call at the sizes that `args` now has. */
typedef wt_status wt_prepare_once(wt_handle *handle, const void *args);

wt_status wt_prepare_ranges(wt_handle *handle, wt_prepare_once *prepare, const void *args, const wt_size_range *ranges,
                            size_t range_count);

/* Likewise for a typed call, whose `args` hold `*count` and any `*segments` and `*inner`. */
wt_status wt_prepare_counts(wt_handle *handle, wt_prepare_once *prepare, const void *args, uint64_t least,
                            uint64_t *count, wt_segments *segments, const uint64_t *inner);

/* Every plan that is prepared passes through here. */
void wt_note_prepared(const void *plan);

/* Point to those fields of any call's struct, or are NULL if it lacks them. */
#define WT_FIELD_IN(args, call, field) call##_args * : (void *)((char *)(args) + offsetof(call##_args, field))
#define WT_SEGMENTS_OF(args)                                                                                           \
    _Generic(args,                                                                                                     \
        WT_FIELD_IN(args, wt_reduce_segments, segments),                                                               \
        WT_FIELD_IN(args, wt_scan_segments, segments),                                                                 \
        WT_FIELD_IN(args, wt_sort, segments),                                                                          \
        WT_FIELD_IN(args, wt_top_k, segments),                                                                         \
        WT_FIELD_IN(args, wt_kth, segments),                                                                           \
        default: NULL)
#define WT_INNER_OF(args)                                                                                              \
    _Generic(args,                                                                                                     \
        WT_FIELD_IN(args, wt_reduce_segments, inner),                                                                  \
        WT_FIELD_IN(args, wt_scan_segments, inner),                                                                    \
        default: NULL)

/* The segments of the calls that order items. They are optional, and are by a length or by offsets. */
#pragma once

#include "runtime/calls/call.h"

/* A description's field `by` lists its words in this order. */
typedef enum { WT_WHOLE, WT_BY_LENGTH, WT_BY_OFFSETS } wt_cut;

typedef struct wt_bounds {
    wt_cut by;
    wt_element marks;    /* the offsets' type */
    uint64_t length;     /* by a length: of every segment but the last, from 1 to the count */
    uint64_t segments;   /* 1 for a whole array, even an empty one */
    uint64_t boundaries; /* how many offsets are read */
} wt_bounds;

/* For any call with offsets: checks their type, which it gives, and the number of segments. */
wt_status wt_check_offsets(const wt_segments *segments, wt_element *offset);

/* `count` is at most WT_MAX_COUNT. The caller takes the array of offsets. */
wt_status wt_take_bounds(const wt_segments *segments, uint64_t count, wt_bounds *taken);

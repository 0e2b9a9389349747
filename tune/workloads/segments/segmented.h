/* The segments workload. Its spec has the fields of combiner.h, device_count, nullable, and:
 *
 *   by        offsets, length or keys
 *   marks     the offsets' or keys' type
 *   lengths   even: all of `length`; random: 0 to twice `length`; power: floor(4 / u), at most 2^20;
 *             mixed: stretches of empty, tiny, middling and giant segments; hollow: `length` items each, and in the
 *             middle as many empty segments as there are items
 *   mean      short, medium, long, longer or huge: the class, as in a problem, that sets `length` if none is given
 *   margins   the offsets leave out items at both ends
 *   dense     the call has `inner`, by default 1. `length` is by default all the rows that the count fills, and the
 * count is cut to whole slabs. The classes of a problem stand in for sides that are not given. indices   4 or 8: the
 * bytes of an index, for argmin and argmax and the flags scans, exclusive, in_place, over_keys, out_keys and no_out */
#pragma once

#include "described/segments/shape.h"
#include "tune/workloads/combiner.h"
#include "tune/workloads/extent.h"
#include "tune/workloads/segments/functions.h"

typedef enum { LENGTHS_EVEN, LENGTHS_RANDOM, LENGTHS_POWER, LENGTHS_MIXED, LENGTHS_HOLLOW } segmented_lengths;

typedef struct segmented {
    combiner with;
    job_extent extent;
    segments_shape shape;
    segmented_lengths lengths;
    wt_type marks;
    uint64_t length, inner; /* `inner` is as in the call */
    uint64_t segments;      /* of all the items, whatever the count on the device */
    bool margins;
    int out; /* the slot: IN or MARKS when a scan overwrites its items or its keys */
} segmented;

/* Draws the job's segments from its seed, and returns how many there are. Unless it is NULL, `bounds` gets their starts
 * and then the last one's end. By keys, none is empty. */
uint64_t segmented_draw(const job *, uint64_t *bounds);

/* Sets `inner` and `length`, and cuts the job's count. */
wt_status segmented_read_sides(job *, segmented *);

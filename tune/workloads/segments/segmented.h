/* The segments workload. Its spec has the fields of combiner.h, device_count, and:
 *
 *   by        offsets, length or keys
 *   marks     the offsets' or keys' type
 *   lengths   even: all of `length`; random: 0 to twice `length`; power: floor(4 / u), at most 2^20;
 *             mixed: stretches of empty, tiny, middling and giant segments; hollow: `length` items each, and in the
 *             middle as many empty segments as there are items
 *   mean      short, medium, long, longer or huge: the class, as in a problem, that sets `length` if none is given
 *   margins   the offsets leave out items at both ends
 *   and the flags scans, exclusive, in_place, over_keys and out_keys */
#pragma once

#include "described/segments/shape.h"
#include "tune/workloads/combiner.h"
#include "tune/workloads/extent.h"

typedef enum { LENGTHS_EVEN, LENGTHS_RANDOM, LENGTHS_POWER, LENGTHS_MIXED, LENGTHS_HOLLOW } segmented_lengths;

typedef struct segmented {
    combiner with;
    job_extent extent;
    segments_shape shape;
    segmented_lengths lengths;
    wt_type marks;
    uint64_t length;
    uint64_t segments; /* of all the items, whatever the count on the device */
    bool margins;
    int out; /* the slot: IN or MARKS when a scan overwrites its items or its keys */
} segmented;

/* Draws the job's segments from its seed, and returns how many there are. Unless it is NULL, `bounds` gets their starts
 * and then the last one's end. By keys, none is empty. */
uint64_t segmented_draw(const job *, uint64_t *bounds);

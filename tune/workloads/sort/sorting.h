/* The sort workload. Its spec has `type`, the fields of keys.h, device_count, and:
 *
 *   by           whole, length or offsets
 *   values       the bytes of the value that each key has; those of 1, 2, 4 and 8 are integers, and the others structs
 *   value_align  makes the values structs, in arrays that have just this alignment
 *   indices      the bytes of each of out_indices, 4 or 8
 *   and the flags descending, no_keys (there is no `out`) and in_place (for keys and values) */
#pragma once

#include "described/sort/shape.h"
#include "tune/workloads/extent.h"
#include "tune/workloads/keys.h"

typedef struct sorting {
    sort_shape shape;
    wt_type type, value_type, index_type;
    int data;
    job_extent extent;
    keys_segments segments;
    int out, out_values; /* the slots: IN and VALUES in place */
} sorting;

/* The reference. */
void sorting_expect(job *);

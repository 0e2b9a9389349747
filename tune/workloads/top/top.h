/* The top workload. Its spec has the fields of keys.h and of the problem, device_count, and:
 *
 *   k            for wt_top_k; without it, the problem's `kept`
 *   indices      the type of out_indices, if the call has them
 *   no_out       it has no `out`
 *   rank_count   for wt_kth; without it, the problem's `ranks`. The ranks are drawn, and some are out of range.
 *   fractions    1: the fractions cut the items into rank_count + 1 equal parts; 2: they are drawn, with ranks near 0
 *   full_rows    by a length, the items past the last full row are left out */
#pragma once

#include "described/top/shape.h"
#include "tune/workloads/extent.h"
#include "tune/workloads/keys.h"

typedef struct top_job {
    top_shape shape;
    job_extent extent;
    keys_segments segments;
    int data;
    bool is_kth, has_fractions;
    int64_t ranks[WT_MAX_RANKS];
    double fractions[WT_MAX_RANKS];
} top_job;

/* The CPU reference. */
void top_expect(job *);

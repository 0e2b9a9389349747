/* A histogram job's state, which the benchmark's CUB calls read too. */
#pragma once

#include "described/histogram/shape.h"
#include "tune/workloads/extent.h"
#include "tune/workloads/histogram/axis.h"

enum { HISTOGRAM_MAX_CHANNELS = 4 };

typedef struct histogram_case {
    wt_type type;
    wt_type edge_type; /* of the edges, or of bounds on the device; otherwise 0 */
    uint32_t channels, counted;
    axis axes[HISTOGRAM_MAX_CHANNELS];
    wt_scalar lower, upper;
    job_extent extent;
    bool has_edges, per_channel, accumulate;
    int data;
} histogram_case;

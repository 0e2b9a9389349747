/* The axes workload: the segments workload, always with `inner`. */
#include "described/axes/job.h"
#include "tune/workloads/segments/functions.h"

const workload axes_workload = {
    .name = "axes", .cases = axes_cases, .base_spec = "by=length dense=1", SEGMENTED_FUNCTIONS};

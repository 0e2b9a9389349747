/* What a process's first call costs, measured in a fresh process whose context is already made. */
#pragma once

#include "tune/measure/gpu.h"
#include "tune/workloads/job.h"

/* The hidden command that such a process runs. */
#define FIRST_CALL_COMMAND "-first-call"

typedef struct first_call_cost {
    double microseconds; /* from before the handle is made until the call returns */
    double host_bytes;   /* what the process's resident memory grew by */
} first_call_cost;

enum { FIRST_CALLS = 6 };

/* The processes make their contexts together, and then their calls: the even ones, and after those the odd ones, one at
 * a time. Each has the database and the cache that its `options` name. Each call is checked afterwards. */
wt_status measure_first_calls(const workload *family, const char *spec, uint64_t count, gpu_choice gpu,
                              const wt_options options[FIRST_CALLS], first_call_cost costs[FIRST_CALLS]);

/* What the workloads `segments` and `axes` are both made of. */
#pragma once

#include "tune/workloads/job.h"

/* The bytes of a job's state. */
enum { SEGMENTED_BYTES = 2048 };

wt_status segmented_define(job *);
void segmented_fill(job *);
void segmented_expect(job *);
wt_status segmented_call(const job *, wt_handle *, void *const *device);
void segmented_show_sizes(const job *, char text[WT_RECORD_SIZE]);
#define SEGMENTED_FUNCTIONS                                                                                            \
    .state_size = SEGMENTED_BYTES, .define = segmented_define, .fill = segmented_fill, .expect = segmented_expect,     \
    .call = segmented_call, .show_sizes = segmented_show_sizes

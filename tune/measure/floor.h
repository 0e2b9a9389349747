/* The floor: the fastest plain kernel that only reads and writes so many bytes. It has its own memory. */
#pragma once

#include "tune/measure/timer.h"

typedef struct floor_probe floor_probe;

/* The timer must outlive the probe. Its kernels are cached in `store`, which may be NULL. */
wt_status floor_create(timer *, const wt_store *store, floor_probe **made);
void floor_destroy(floor_probe *);

/* Tries every shape of the kernel on job_traffic's bytes, and gives the fastest, ready for timer_measure. It lasts
 * until the next fit. Bytes within 1% of some that were fitted lately get the same shape again, without the trials. */
wt_status floor_fit(floor_probe *, timer_mode, uint64_t read, uint64_t written, timed *fastest);

/* A plain launch of one block that moves nothing. It too lasts until the next fit. */
wt_status floor_bare_launch(floor_probe *, timed *bare);

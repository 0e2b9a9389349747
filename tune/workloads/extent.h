/* Which of a job's items count, for the families whose calls take these fields:
 *
 *   device_count=1   two thirds of the items, by a count on the device; with 2, a count there that is too large
 *   nullable=1       a validity bitmap with a quarter of the items null; with 2, all of them
 *   rows=1           rows of `row_length` items, `row_gap` items apart */
#pragma once

#include "tune/workloads/job.h"

/* The slots that it declares. */
enum { SLOT_DEVICE_COUNT = JOB_MAX_ARRAYS - 1, SLOT_VALIDITY = JOB_MAX_ARRAYS - 2 };

enum { EXTENT_NULLS = 1, EXTENT_ROWS = 2 };

typedef struct job_extent {
    uint64_t count;  /* the items that the call works on */
    uint64_t length; /* the items that `in` must hold, gaps and all */
    uint64_t validity_first_bit;
    uint64_t row_length, row_pitch; /* in items; 0 without rows */
    int64_t device_count, nullable;
} job_extent;

/* `features` says which of the EXTENT_ fields the family has, beside device_count. */
job_extent extent_read(job *, unsigned features);

/* Likewise, and declares its arrays. */
job_extent extent_define(job *, unsigned features);

/* Fills its own arrays, and spreads the first `count` items of arrays[0] over the rows. */
void extent_fill(job *, const job_extent *);

/* Item `index` of arrays[0], or NULL if it is null. */
static inline const void *extent_item(const job *self, const job_extent *extent, uint64_t index) {
    const uint64_t bit = extent->validity_first_bit + index;
    if (extent->nullable && !(((const uint8_t *)self->arrays[SLOT_VALIDITY].data)[bit / 8] >> bit % 8 & 1))
        return NULL;
    if (extent->row_length)
        index = index / extent->row_length * extent->row_pitch + index % extent->row_length;
    return job_item(&self->arrays[0], self->arrays[0].data, index);
}

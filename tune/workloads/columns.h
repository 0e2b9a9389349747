/* A job's further columns, of random bytes. Its spec has the fields of gen/columns.lua:
 *
 *   width16, width8, width4, width2, width1    how many columns have items of each size
 *   structs                                    how many have structs: of `size` bytes, or else of a size that gives the
 *                                              problem its `piece` and `struct_bytes` */
#pragma once

#include "tune/workloads/job.h"

enum { JOB_MAX_COLUMNS = 10 };

typedef struct job_column {
    const char *name;
    wt_element element;
    size_t skew;
    int in, out[3]; /* slots; 0 for an output that it lacks */
} job_column;

typedef struct job_columns {
    size_t count;
    job_column at[JOB_MAX_COLUMNS];
    int next_slot, end_slot; /* of those that it may still declare */
} job_columns;

/* Reads the fields, which count one column of `own_width` bytes too many, unless that is 0. */
wt_status columns_define(job *, job_columns *, size_t own_width);

/* Declares one of a column's arrays, and gives its slot. */
wt_status columns_declare(job *, job_columns *, const job_column *, const char *name, job_role, uint64_t length,
                          int *slot);

void columns_fill(const job *, const job_columns *);

/* The list for the call, given the job's arrays on the device. */
void columns_list(const job_columns *, void *const *device, wt_column list[JOB_MAX_COLUMNS]);

/* The user's own data, from a .npy file or a raw one. */
#pragma once

#include "tune/workloads/job.h"

typedef struct input_file {
    const char *path;
    wt_type type;    /* 0 for a raw file */
    bool big_endian; /* its items' bytes need turning round */
    bool encoded;    /* it is text, or of a packed format, so only its bytes can pass for items */
    uint64_t start, bytes;
} input_file;

/* Reads the header, if there is one. A file that is no use gives WT_BAD_ARGUMENT and the reason. */
wt_status input_describe(const char *path, input_file *);

/* `*types` has bit t for each wt_type t that was asked for. Leaves the one that the file's items are taken as. */
wt_status input_settle_type(const input_file *, uint32_t *types);

/* The count that the file's data comes to in a job like this one, or why it does not fit. */
wt_status input_count(const input_file *, const job *, uint64_t *count);

/* Replaces a job's items with the file's: the first of them, or all of them over and over. */
wt_status input_fill(const input_file *, job *);

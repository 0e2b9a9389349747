/* The arguments of the scan kernels. */
#ifndef WT_SCAN_ARGS_H
#define WT_SCAN_ARGS_H

typedef struct scan_args {
    scratch_args scratch;
    void *out;
    void *out_total; /* or null */
    input_args input;
    scalar_args init;
} scan_args;

#endif

/* The arguments of the reduce kernels. */
#ifndef WT_REDUCE_ARGS_H
#define WT_REDUCE_ARGS_H

typedef struct reduce_args {
    scratch_args scratch;
    void *out;
    u64 *out_index;
    input_args input;
    scalar_args init;
} reduce_args;

#endif

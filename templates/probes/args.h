/* The arguments of the kernels that timing needs. C includes this file and the probes' sources start with it, after
 * common/args.h. */
#ifndef WT_PROBES_ARGS_H
#define WT_PROBES_ARGS_H

typedef struct gate_args {
    const volatile u32 *open; /* in host memory */
} gate_args;

/* Lengths are in 16-byte vectors. */
typedef struct traffic_args {
    const void *in;
    void *out; /* has room for one vector even if `written` is 0 */
    u64 read, written;
    u32 tiles;
    u32 read_per_tile, written_per_tile; /* at most VECTORS for each thread */
} traffic_args;

#endif

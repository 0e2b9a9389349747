/* One channel's part of the histogram kernels' arguments. */
#ifndef WT_HISTOGRAM_CHANNEL_H
#define WT_HISTOGRAM_CHANNEL_H

/* A kernel declares only the channels that it counts, so that a launch copies no more. */
#ifndef HISTOGRAM_CHANNELS
#define HISTOGRAM_CHANNELS 4
#endif

typedef struct channel_args {
    void *out;
    u32 bins;
    const void *edges; /* in problems with `edges` */
    union {
        even_rule even;
        struct {
            bound lower, upper;
            const void *device_lower, *device_upper; /* each, unless null, in place of the one above */
        } given;                                     /* in problems with `device_bounds` */
    };
} channel_args;

#endif

/* What policies and kernels need to know of a GPU. */
#pragma once

#include "warptune.h"

/* The first three fields are a device's identity. */
typedef struct wt_device {
    char name[128];
    int arch;         /* 90 for sm_90 */
    int sm_count;     /* those that the context may use */
    int shared_bytes; /* the most shared memory that one block may have */
    int l2_bytes;
} wt_device;

/* Describes the current context's device. */
wt_status wt_current_device(wt_device *device);

/* All the SMs of the current context's device, which may be more than the context may use. */
wt_status wt_count_all_sms(int *count);

/* Makes the primary context of device `ordinal` current on this thread. For programs that own their process. */
wt_status wt_use_device(int ordinal);

/* A nameless, typical device of an architecture, for generating and compiling without a GPU. */
wt_status wt_device_of_arch(int arch, wt_device *device);

/* The GPU that a command works on, and how much of it may be used. */
#pragma once

#include "runtime/cuda/device.h"

/* With --portable, kernels keep to this architecture's instructions. */
enum { PORTABLE_ARCH = 75 };

typedef struct gpu_choice {
    int ordinal;
    int sms; /* in a green context of its own; 0 for the whole GPU */
} gpu_choice;

/* The scratch that a call should stay within. */
static inline uint64_t scratch_allowance(uint64_t input_bytes) {
    return (2 << 20) + input_bytes / 200;
}

/* Makes its context current on this thread. The driver may round `sms` up. */
wt_status use_gpu(gpu_choice);

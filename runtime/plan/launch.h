/* Works out a plan's steps for a call, within the device's limits, and launches them. */
#pragma once

#include "runtime/plan/plan.h"

enum { WT_BUFFER_ALIGNMENT = 256 };

typedef struct wt_launch {
    /* ---- What the call gives. */
    size_t argument_count;
    void *arguments[WT_MAX_ARGUMENTS]; /* each points to a value that kernels may be passed */
    union {
        int64_t values[WT_VALUE_COUNT]; /* for formulas: the call gives slot 0 and its sizes */
        struct {
            int64_t zero;
            uint64_t items, units; /* a typed call's sizes: see gen/steps.lua */
        };
    };
    bool waits; /* no step may start before what precedes it in the stream has ended */

    /* ---- What wt_size_launch adds. */
    unsigned blocks[WT_MAX_STEPS];         /* along x */
    size_t scratch_bytes[WT_REGION_COUNT]; /* if the plan has scratch */
    size_t buffer_bytes;                   /* of all the buffers, each of which is aligned */
    size_t buffer_starts[WT_MAX_BUFFERS];
    char *buffers; /* for the caller to set, unless `buffer_bytes` is 0 */
} wt_launch;

/* Finds each step's kernel in the module. WT_BAD_ARGUMENT if one is not there, does not take what it is passed, or
 * cannot run on the device. */
wt_status wt_prepare_steps(wt_schedule *schedule, CUmodule module, const wt_device *device);

/* The first launch of a kernel with a large stack allocates it, and waits for all the context's work. This does that
 * ahead of time. */
wt_status wt_reserve_stacks(const wt_schedule *schedule);

/* WT_BAD_ARGUMENT if any step is too large, so that none need be launched. */
wt_status wt_size_launch(const wt_schedule *schedule, wt_launch *launch);

/* A kernel's step as one call launches it. */
typedef struct wt_bound_step {
    unsigned grid[3];
    void *parameters[WT_MAX_ARGUMENTS]; /* into the call's arguments, or into `words` */
    int64_t words[WT_MAX_ARGUMENTS];
} wt_bound_step;

/* In these three, `index` is that of a kernel's step. */
bool wt_step_has_blocks(const wt_schedule *schedule, size_t index, const wt_launch *launch);
void wt_bind_step(const wt_schedule *schedule, size_t index, const wt_launch *launch, wt_bound_step *bound);
wt_status wt_launch_step(const wt_schedule *schedule, size_t index, const wt_launch *launch, CUstream stream);

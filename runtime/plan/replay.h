/* Launches a run of a plan's kernels as one CUDA graph. That costs the host a third of one plain launch, however many
 * the kernels, and halves the gaps between them. In each function the run is the steps from `first` up to `end`. */
#pragma once

#include "runtime/plan/launch.h"

enum {
    WT_MAX_REPLAYS = 64, /* of one schedule */
    WT_KEPT_GRAPHS = 256 /* in one context; each takes about 100 KiB of device memory */
};

/* Gives the stream a graph of the run, unless it has one or there is no room. This may wait for all the context's
 * work: driver 580 does so for about one new graph in 40. */
void wt_make_replay(wt_schedule *schedule, size_t first, size_t end, const wt_launch *launch,
                    const wt_context *context);

/* `*launched` is false if the stream has no such graph, and the run is left to the caller. */
wt_status wt_replay(const wt_schedule *schedule, size_t first, size_t end, const wt_launch *launch,
                    const wt_context *context, CUstream stream, bool *launched);

/* For a schedule that is about to be freed. Its graphs are destroyed by this or a later call of this function that is
 * made in their own context, since any other context may have gone. */
void wt_retire_replays(wt_schedule *schedule, const wt_context *current);

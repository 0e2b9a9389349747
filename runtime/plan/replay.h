/* Launches kernels that a stream runs again and again as one CUDA graph. That costs the host a third of one plain
 * launch, however many the kernels, and halves the gaps between them. The process keeps the graphs that were used last.
 */
#pragma once

#include "runtime/plan/launch.h"

/* The call on a stream that first gets a graph. */
enum { WT_FIRST_REPLAYED_CALL = 3 };

/* Launches the plan's steps from `first` up to `end`, which are all kernels, on a stream that is not capturing.
 * `*launched` is false if they have no graph yet, and are left to the caller. */
wt_status wt_replay(const wt_plan *plan, size_t first, size_t end, const wt_launch *launch, const wt_context *context,
                    CUstream stream, bool *launched);

/* Scratch for calls that are captured into graphs. Each captured call has its own, which the graph owns, so that it
 * outlives the handle and no other call can disturb it. */
#pragma once

#include "runtime/plan/generator.h"
#include "runtime/scratch/memory.h"

/* `stream` is being captured. */
wt_status wt_graph_scratch(const wt_context *context, CUstream stream, const size_t bytes[WT_REGION_COUNT],
                           wt_memory regions[WT_REGION_COUNT]);

/* Frees what destroyed graphs have left. Until then, later captures use it again. */
void wt_free_spare_graph_scratch(void);

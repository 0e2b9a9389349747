/* A handle's scratch. It keeps a set of regions for each stream that it has run on, so calls on one stream follow each
 * other in that stream's order, calls on different streams share nothing, and no call waits for the device. The caller
 * holds the handle's lock from wt_take_scratch to wt_mark_scratch. */
#pragma once

#include "runtime/plan/generator.h"
#include "runtime/scratch/memory.h"
#include "templates/common/args.h"

/* Zeroed, with an allocator or none, it is empty. */
typedef struct wt_scratch {
    wt_allocator allocator;
    wt_allocator lender;               /* of buffers; the Python package has one and no `allocator` */
    struct wt_stream_scratch *streams; /* the last used first */
    struct wt_pool *pools;             /* see buffers.h */
} wt_scratch;

/* Points `args` at regions of at least these sizes, for a launch on `stream`, which may be capturing. */
wt_status wt_take_scratch(wt_scratch *scratch, const wt_context *context, CUstream stream,
                          const size_t bytes[WT_REGION_COUNT], scratch_args *args);

/* Follows wt_take_scratch, even one that failed, once the kernel is launched. */
void wt_mark_scratch(wt_scratch *scratch, const wt_context *context);

size_t wt_scratch_size(const wt_scratch *scratch);
void wt_release_scratch(wt_scratch *scratch);

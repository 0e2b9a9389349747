#include "runtime/scratch/scratch.h"

#include "runtime/scratch/graph.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    MAX_STREAMS = 64,      /* beyond these, a new stream takes the place of the one that has been idle longest */
    LEAST_BYTES = 1 << 16, /* enough for most calls, so that regions seldom grow */
    MAX_GROWTHS = 32       /* each at least doubles a region */
};

typedef struct wt_stream_scratch {
    struct wt_stream_scratch *next;
    wt_context context;
    CUstream stream;
    wt_memory regions[WT_REGION_COUNT];
    /* Freeing waits for the device, so outgrown regions stay. Together they are smaller than the newest. */
    wt_memory outgrown[WT_REGION_COUNT * MAX_GROWTHS];
    size_t outgrown_count;
} stream_scratch;

/* This thread's own stream may not be the one that used the memory, but the legacy stream waits for them all. */
static void release_regions(const wt_allocator *allocator, const stream_scratch *ended) {
    CUstream stream = ended->stream == CU_STREAM_PER_THREAD ? CU_STREAM_LEGACY : ended->stream;
    for (size_t k = 0; k < WT_REGION_COUNT; k++)
        wt_release(allocator, stream, &ended->regions[k]);
    for (size_t k = 0; k < ended->outgrown_count; k++)
        wt_release(allocator, stream, &ended->outgrown[k]);
}

/* The caller's allocator runs in the context that it allocated in, and not at all if a reset has taken its memory. */
WT_SELDOM static void destroy(const wt_allocator *allocator, stream_scratch *ended) {
    CUcontext context = ended->context.handle;
    uint64_t id;
    if (!allocator->allocate) {
        release_regions(allocator, ended);
    } else if (wt_context_id(context, &id) == WT_OK && id == ended->context.id &&
               wt_cuda.CtxPushCurrent(context) == CUDA_SUCCESS) {
        release_regions(allocator, ended);
        wt_cuda.CtxPopCurrent(&context);
    }
    free(ended);
}

static bool serves(const stream_scratch *own, const wt_context *context) {
    return own->context.stream_id == context->stream_id && own->context.id == context->id;
}

/* Finds or makes the stream's scratch, and moves it to the front. */
WT_SELDOM static wt_status bring_forward(wt_scratch *scratch, const wt_context *context, CUstream stream) {
    stream_scratch **link = &scratch->streams;
    for (size_t seen = 1; *link && !serves(*link, context); seen++) {
        if (seen == MAX_STREAMS) {
            destroy(&scratch->allocator, *link);
            *link = NULL;
            break;
        }
        link = &(*link)->next;
    }

    stream_scratch *found = *link;
    if (found) {
        *link = found->next;
    } else {
        found = malloc(sizeof *found);
        if (!found)
            return wt_out_of_memory();
        *found = (stream_scratch){.context = *context, .stream = stream};
    }
    found->next = scratch->streams;
    scratch->streams = found;
    return WT_OK;
}

static wt_status grow(const wt_allocator *allocator, stream_scratch *own, const size_t bytes[WT_REGION_COUNT]) {
    for (size_t region = 0; region < WT_REGION_COUNT; region++) {
        const wt_memory old = own->regions[region];
        if (!WT_RARELY(old.bytes < bytes[region]))
            continue;
        WT_TRY(wt_allocate(allocator, own->stream, MAX(bytes[region], LEAST_BYTES), &own->regions[region]));
        if (old.bytes)
            own->outgrown[own->outgrown_count++] = old;
    }
    return WT_OK;
}

static scratch_args point_at(const wt_memory regions[WT_REGION_COUNT]) {
    return (scratch_args){.zeroed = regions[WT_REGION_ZEROED].start,
                          .tagged = regions[WT_REGION_TAGGED].start,
                          .plain = regions[WT_REGION_PLAIN].start,
                          .tagged_words = regions[WT_REGION_TAGGED].bytes / sizeof(u64)};
}

wt_status wt_take_scratch(wt_scratch *scratch, const wt_context *context, CUstream stream,
                          const size_t bytes[WT_REGION_COUNT], scratch_args *args) {
    if (WT_RARELY(context->capturing)) {
        wt_memory regions[WT_REGION_COUNT];
        WT_TRY(wt_graph_scratch(context, stream, bytes, regions));
        *args = point_at(regions);
        return WT_OK;
    }

    if (WT_RARELY(!scratch->streams || !serves(scratch->streams, context)))
        WT_TRY(bring_forward(scratch, context, stream));
    stream_scratch *own = scratch->streams;
    WT_TRY(grow(&scratch->allocator, own, bytes));
    *args = point_at(own->regions);
    return WT_OK;
}

size_t wt_scratch_size(const wt_scratch *scratch) {
    size_t bytes = 0;
    for (const stream_scratch *own = scratch->streams; own; own = own->next) {
        for (size_t k = 0; k < WT_REGION_COUNT; k++)
            bytes += own->regions[k].bytes;
        for (size_t k = 0; k < own->outgrown_count; k++)
            bytes += own->outgrown[k].bytes;
    }
    return bytes;
}

void wt_release_scratch(wt_scratch *scratch) {
    while (scratch->streams) {
        stream_scratch *ended = scratch->streams;
        scratch->streams = ended->next;
        destroy(&scratch->allocator, ended);
    }
    wt_free_spare_graph_scratch();
}

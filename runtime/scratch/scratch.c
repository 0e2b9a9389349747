#include "runtime/scratch/scratch.h"

#include "runtime/scratch/graph.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    FIRST_STREAMS = 64,    /* those that keep their scratch for good */
    LEAST_BYTES = 1 << 16, /* enough for most calls, so that regions seldom grow */
    MAX_GROWTHS = 32       /* each at least doubles a region */
};

typedef struct wt_stream_scratch {
    struct wt_stream_scratch *next;
    wt_context context;
    CUstream stream;
    /* A stream may be destroyed unseen, so only an event tells that its work has ended. The first streams have none. */
    CUevent idle;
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

static void forget_event(stream_scratch *own) {
    if (own->idle)
        wt_cuda.EventDestroy(own->idle);
    own->idle = NULL;
}

/* If not, its context has gone, and its event too. */
static bool holds_live_memory(const stream_scratch *own) {
    for (size_t k = 0; k < WT_REGION_COUNT; k++)
        if (wt_context_of_memory(&own->regions[k]))
            return true;
    return false;
}

/* The caller's allocator runs in the context that it allocated in, and not at all if a reset has taken its memory. */
WT_SELDOM static void destroy(const wt_allocator *allocator, stream_scratch *ended) {
    CUcontext context = ended->context.handle;
    uint64_t id;
    if (!allocator->allocate) {
        if (holds_live_memory(ended))
            forget_event(ended);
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

/* The first of this context's sets whose work has ended, or the list's end. Those of contexts that have gone go too. */
static stream_scratch **find_idle(wt_scratch *scratch, const wt_context *context) {
    for (stream_scratch **link = &scratch->streams;;) {
        stream_scratch *own = *link;
        const bool is_here = own && own->context.id == context->id;
        if (!own || (is_here && own->idle && wt_cuda.EventQuery(own->idle) == CUDA_SUCCESS))
            return link;
        if (is_here || holds_live_memory(own)) {
            link = &own->next;
        } else {
            *link = own->next;
            free(own);
        }
    }
}

static wt_status add_set(stream_scratch **end, bool has_event) {
    stream_scratch *made = calloc(1, sizeof *made);
    if (!made)
        return wt_out_of_memory();
    const wt_status status = has_event ? WT_CUDA(EventCreate, &made->idle, CU_EVENT_DISABLE_TIMING) : WT_OK;
    if (status == WT_OK)
        *end = made;
    else
        free(made);
    return status;
}

/* The driver's free would wait for the device, so a later stream takes over a set that is idle, or gets one more. */
static wt_status find_or_add_idle(wt_scratch *scratch, const wt_context *context, stream_scratch ***link) {
    CUstreamCaptureMode mode;
    WT_TRY(wt_relax_capture(&mode));
    *link = find_idle(scratch, context);
    const wt_status status = **link ? WT_OK : add_set(*link, true);
    wt_restore_capture(mode);
    return status;
}

/* Finds or makes the stream's scratch, and moves it to the front. */
WT_SELDOM static wt_status bring_forward(wt_scratch *scratch, const wt_context *context, CUstream stream) {
    size_t others = 0;
    stream_scratch **link = &scratch->streams, **last = link;
    for (; *link && !serves(*link, context); others++)
        last = link, link = &(*link)->next;

    if (!*link && others >= FIRST_STREAMS && scratch->allocator.allocate) { /* its release is in stream order */
        link = last;
        destroy(&scratch->allocator, *link);
        *link = NULL;
        others--;
    }
    if (!*link)
        WT_TRY(others < FIRST_STREAMS ? add_set(link, false) : find_or_add_idle(scratch, context, &link));

    stream_scratch *found = *link;
    *link = found->next;
    found->context = *context;
    found->stream = stream;
    found->next = scratch->streams;
    scratch->streams = found;
    return WT_OK;
}

static wt_status grow(const wt_allocator *allocator, stream_scratch *own, const size_t bytes[WT_REGION_COUNT]) {
#pragma GCC unroll 3
    for (size_t region = 0; region < WT_REGION_COUNT; region++) {
        const wt_memory old = own->regions[region];
        if (!WT_RARELY(old.bytes < bytes[region]))
            continue;
        WT_TRY(wt_allocate(allocator, own->stream, wt_power_of_two_from(MAX(bytes[region], LEAST_BYTES)),
                           &own->regions[region]));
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
    const wt_status status = grow(&scratch->allocator, own, bytes);
    *args = point_at(own->regions);
    if (WT_RARELY(status != WT_OK) && !args->zeroed && !args->tagged && !args->plain) {
        scratch->streams = own->next;
        forget_event(own);
        free(own);
    }
    return status;
}

/* An event that missed some work would hand the set on too soon, so the set then stays with its stream. */
WT_SELDOM static void record_use(stream_scratch *own) {
    if (wt_cuda.EventRecord(own->idle, own->stream) != CUDA_SUCCESS)
        forget_event(own);
}

void wt_mark_scratch(wt_scratch *scratch, const wt_context *context) {
    stream_scratch *own = scratch->streams;
    if (own && WT_RARELY(own->idle) && !context->capturing && serves(own, context))
        record_use(own);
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

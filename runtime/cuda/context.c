#include "runtime/cuda/context.h"

#include <stdatomic.h>

/* It is retained for good, as the CUDA runtime does: releasing it could destroy it under pending work. A reset leaves
 * it inactive until it is retained again. */
static wt_status primary_context(CUcontext *context) {
    static _Atomic(CUcontext) retained;
    CUdevice device;
    unsigned flags;
    int active;
    WT_TRY(WT_CUDA(DeviceGet, &device, 0));
    WT_TRY(WT_CUDA(DevicePrimaryCtxGetState, device, &flags, &active));
    *context = retained;
    if (!*context || !active) {
        WT_TRY(WT_CUDA(DevicePrimaryCtxRetain, context, device));
        retained = *context;
    }
    return WT_OK;
}

/* A stream's id is never used again, so what the driver once said of its context holds for good. */
typedef struct known_stream {
    unsigned long long id;
    CUstream stream;
    CUcontext context;
    uint64_t context_id;
} known_stream;

enum { KNOWN_STREAMS = 16 };

/* The driver does not promise that a green context's id differs from its primary one's, but its handle does. */
wt_status wt_context_id(CUcontext context, uint64_t *id) {
    unsigned long long drivers = 0;
    const wt_status status = WT_CUDA(CtxGetId, context, &drivers);
    *id = drivers + (uintptr_t)context * 0x9e3779b97f4a7c15;
    return status;
}

static wt_status identify_context(CUstream stream, known_stream *found) {
    if (!wt_is_default_stream(stream))
        WT_TRY(WT_CUDA(StreamGetCtx, stream, &found->context));
    return wt_context_id(found->context, &found->context_id);
}

static wt_status identify(CUstream stream, wt_context *context) {
    static _Thread_local known_stream known[KNOWN_STREAMS];
    known_stream found = {.stream = stream, .context = context->handle};

    /* This comes first: asking a capturing stream for its id would invalidate the capture. */
    CUstreamCaptureStatus capture;
    WT_TRY(WT_CUDA(StreamIsCapturing, stream, &capture));
    context->capturing = capture != CU_STREAM_CAPTURE_STATUS_NONE;
    if (context->capturing) {
        WT_TRY(identify_context(stream, &found));
    } else {
        WT_TRY(WT_CUDA(StreamGetId, stream, &found.id));
        known_stream *place = &known[found.id % KNOWN_STREAMS];
        /* A default stream's id says nothing sure of its context: a green one need not have such a stream. */
        if (place->stream == stream && place->id == found.id && !wt_is_default_stream(stream))
            found = *place;
        else
            WT_TRY(identify_context(stream, &found));
        *place = found;
    }
    context->handle = found.context;
    context->id = found.context_id;
    context->stream_id = found.id;
    return WT_OK;
}

static wt_status push(wt_context *context) {
    WT_TRY(WT_CUDA(CtxPushCurrent, context->handle));
    context->pushed = true;
    return WT_OK;
}

static wt_status enter(CUstream stream, wt_context *context) {
    WT_TRY(WT_CUDA(CtxGetCurrent, &context->handle));
    if (!context->handle) {
        WT_TRY(wt_is_default_stream(stream) ? primary_context(&context->handle)
                                            : WT_CUDA(StreamGetCtx, stream, &context->handle));
        WT_TRY(push(context));
    }
    CUcontext current = context->handle;
    WT_TRY(identify(stream, context));
    return context->handle == current ? WT_OK : push(context);
}

wt_status wt_enter_context(CUstream stream, wt_context *context) {
    WT_TRY(wt_open_driver());
    context->pushed = false;
    const wt_status status = enter(stream, context);
    if (status != WT_OK)
        wt_leave_context(context);
    return status;
}

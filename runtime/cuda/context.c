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

wt_status wt_enter_context(CUstream stream, wt_context *context) {
    CUcontext current;
    WT_TRY(wt_open_driver());
    WT_TRY(WT_CUDA(CtxGetCurrent, &current));

    CUcontext wanted = current;
    if (stream && stream != CU_STREAM_LEGACY && stream != CU_STREAM_PER_THREAD)
        WT_TRY(WT_CUDA(StreamGetCtx, stream, &wanted));
    else if (!current)
        WT_TRY(primary_context(&wanted));

    unsigned long long id;
    WT_TRY(WT_CUDA(CtxGetId, wanted, &id));
    *context = (wt_context){id, wanted != current};
    return context->pushed ? WT_CUDA(CtxPushCurrent, wanted) : WT_OK;
}

void wt_leave_context(const wt_context *context) {
    CUcontext popped;
    if (context->pushed)
        wt_cuda.CtxPopCurrent(&popped);
}

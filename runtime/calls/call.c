/* The path of every call, from its checked fields to its launch. */
#include "runtime/calls/call.h"

#include "runtime/plan/launch.h"

static wt_status check_apart(const wt_call *call) {
    const unsigned same = WT_SAME_ITEMS | WT_SAME_VALUES | WT_SAME_COUNT | WT_SAME_SCALAR;
    for (const wt_span *a = call->spans; a < call->spans + call->span_count; a++)
        for (const wt_span *b = call->spans; b < a; b++)
            if (a->start < b->end && b->start < a->end && (a->use | b->use) & WT_WRITTEN &&
                !(a->start == b->start && a->use & b->use & same))
                return wt_refuse("%s overlaps %s", a->name, b->name);
    return WT_OK;
}

static wt_status clear_outputs(const wt_call *call, CUstream stream) {
    for (const wt_span *span = call->spans; span < call->spans + call->span_count; span++)
        if (span->use & WT_CLEARED)
            WT_TRY(WT_CUDA(MemsetD8Async, span->start, 0, span->end - span->start, stream));
    return WT_OK;
}

static wt_status run_in_context(wt_handle *handle, const wt_context *context, CUstream stream, wt_call *call,
                                scratch_args *kernel_args) {
    const wt_plan *plan;
    wt_launch launch;
    WT_TRY(wt_find_plan(&handle->settings, context, &call->signature, &plan));
    WT_TRY(wt_size_launch(plan, call->items, call->units, &launch));

    pthread_mutex_lock(&handle->lock);
    handle->last_plan = plan;
    wt_status status = wt_take_scratch(&handle->scratch, context, stream, launch.scratch_bytes, kernel_args);
    if (status == WT_OK && !call->prepare && plan->geometry.clear_outputs)
        status = clear_outputs(call, stream);
    if (status == WT_OK && !call->prepare)
        status = wt_launch_kernel(plan, launch.blocks, stream, kernel_args);
    pthread_mutex_unlock(&handle->lock);
    return status;
}

wt_status wt_run(wt_handle *handle, wt_call *call, scratch_args *kernel_args) {
    WT_TRY(check_apart(call));
    if (handle->described) {
        wt_signature_problem(&call->signature, handle->described);
        return WT_OK;
    }

    CUstream stream = handle->stream;
    wt_context context;
    WT_TRY(wt_enter_context(stream, &context));
    const wt_status status = run_in_context(handle, &context, stream, call, kernel_args);
    wt_leave_context(&context);
    return status;
}

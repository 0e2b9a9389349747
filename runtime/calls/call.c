/* The path of every call, from its checked fields to its plan. */
#include "runtime/calls/call.h"

#include "runtime/calls/steps.h"
#include "runtime/calls/tuning.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* An output may lie between the input's rows, but not on one. */
WT_SELDOM static wt_status check_rows(const wt_call *call) {
    const wt_input *input = call->rows;
    const uint64_t stride = input->row_stride, row_bytes = input->row_length * call->item.size * (input->channels ?: 1);
    const uintptr_t in = (uintptr_t)input->in, end = wt_rows_end(call);
    for (const wt_span *span = call->spans; span < call->spans + call->span_count; span++) {
        if (!(span->use & WT_WRITTEN) || span->start < in || span->start >= end)
            continue;
        const uint64_t column = (span->start - in) % stride;
        if (column < row_bytes || column + (span->end - span->start) > stride)
            return wt_refuse("%s overlaps in", span->name);
    }
    return WT_OK;
}

wt_status wt_check_apart(const wt_call *call) {
    const unsigned same = WT_SAME_ITEMS | WT_SAME_VALUES | WT_SAME_COUNT | WT_SAME_SCALAR;
    for (const wt_span *a = call->spans + 1; a < call->spans + call->span_count; a++)
        for (const wt_span *b = call->spans; b < a; b++)
            if (WT_RARELY((a->start < b->end) & (b->start < a->end)) && (a->use | b->use) & WT_WRITTEN &&
                !(a->start == b->start && a->use & b->use & same))
                return wt_refuse("%s overlaps %s", a->name, b->name);
    return WT_RARELY(call->rows) ? check_rows(call) : WT_OK;
}

WT_SELDOM static wt_status tune_first(wt_handle *handle, const wt_context *context, CUstream stream, wt_call *call) {
    const wt_plan *plan;
    if (call->prepare)
        return WT_OK;
    WT_TRY(wt_hold_plan(&handle->settings, context, &call->signature, &plan));
    const wt_status status = wt_tune_call(handle, context, stream, call, plan);
    wt_release_plan(plan);
    return status;
}

WT_SELDOM static wt_status run_inner(wt_handle *handle, const wt_context *context, CUstream stream, wt_call *call) {
    const wt_plan *plan;
    wt_settings unpinned = handle->settings;
    if (*unpinned.forced) {
        *unpinned.forced = '\0';
        wt_hash_settings(&unpinned);
    }
    WT_TRY(wt_hold_plan(&unpinned, context, &call->signature, &plan));
    const wt_status status = wt_run_plan(handle, context, stream, plan, call);
    wt_release_plan(plan);
    return status;
}

static wt_status run_in_context(wt_handle *handle, const wt_context *context, CUstream stream, wt_call *call) {
    const wt_plan *plan;
    if (WT_RARELY(call->inner))
        return run_inner(handle, context, stream, call);
    if (WT_RARELY(atomic_load_explicit(&handle->tuning, memory_order_relaxed)))
        WT_TRY(tune_first(handle, context, stream, call));
    WT_TRY(wt_hold_plan(&handle->settings, context, &call->signature, &plan));
    const wt_status status = wt_run_plan(handle, context, stream, plan, call);
    /* The handle keeps one hold on its last plan, for wt_policy. */
    const bool is_last = atomic_load_explicit(&handle->last_plan, memory_order_relaxed) == plan;
    wt_release_plan(is_last ? plan : atomic_exchange(&handle->last_plan, plan));
    return status;
}

/* The calls for tables write this text on their stack, so a described problem gets a copy that lasts. */
WT_SELDOM static wt_status keep_text(const char **text) {
    static _Atomic(struct kept_text *) latest;
    struct kept_text {
        struct kept_text *earlier;
        char text[];
    } *kept = latest;
    if (!*text)
        return WT_OK;
    while (kept && strcmp(kept->text, *text) != 0)
        kept = kept->earlier;
    if (!kept) {
        const size_t bytes = strlen(*text) + 1;
        kept = malloc(sizeof *kept + bytes);
        if (!kept)
            return wt_out_of_memory();
        memcpy(kept->text, *text, bytes);
        kept->earlier = latest;
        while (!atomic_compare_exchange_weak(&latest, &kept->earlier, kept)) {
        }
    }
    *text = kept->text;
    return WT_OK;
}

wt_status wt_run_call(wt_handle *handle, wt_call *call) {
    WT_TRY(wt_check_apart(call));
    if (WT_RARELY(handle->described)) {
        if (call->inner)
            return WT_OK;
        wt_signature_problem(&call->signature, handle->described);
        return keep_text(&handle->described->code[WT_TEXT_MAP]);
    }

    CUstream stream = handle->stream;
    wt_context context;
    WT_TRY(wt_enter_context(stream, &context));
    const wt_status status = run_in_context(handle, &context, stream, call);
    wt_leave_context(&context);
    return status;
}

/* The path of every call, from its checked fields to its launch. */
#include "runtime/calls/call.h"

#include "runtime/calls/tuning.h"
#include "runtime/scratch/buffers.h"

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

WT_SELDOM static wt_status clear(const wt_schedule *schedule, const wt_parameter *target, const wt_call *call,
                                 CUstream stream) {
    if (target->from == WT_FROM_BUFFER) {
        const CUdeviceptr start = wt_address(call->launch.buffers) + call->launch.buffer_starts[target->index];
        const size_t bytes = (size_t)wt_operand_value(schedule->buffers[target->index], call->launch.values);
        return bytes ? WT_CUDA(MemsetD8Async, start, 0, bytes, stream) : WT_OK;
    }
    for (const wt_span *span = call->spans; span < call->spans + call->span_count; span++)
        if (wt_span_argument(span) == target->index)
            WT_TRY(WT_CUDA(MemsetD8Async, span->start, 0, span->end - span->start, stream));
    return WT_OK;
}

/* A step may leave zeroed scratch for a later one to put back. */
WT_SELDOM static wt_status abandon_steps(const wt_schedule *schedule, const wt_call *call, CUstream stream,
                                         wt_status status) {
    const size_t bytes = schedule->has_scratch ? call->launch.scratch_bytes[WT_REGION_ZEROED] : 0;
    if (bytes)
        wt_cuda.MemsetD8Async(wt_address(((const scratch_args *)call->launch.arguments[0])->zeroed), 0, bytes, stream);
    return status;
}

WT_SELDOM static wt_status run_each_step(const wt_schedule *schedule, wt_call *call, CUstream stream) {
    for (size_t k = 0; k < schedule->step_count; k++) {
        const wt_step *step = &schedule->steps[k];
        const wt_status status = step->function ? wt_launch_step(schedule, k, &call->launch, stream)
                                                : clear(schedule, step->parameters, call, stream);
        if (status != WT_OK)
            return k > 0 ? abandon_steps(schedule, call, stream, status) : status;
    }
    return WT_OK;
}

/* Every plan launches a kernel, so that is what a lone step does. */
static wt_status run_steps(const wt_schedule *schedule, wt_call *call, CUstream stream) {
    if (WT_RARELY(call->prepare))
        return WT_OK;
    return WT_RARELY(schedule->step_count > 1) ? run_each_step(schedule, call, stream)
                                               : wt_launch_step(schedule, 0, &call->launch, stream);
}

/* What wt_with_buffer holds for this thread's inner call. */
static _Thread_local wt_memory lent;

WT_SELDOM static wt_status run_with_buffers(wt_handle *handle, const wt_context *context, CUstream stream,
                                            const wt_schedule *schedule, wt_call *call) {
    wt_launch *launch = &call->launch;
    if (call->prepare)
        return WT_OK;
    const bool borrows = call->inner && launch->buffer_bytes <= lent.bytes;
    if (borrows)
        launch->buffers = lent.start;
    else
        WT_TRY(wt_take_buffers(&handle->scratch, context, stream, launch->buffer_bytes, &launch->buffers));
    wt_status status = handle->poisons_buffers
                           ? WT_CUDA(MemsetD8Async, wt_address(launch->buffers), 0xff, launch->buffer_bytes, stream)
                           : WT_OK;
    if (status == WT_OK)
        status = run_each_step(schedule, call, stream);
    const wt_status returned =
        borrows ? WT_OK : wt_return_buffers(&handle->scratch, context, stream, launch->buffer_bytes, launch->buffers);
    return returned ?: status;
}

/* Driver 580 can stall for good when a stream is destroyed with a dependent launch pending. The legacy stream never is.
 * A graph may be launched on any stream, and has streams of its own, so no promise covers a capture. */
static bool may_start_early(const wt_handle *handle, const wt_context *context, CUstream stream) {
    return wt_is_legacy_stream(stream) || (handle->streams_outlive_work && !context->capturing);
}

/* Scratch is pointed to by the start of a typed call's one argument. */
static wt_status run_plan(wt_handle *handle, const wt_context *context, CUstream stream, const wt_plan *plan,
                          wt_call *call) {
    const wt_schedule *schedule = plan->schedule;
    wt_launch *launch = &call->launch;
    WT_TRY(wt_size_launch(schedule, launch));
    atomic_store_explicit(&handle->buffer_bytes, launch->buffer_bytes, memory_order_relaxed);
    launch->waits = !may_start_early(handle, context, stream);
    if (WT_RARELY(call->prepare))
        wt_note_prepared(plan);
    if (WT_RARELY(context->capturing))
        WT_TRY(wt_share_plan_with_graph(plan, stream));
    else if (WT_RARELY(call->prepare))
        WT_TRY(wt_reserve_stacks(schedule));
    if (!schedule->has_scratch && !WT_RARELY(launch->buffer_bytes))
        return run_steps(schedule, call, stream);

    pthread_mutex_lock(&handle->lock);
    wt_status status = WT_OK;
    if (schedule->has_scratch)
        status = wt_take_scratch(&handle->scratch, context, stream, launch->scratch_bytes, launch->arguments[0]);
    if (status == WT_OK)
        status = WT_RARELY(launch->buffer_bytes) ? run_with_buffers(handle, context, stream, schedule, call)
                                                 : run_steps(schedule, call, stream);
    wt_mark_scratch(&handle->scratch, context);
    pthread_mutex_unlock(&handle->lock);
    return status;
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
    const wt_status status = run_plan(handle, context, stream, plan, call);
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
    const wt_status status = run_plan(handle, context, stream, plan, call);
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

WT_SELDOM wt_status wt_with_buffer(wt_handle *handle, size_t bytes, size_t inner_bytes,
                                   wt_status (*use)(void *, char *), void *context) {
    CUstream stream = handle->stream;
    wt_context entered;
    char *memory = NULL;
    WT_TRY(wt_enter_context(stream, &entered));
    pthread_mutex_lock(&handle->lock);
    wt_status status = wt_take_buffers(&handle->scratch, &entered, stream, bytes, &memory);
    pthread_mutex_unlock(&handle->lock);
    if (status == WT_OK) {
        lent = (wt_memory){.start = memory + bytes - inner_bytes, .bytes = inner_bytes};
        status = use(context, memory);
        lent = (wt_memory){0};
        pthread_mutex_lock(&handle->lock);
        const wt_status returned = wt_return_buffers(&handle->scratch, &entered, stream, bytes, memory);
        pthread_mutex_unlock(&handle->lock);
        status = status ?: returned;
    }
    wt_leave_context(&entered);
    return status;
}

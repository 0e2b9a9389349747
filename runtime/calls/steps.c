#include "runtime/calls/steps.h"

#include "runtime/plan/replay.h"
#include "runtime/scratch/buffers.h"

#include <stdatomic.h>
#include <sys/param.h>
#include <time.h>

enum {
    EARLY_REPLAY_ITEMS = 1 << 19, /* past this, dependent launches gain more than a graph does */
    LAUNCH_NANOSECONDS = 3000,    /* of the host's time */
    KEPT_BUFFER_BYTES = 2 << 20
};

typedef struct run {
    wt_handle *handle;
    const wt_context *context;
    CUstream stream;
    const wt_plan *plan;
    wt_call *call;
} run;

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
WT_SELDOM static wt_status abandon_steps(const run *self, wt_status status) {
    const wt_launch *launch = &self->call->launch;
    const size_t bytes = self->plan->schedule->has_scratch ? launch->scratch_bytes[WT_REGION_ZEROED] : 0;
    if (bytes)
        wt_cuda.MemsetD8Async(wt_address(((const scratch_args *)launch->arguments[0])->zeroed), 0, bytes, self->stream);
    return status;
}

static int64_t now_in_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* When this thread's last launch returned. */
static _Thread_local int64_t launched_at;

/* The driver does not promise that a graph made of nodes keeps to a green context's SMs. */
static bool may_replay(const run *self) {
    return self->handle->replays && !self->context->capturing && !self->plan->is_on_share;
}

/* A graph that follows a plain launch starts 1 us late. Several kernels win that back. A lone one is replayed only when
 * calls come so close together that no other launch fits between them. */
static bool gains_by_replay(const run *self, size_t first, size_t end) {
    const wt_launch *launch = &self->call->launch;
    if (!launch->waits && self->plan->schedule->steps[first].dependent && launch->items > EARLY_REPLAY_ITEMS)
        return false;
    size_t kernels = 0;
    for (size_t k = first; end - first > 1 && k < end; k++)
        kernels += wt_step_has_blocks(self->plan->schedule, k, launch);
    return kernels > 1 || now_in_nanoseconds() - launched_at < LAUNCH_NANOSECONDS;
}

/* The end of the run of kernels that starts at `first`. A clear is a run by itself. */
static size_t end_of_run(const wt_schedule *schedule, size_t first) {
    size_t end = first + 1;
    while (schedule->steps[first].function && end < schedule->step_count && schedule->steps[end].function)
        end++;
    return end;
}

WT_SELDOM static void make_replays(const run *self) {
    wt_schedule *schedule = self->plan->schedule;
    for (size_t first = 0; first < schedule->step_count; first = end_of_run(schedule, first))
        if (schedule->steps[first].function)
            wt_make_replay(schedule, first, end_of_run(schedule, first), &self->call->launch, self->context);
}

static wt_status run_kernels(const run *self, size_t first, size_t end) {
    const wt_launch *launch = &self->call->launch;
    bool launched = false;
    if (may_replay(self) && gains_by_replay(self, first, end))
        WT_TRY(wt_replay(self->plan->schedule, first, end, launch, self->context, self->stream, &launched));
    for (size_t k = first; !launched && k < end; k++)
        WT_TRY(wt_launch_step(self->plan->schedule, k, launch, self->stream));
    launched_at = now_in_nanoseconds();
    return WT_OK;
}

static wt_status run_steps(const run *self) {
    const wt_schedule *schedule = self->plan->schedule;
    for (size_t first = 0, end; !self->call->prepare && first < schedule->step_count; first = end) {
        const wt_step *step = &schedule->steps[first];
        end = end_of_run(schedule, first);
        const wt_status status = step->function ? run_kernels(self, first, end)
                                                : clear(schedule, step->parameters, self->call, self->stream);
        if (WT_RARELY(status != WT_OK))
            return end > 1 ? abandon_steps(self, status) : status;
    }
    return WT_OK;
}

/* What wt_with_buffer holds for this thread's inner call. */
static _Thread_local wt_memory lent;

WT_SELDOM static wt_status run_with_buffers(const run *self) {
    wt_launch *launch = &self->call->launch;
    wt_scratch *scratch = &self->handle->scratch;
    if (self->call->prepare)
        return WT_OK;
    const bool borrows = self->call->inner && launch->buffer_bytes <= lent.bytes;
    if (borrows)
        launch->buffers = lent.start;
    else
        WT_TRY(wt_take_buffers(scratch, self->context, self->stream, launch->buffer_bytes, &launch->buffers));
    wt_status status = WT_OK;
    if (self->handle->poisons_buffers)
        status = WT_CUDA(MemsetD8Async, wt_address(launch->buffers), 0xff, launch->buffer_bytes, self->stream);
    if (status == WT_OK)
        status = run_steps(self);
    const wt_status returned =
        borrows ? WT_OK
                : wt_return_buffers(scratch, self->context, self->stream, launch->buffer_bytes, launch->buffers);
    return returned ?: status;
}

/* Taking memory from the pool and giving it back costs the GPU 0.65 us, and the pool would keep it anyway. So small
 * buffers follow the plain scratch. Poisoned ones stay apart, so that a checker sees their true ends. */
static bool keeps_buffers(const run *self) {
    const wt_handle *handle = self->handle;
    return self->call->launch.buffer_bytes <= KEPT_BUFFER_BYTES && !handle->scratch.lender.allocate &&
           !handle->poisons_buffers && !self->context->capturing && !self->call->inner;
}

/* Scratch is pointed to by the start of a typed call's one argument. */
static wt_status run_with_memory(const run *self) {
    wt_launch *launch = &self->call->launch;
    const bool has_scratch = self->plan->schedule->has_scratch, keeps = launch->buffer_bytes && keeps_buffers(self);
    size_t bytes[WT_REGION_COUNT] = {0};
    if (has_scratch)
        __builtin_memcpy(bytes, launch->scratch_bytes, sizeof bytes);
    const size_t buffers_start = roundup(bytes[WT_REGION_PLAIN], WT_BUFFER_ALIGNMENT);
    if (keeps)
        bytes[WT_REGION_PLAIN] = buffers_start + launch->buffer_bytes;
    scratch_args unused, *taken = has_scratch ? launch->arguments[0] : &unused;
    if (has_scratch || keeps)
        WT_TRY(wt_take_scratch(&self->handle->scratch, self->context, self->stream, bytes, taken));
    if (keeps)
        launch->buffers = (char *)taken->plain + buffers_start;
    return launch->buffer_bytes && !keeps ? run_with_buffers(self) : run_steps(self);
}

/* Driver 580 can stall for good when a stream is destroyed with a dependent launch pending. The legacy stream never is.
 * A graph may be launched on any stream, and has streams of its own, so no promise covers a capture. */
static bool may_start_early(const wt_handle *handle, const wt_context *context, CUstream stream) {
    return wt_is_legacy_stream(stream) || (handle->streams_outlive_work && !context->capturing);
}

wt_status wt_run_plan(wt_handle *handle, const wt_context *context, CUstream stream, const wt_plan *plan,
                      wt_call *call) {
    const run self = {handle, context, stream, plan, call};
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
    /* Making a graph can wait for other work, as a first call may. */
    if (WT_RARELY(call->may_wait || call->signature.is_new || self.handle->makes_graphs) && may_replay(&self))
        make_replays(&self);
    if (!schedule->has_scratch && !WT_RARELY(launch->buffer_bytes))
        return run_steps(&self);

    pthread_mutex_lock(&handle->lock);
    const wt_status status = run_with_memory(&self);
    wt_mark_scratch(&handle->scratch, context);
    pthread_mutex_unlock(&handle->lock);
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

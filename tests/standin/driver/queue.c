/* The streams' pending work. It runs as late as the rules allow, so a missing wait shows as a wrong result. */
#include "driver.h"

enum { MAX_PENDING = 1024 };

static operation_list pending = TAILQ_HEAD_INITIALIZER(pending);
static int pending_count;
static unsigned long long last_number;

operation *make_operation(CUresult (*run)(const operation *), const void *payload, size_t bytes) {
    operation *work = malloc(sizeof *work + bytes);
    *work = (operation){.run = run, .payload_bytes = bytes};
    if (bytes)
        memcpy(work->payload, payload, bytes);
    return work;
}

operation *copy_operation(const operation *work) {
    return memcpy(malloc(sizeof *work + work->payload_bytes), work, sizeof *work + work->payload_bytes);
}

static void run_needed(void) {
    for (operation *work = TAILQ_FIRST(&pending), *next; work; work = next) {
        next = TAILQ_NEXT(work, link);
        if (!work->needed)
            continue;
        if (work->run && !work->context->fault)
            work->context->fault = work->run(work);
        TAILQ_REMOVE(&pending, work, link);
        pending_count--;
        free(work);
    }
}

void finish_all(void) {
    for (operation *work = TAILQ_FIRST(&pending); work; work = TAILQ_NEXT(work, link))
        work->needed = true;
    run_needed();
}

static bool must_precede(const operation *earlier, const operation *later) {
    const bool implied = (earlier->legacy && later->blocking) || (earlier->blocking && later->legacy);
    return earlier->stream_id == later->stream_id || earlier->number == later->waits_for ||
           (implied && earlier->context == later->context);
}

/* The stream's previous operation brings in all that came before it, except an event that `last` waits for. */
static void need_predecessors(operation *last) {
    for (operation *work = last; (work = TAILQ_PREV(work, operation_list, link));) {
        work->needed |= must_precede(work, last);
        if (work->stream_id == last->stream_id && !last->waits_for)
            return;
    }
}

bool is_pending(unsigned long long number) {
    for (const operation *work = TAILQ_FIRST(&pending); work; work = TAILQ_NEXT(work, link))
        if (work->number == number)
            return true;
    return false;
}

void finish_operation(unsigned long long number) {
    for (operation *work = TAILQ_LAST(&pending, operation_list); work; work = TAILQ_PREV(work, operation_list, link)) {
        work->needed |= work->number == number;
        if (work->needed)
            need_predecessors(work);
    }
    run_needed();
}

CUresult submit(CUstream stream, CUresult (*run)(const operation *), const void *payload, size_t bytes) {
    TRY(refuse_legacy_beside_capture(stream));
    if (pending_count >= MAX_PENDING)
        finish_all();
    TRY(stream->context->fault);
    operation *work = make_operation(run, payload, bytes);
    work->number = ++last_number;
    work->stream_id = stream->id;
    work->context = stream->context;
    work->legacy = stream->legacy;
    work->blocking = !(stream->flags & CU_STREAM_NON_BLOCKING);
    if (stream->capture)
        return capture_operation(stream->capture, work);
    TAILQ_INSERT_TAIL(&pending, work, link);
    pending_count++;
    return CUDA_SUCCESS;
}

unsigned long long last_submitted(void) {
    return last_number;
}

void make_last_wait_for(unsigned long long number) {
    TAILQ_LAST(&pending, operation_list)->waits_for = number;
}

void cancel_operations(CUresult (*run)(const operation *), const void *payload, size_t bytes) {
    for (operation *work = TAILQ_FIRST(&pending); work; work = TAILQ_NEXT(work, link))
        if (work->run == run && memcmp(work->payload, payload, bytes) == 0)
            work->run = NULL;
}

CUresult finish_stream(CUstream stream) {
    TRY(refuse_if_capturing(stream));
    TRY(submit(stream, NULL, NULL, 0));
    finish_operation(last_number);
    return stream->context->fault;
}

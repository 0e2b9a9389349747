/* Times calls with a cold L2 between two events, or back to back by the wall clock. */
#include "tune/measure/timer.h"

#include "tune/measure/probe.h"
#include "tune/workloads/job.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

enum {
    L2_MULTIPLE = 2, /* L2 does not evict in strict order, so reading it once over could leave some of it */
    FLUSH_THREADS = 256,
    FLUSH_VECTORS = 4,
    LEAST_CALLS = 2,
    MOST_CALLS = 256, /* in a stream sample, and so the most copies that one can use */
    STREAM_SAMPLE_MICROSECONDS = 1600,
    WAITED_MICROSECONDS = 10000, /* a call that takes the host so long has waited for the gate to give way */
    HOLDING_FLUSHES = 8
};

const char *const timer_mode_names[TIMER_MODE_COUNT] = {"cold", "stream"};

struct timer {
    CUstream stream;
    probe gate, flush;
    volatile u32 *gate_open;
    uint64_t flush_bytes;
    CUdeviceptr flush_memory;
    CUevent start, end;
};

double timer_now_microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec * 1e-3;
}

/* By reading, since lines left dirty would make the timed call pay for writing them back. */
static wt_status flush_l2(timer *self) {
    traffic_args args = probe_tiles(&self->flush, FLUSH_THREADS, self->flush_bytes, 0);
    args.in = args.out = wt_pointer(self->flush_memory);
    return probe_launch(&self->flush, (probe_grid){args.tiles, FLUSH_THREADS, false}, self->stream, &args);
}

static wt_status launch_gate(timer *self, bool open) {
    *self->gate_open = open;
    return probe_launch(&self->gate, (probe_grid){1, 1, false}, self->stream, &(gate_args){self->gate_open});
}

static wt_status set_up(timer *self, const wt_store *store) {
    wt_device device;
    WT_TRY(wt_current_device(&device));
    self->flush_bytes = roundup((uint64_t)device.l2_bytes * L2_MULTIPLE, PROBE_VECTOR_BYTES);
    WT_TRY(WT_CUDA(StreamCreate, &self->stream, CU_STREAM_NON_BLOCKING));
    WT_TRY(WT_CUDA(MemHostAlloc, (void **)&self->gate_open, sizeof(u32), CU_MEMHOSTALLOC_DEVICEMAP));
    WT_TRY(WT_CUDA(MemAlloc, &self->flush_memory, self->flush_bytes));
    WT_TRY(WT_CUDA(MemsetD8Async, self->flush_memory, 0, self->flush_bytes, self->stream));
    WT_TRY(WT_CUDA(EventCreate, &self->start, CU_EVENT_DEFAULT));
    WT_TRY(WT_CUDA(EventCreate, &self->end, CU_EVENT_DEFAULT));
    WT_TRY(probe_load(&self->gate, store, "gate", 0, false));
    WT_TRY(probe_load(&self->flush, store, "traffic", FLUSH_VECTORS, false));

    /* A kernel's first launch may wait for those that are running, so it must not come behind a shut gate. */
    WT_TRY(launch_gate(self, true));
    WT_TRY(flush_l2(self));
    return WT_CUDA(StreamSynchronize, self->stream);
}

wt_status timer_open(const wt_store *store, timer **made) {
    *made = calloc(1, sizeof **made);
    if (!*made)
        return wt_out_of_memory();
    const wt_status status = set_up(*made, store);
    if (status != WT_OK) {
        timer_close(*made);
        *made = NULL;
    }
    return status;
}

void timer_close(timer *self) {
    if (!self)
        return;
    if (self->stream) {
        wt_cuda.StreamSynchronize(self->stream);
        wt_cuda.StreamDestroy(self->stream);
    }
    if (self->start)
        wt_cuda.EventDestroy(self->start);
    if (self->end)
        wt_cuda.EventDestroy(self->end);
    probe_unload(&self->gate);
    probe_unload(&self->flush);
    if (self->flush_memory)
        wt_cuda.MemFree(self->flush_memory);
    if (self->gate_open)
        wt_cuda.MemFreeHost((void *)self->gate_open);
    free(self);
}

CUstream timer_stream(const timer *self) {
    return self->stream;
}

/* Twice the flush, since a call may not touch all of its footprint. */
size_t timer_copies(const timer *self, uint64_t footprint) {
    return MIN(howmany(2 * self->flush_bytes, MAX(footprint, 1)), MOST_CALLS);
}

static wt_status queue_between_events(timer *self, const timed *subject) {
    WT_TRY(WT_CUDA(EventRecord, self->start, self->stream));
    WT_TRY(subject->call(subject->context, self->stream, 0));
    return WT_CUDA(EventRecord, self->end, self->stream);
}

/* One sample to a gate. With more queued behind it, each reads up to a microsecond high and varies several times as
 * much; and nothing would be saved, since the host queues this one while the flush runs.
 *
 * A call that is found to wait for its stream is held by further flushes instead, which end by themselves. */
static wt_status time_cold_call(timer *self, const timed *subject, bool *waits, double *microseconds) {
    for (int flush = 0; flush < (*waits ? HOLDING_FLUSHES : 1); flush++)
        WT_TRY(flush_l2(self));
    WT_TRY(launch_gate(self, *waits));
    const double start = timer_now_microseconds();
    const wt_status queued = queue_between_events(self, subject);
    *self->gate_open = true;
    *waits |= timer_now_microseconds() - start > WAITED_MICROSECONDS;
    const CUresult ended = wt_cuda.StreamSynchronize(self->stream);
    WT_TRY(queued);
    WT_TRY(wt_driver_status(ended, "cuStreamSynchronize"));
    float milliseconds = 0;
    WT_TRY(WT_CUDA(EventElapsedTime, &milliseconds, self->start, self->end));
    *microseconds = milliseconds * 1e3;
    return WT_OK;
}

/* L2 starts cold, so a copy that the loop meets only once is not in it, however small the copies are. */
static wt_status time_loop(timer *self, const timed *subject, size_t calls, double *microseconds_a_call) {
    WT_TRY(flush_l2(self));
    WT_TRY(WT_CUDA(StreamSynchronize, self->stream));
    const double start = timer_now_microseconds();
    for (size_t call = 0; call < calls; call++)
        WT_TRY(subject->call(subject->context, self->stream, call % MAX(subject->copies, 1)));
    WT_TRY(WT_CUDA(StreamSynchronize, self->stream));
    *microseconds_a_call = (timer_now_microseconds() - start) / (double)calls;
    return WT_OK;
}

/* A sample's length comes from the one before it, or else from a short trial, which for long calls is the sample. */
static wt_status time_stream(timer *self, const timed *subject, const double *before, double *microseconds) {
    if (before)
        *microseconds = *before;
    else
        WT_TRY(time_loop(self, subject, LEAST_CALLS, microseconds));
    const double calls = MIN(MAX(STREAM_SAMPLE_MICROSECONDS / *microseconds, LEAST_CALLS), MOST_CALLS);
    return !before && (size_t)calls == LEAST_CALLS ? WT_OK : time_loop(self, subject, (size_t)calls, microseconds);
}

wt_status timer_measure(timer *self, timer_mode mode, const timed *subjects, size_t subject_count, size_t samples,
                        double *microseconds) {
    bool waits[subject_count + 1];
    memset(waits, 0, sizeof waits);
    for (size_t round = 0; round < samples; round++) {
        /* In one order, a subject would always follow the same one, and a small kernel land on the same SM. */
        const uint64_t dice = job_random(subject_count, round);
        for (size_t turn = 0; turn < subject_count; turn++) {
            const size_t k = ((dice & 1 ? turn : subject_count - turn) + (dice >> 32)) % subject_count;
            double *sample = &microseconds[k * samples + round];
            if (subjects[k].before_sample)
                subjects[k].before_sample(subjects[k].context);
            WT_TRY(mode == TIMER_COLD ? time_cold_call(self, &subjects[k], &waits[k], sample)
                                      : time_stream(self, &subjects[k], round ? sample - 1 : NULL, sample));
        }
    }
    return WT_OK;
}

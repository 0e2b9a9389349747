/* Finds the shape in which the traffic kernel moves a job's bytes fastest. */
#include "tune/measure/floor.h"

#include "tune/measure/probe.h"
#include "tune/measure/summary.h"

#include <stdlib.h>
#include <sys/param.h>

enum { DEPTHS = 4, ALIGNMENT = 256, FINALISTS = 4, MOST_SAMPLES = 9, BARE_THREADS = 128 };
enum { REMEMBERED_FITS = 2048, NEAR_FRACTION = 100, STEADY_BYTES = 256 << 20 };
enum { MOST_GRAPH_BYTES = 32 << 20 }; /* past that, the host keeps ahead of any launch */

static const struct shape {
    unsigned depth; /* a thread has 2^depth vectors in flight */
    unsigned threads;
    unsigned blocks_per_sm;                  /* 0 for a block to each tile */
    enum { PLAIN, DEPENDENT, GRAPH } launch; /* DEPENDENT where the device can */
} shapes[] = {
    {0, 64, 0, DEPENDENT},   {0, 128, 0, DEPENDENT}, {0, 256, 0, DEPENDENT}, {0, 512, 0, DEPENDENT},
    {1, 128, 0, DEPENDENT},  {1, 256, 0, DEPENDENT}, {1, 512, 0, DEPENDENT}, {2, 128, 0, DEPENDENT},
    {2, 256, 0, DEPENDENT},  {2, 512, 0, DEPENDENT}, {3, 256, 0, DEPENDENT}, {2, 256, 4, DEPENDENT},
    {2, 512, 2, DEPENDENT},  {2, 512, 4, DEPENDENT}, {3, 256, 4, DEPENDENT}, {3, 512, 1, DEPENDENT},
    {1, 1024, 2, DEPENDENT}, {0, 128, 0, PLAIN},     {0, 256, 0, PLAIN},     {2, 256, 0, PLAIN},
    {0, 128, 0, GRAPH},      {0, 256, 0, GRAPH},     {1, 256, 0, GRAPH},     {2, 256, 0, GRAPH},
};
enum { SHAPE_COUNT = sizeof shapes / sizeof *shapes };

/* One shape, cut to the bytes at hand. */
typedef struct candidate {
    floor_probe *owner;
    const struct shape *shape;
    const probe *kernel;
    probe_grid grid;
    traffic_args args;
    double microseconds;
} candidate;

typedef struct fit {
    timer_mode mode;
    uint64_t read, written;
    const struct shape *fastest;
} fit;

struct floor_probe {
    timer *clock;
    wt_device device;
    probe kernels[DEPTHS];
    CUdeviceptr memory; /* all zeros: `copies` inputs, each followed by its output */
    uint64_t capacity, input_bytes, copy_bytes;
    size_t copies;
    candidate candidates[SHAPE_COUNT];
    probe_graph graphs[SHAPE_COUNT]; /* by shape */
    fit fits[REMEMBERED_FITS];       /* the latest */
    size_t fit_count;
};

static bool has_dependent_launch(const floor_probe *self) {
    return self->device.arch >= 90;
}

wt_status floor_create(timer *clock, const wt_store *store, floor_probe **made) {
    floor_probe *self = *made = calloc(1, sizeof *self);
    if (!self)
        return wt_out_of_memory();
    self->clock = clock;
    wt_status status = wt_current_device(&self->device);
    for (int depth = 0; depth < DEPTHS && status == WT_OK; depth++)
        status = probe_load(&self->kernels[depth], store, "traffic", 1U << depth, has_dependent_launch(self));
    if (status != WT_OK) {
        floor_destroy(self);
        *made = NULL;
    }
    return status;
}

static void release_memory(floor_probe *self) {
    if (self->memory) {
        wt_cuda.StreamSynchronize(timer_stream(self->clock));
        wt_cuda.MemFree(self->memory);
    }
    self->memory = self->capacity = 0;
}

void floor_destroy(floor_probe *self) {
    if (!self)
        return;
    release_memory(self);
    for (size_t shape = 0; shape < SHAPE_COUNT; shape++)
        probe_graph_release(&self->graphs[shape]);
    for (int depth = 0; depth < DEPTHS; depth++)
        probe_unload(&self->kernels[depth]);
    free(self);
}

static wt_status lay_out_memory(floor_probe *self, timer_mode mode, uint64_t read, uint64_t written) {
    self->input_bytes = roundup(read, ALIGNMENT);
    self->copy_bytes = self->input_bytes + roundup(MAX(written, 1), ALIGNMENT);
    self->copies = mode == TIMER_STREAM ? timer_copies(self->clock, self->copy_bytes) : 1;
    const uint64_t bytes = self->copies * self->copy_bytes;
    if (bytes <= self->capacity)
        return WT_OK;
    release_memory(self);
    WT_TRY(WT_CUDA(MemAlloc, &self->memory, bytes));
    WT_TRY(WT_CUDA(MemsetD8Async, self->memory, 0, bytes, timer_stream(self->clock)));
    self->capacity = bytes;
    return WT_OK;
}

static wt_status launch_candidate(void *context, CUstream stream, size_t copy) {
    candidate *self = context;
    const CUdeviceptr start = self->owner->memory + copy * self->owner->copy_bytes;
    self->args.in = wt_pointer(start);
    self->args.out = wt_pointer(start + self->owner->input_bytes);
    if (self->shape && self->shape->launch == GRAPH)
        return probe_replay(self->kernel, &self->owner->graphs[self->shape - shapes], self->grid, stream, &self->args);
    return probe_launch(self->kernel, self->grid, stream, &self->args);
}

/* Returns how many there are. A shape whose grid would hold every tile is the same as one with a block to each. */
static size_t list_candidates(floor_probe *self, uint64_t read, uint64_t written) {
    size_t count = 0;
    for (const struct shape *shape = shapes; shape < shapes + SHAPE_COUNT; shape++) {
        const probe *kernel = &self->kernels[shape->depth];
        const traffic_args args = probe_tiles(kernel, shape->threads, read, written);
        const unsigned blocks = shape->blocks_per_sm * (unsigned)self->device.sm_count;
        const probe_grid grid = {blocks ? blocks : args.tiles, shape->threads,
                                 shape->launch == DEPENDENT && has_dependent_launch(self)};
        if (blocks < args.tiles && (shape->launch != GRAPH || read + written <= MOST_GRAPH_BYTES))
            self->candidates[count++] = (candidate){self, shape, kernel, grid, args, 0};
    }
    return count;
}

static int by_time(const void *left, const void *right) {
    const double a = ((const candidate *)left)->microseconds, b = ((const candidate *)right)->microseconds;
    return (a > b) - (a < b);
}

/* Times the first `count` candidates, and sorts them with the fastest first. */
static wt_status race(floor_probe *self, timer_mode mode, size_t count, size_t samples) {
    timed subjects[SHAPE_COUNT] = {0};
    double microseconds[SHAPE_COUNT * MOST_SAMPLES];
    for (size_t k = 0; k < count; k++)
        subjects[k] = (timed){launch_candidate, &self->candidates[k], self->copies, NULL};
    WT_TRY(timer_measure(self->clock, mode, subjects, count, samples, microseconds));
    for (size_t k = 0; k < count; k++)
        self->candidates[k].microseconds = summarise_samples(&microseconds[k * samples], samples).median;
    qsort(self->candidates, count, sizeof(candidate), by_time);
    return WT_OK;
}

static bool is_near(const fit *known, uint64_t read, uint64_t written) {
    const uint64_t apart =
        MAX(known->read, read) - MIN(known->read, read) + MAX(known->written, written) - MIN(known->written, written);
    return apart <= (read + written) / NEAR_FRACTION;
}

/* Leaves the fastest as the first candidate. */
static wt_status find_fastest(floor_probe *self, timer_mode mode, uint64_t read, uint64_t written) {
    const size_t count = list_candidates(self, read, written);
    for (const fit *known = self->fits; known < self->fits + MIN(self->fit_count, REMEMBERED_FITS); known++)
        for (size_t k = 0; k < count && known->mode == mode && is_near(known, read, written); k++)
            if (self->candidates[k].shape == known->fastest) {
                self->candidates[0] = self->candidates[k];
                return WT_OK;
            }
    for (size_t k = 0; k < count; k++)
        WT_TRY(launch_candidate(&self->candidates[k], timer_stream(self->clock), 0));

    /* A stream sample is a mean of many calls already, and a long call varies little. */
    const bool is_steady = mode == TIMER_STREAM || read + written >= STEADY_BYTES;
    WT_TRY(race(self, mode, count, is_steady ? 1 : 3));
    WT_TRY(race(self, mode, FINALISTS, is_steady ? 3 : MOST_SAMPLES));
    self->fits[self->fit_count++ % REMEMBERED_FITS] = (fit){mode, read, written, self->candidates[0].shape};
    return WT_OK;
}

static wt_status offer_first_candidate(floor_probe *self, timed *subject) {
    *subject = (timed){launch_candidate, &self->candidates[0], self->copies, NULL};
    return launch_candidate(subject->context, timer_stream(self->clock), 0);
}

wt_status floor_fit(floor_probe *self, timer_mode mode, uint64_t read, uint64_t written, timed *fastest) {
    WT_TRY(lay_out_memory(self, mode, read, written));
    WT_TRY(find_fastest(self, mode, read, written));
    return offer_first_candidate(self, fastest);
}

wt_status floor_bare_launch(floor_probe *self, timed *bare) {
    WT_TRY(lay_out_memory(self, TIMER_COLD, 0, 0));
    const probe *kernel = &self->kernels[0];
    self->candidates[0] =
        (candidate){self, NULL, kernel, {1, BARE_THREADS, false}, probe_tiles(kernel, BARE_THREADS, 0, 0), 0};
    return offer_first_candidate(self, bare);
}

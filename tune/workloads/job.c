/* A job's life: its definition, its problem and its end. */
#include "runtime/calls/call.h"
#include "runtime/calls/internal.h"
#include "tune/workloads/job_private.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static wt_status define(job *self, const char *spec) {
    self->own = calloc(1, sizeof *self->own);
    self->state = calloc(1, self->family->state_size + 1);
    if (!self->own || !self->state)
        return wt_out_of_memory();
    if (self->count > WT_MAX_COUNT)
        return wt_refuse("the count is above the limit of 2^44");
    WT_TRY(job_parse_spec(self, spec));
    self->own->offset = (uint64_t)job_number(self, "offset", 0) % 256;
    self->own->awkward = job_number(self, "awkward", 0);
    self->own->scatter = (uint64_t)job_number(self, "scatter", 0);
    if (job_has_code(self))
        job_word(self, "code", NULL);
    const wt_status status = self->family->define(self);
    return status == WT_OK ? job_finish_spec(self) : status;
}

static wt_status create(job start, const char *spec, job **made) {
    *made = malloc(sizeof **made);
    if (!*made)
        return wt_out_of_memory();
    **made = start;
    const wt_status status = define(*made, spec);
    if (status != WT_OK) {
        job_destroy(*made);
        *made = NULL;
    }
    return status;
}

wt_status job_create(const workload *family, const char *spec, uint64_t count, uint64_t seed, job **made) {
    return create((job){.family = family, .count = count, .seed = seed}, spec, made);
}

wt_status job_create_observed(const workload *family, const wt_problem *problem, uint64_t count, uint64_t seed,
                              job **made) {
    job start = {.family = family, .count = count, .seed = seed};
    if (!start.family)
        return wt_refuse("there is no family '%s'", problem->family);
    memcpy((void *)start.code, (const void *)problem->code, sizeof start.code);
    return create(start, problem->text, made);
}

void job_destroy(job *self) {
    if (!self)
        return;
    if (self->own) {
        job_free_device(self);
        free(self->own->spec);
    }
    for (int slot = 0; slot < JOB_MAX_ARRAYS; slot++) {
        job_release(self->arrays[slot].data);
        job_release(self->arrays[slot].expected);
    }
    free(self->own);
    free(self->state);
    free(self);
}

/* The addresses are made up, but lie as the real ones would. */
wt_status job_problem(const job *self, wt_problem *problem) {
    void *device[JOB_MAX_ARRAYS];
    for (int slot = 0; slot < JOB_MAX_ARRAYS; slot++)
        device[slot] = self->arrays[slot].name ? wt_pointer(((slot + 1ULL) << 56) + job_lead(self, slot)) : NULL;
    wt_handle *handle;
    WT_TRY(wt_create(&handle, NULL));
    wt_describe_calls(handle, problem);
    const wt_status status = self->family->call(self, handle, device);
    wt_destroy(handle);
    return status;
}

const char *job_size_text(const job *self, char text[WT_RECORD_SIZE]) {
    snprintf(text, WT_RECORD_SIZE, "%" PRIu64 " items", self->count);
    if (self->family->show_sizes)
        self->family->show_sizes(self, text);
    return text;
}

size_t job_awkward_counts(const wt_geometry *geometry, uint64_t limit, uint64_t counts[JOB_MAX_COUNTS]) {
    const uint64_t tile = (uint64_t)geometry->tile_items, grid = (uint64_t)geometry->grid_items;
    const uint64_t wanted[] = {0,        1,        15,           17,       131,  tile - 1, tile,
                               tile + 1, 3 * tile, 3 * tile + 7, grid - 1, grid, grid + 1, 2 * grid + tile / 2 + 3};

    size_t count = 0;
    for (size_t k = 0; k < sizeof wanted / sizeof *wanted; k++) {
        const uint64_t next = MIN(wanted[k], limit);
        size_t same = 0;
        while (same < count && counts[same] != next)
            same++;
        if (same == count)
            counts[count++] = next;
    }
    return count;
}

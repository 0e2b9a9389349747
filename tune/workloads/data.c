/* A job's arrays on the host: its inputs, and what its CPU reference expects. */
#include "runtime/base/error.h"
#include "tune/workloads/job_private.h"

#include <string.h>
#include <sys/param.h>

void job_repeat(const job_array *array, uint64_t period, uint64_t count) {
    if (period >= count)
        return;
#pragma omp parallel for schedule(dynamic) if (count > 2 * period)
    for (uint64_t first = period; first < count; first += period)
        memcpy(job_item(array, array->data, first), array->data, MIN(period, count - first) * array->item_size);
}

uint64_t job_equal_periods(const job_array *array, uint64_t periods) {
    uint64_t equal = periods;
#pragma omp parallel for reduction(min : equal) schedule(dynamic) if (periods > 2)
    for (uint64_t period = 1; period < periods; period++)
        if (memcmp(array->data, job_item(array, array->data, period * JOB_PERIOD), JOB_PERIOD * array->item_size) != 0)
            equal = MIN(equal, period);
    return equal;
}

wt_status job_allocate_arrays(job *self, job_role role) {
    for (job_array *array = self->arrays; array < self->arrays + JOB_MAX_ARRAYS; array++) {
        void **items = role == JOB_INPUT ? &array->data : &array->expected;
        if (array->role & role && !*items)
            *items =
                (role == JOB_INPUT && self->family->expect ? job_allocate_unset : job_allocate)(job_bytes(array) + 1);
        if (array->role & role && !*items)
            return wt_out_of_memory();
    }
    return WT_OK;
}

wt_status job_fill(job *self) {
    if (self->own->filled)
        return WT_OK;
    WT_TRY(job_allocate_arrays(self, JOB_INPUT));
    self->family->fill(self);
    self->own->filled = true;
    return WT_OK;
}

wt_status job_expect(job *self) {
    if (self->own->expected || !job_has_cpu_reference(self))
        return WT_OK;
    WT_TRY(job_fill(self));
    WT_TRY(job_allocate_arrays(self, JOB_OUTPUT));
    self->family->expect(self);
    self->own->expected = true;
    return WT_OK;
}

wt_status job_traffic(job *self, uint64_t *read, uint64_t *written) {
    WT_TRY(job_expect(self));
    *read = *written = 0;
    for (const job_array *array = self->arrays; array < self->arrays + JOB_MAX_ARRAYS; array++) {
        *read += array->role & JOB_INPUT ? job_bytes(array) : 0;
        *written += array->role & JOB_OUTPUT ? array->written * array->item_size : 0;
    }
    if (self->family->bytes_read && !job_has_code(self))
        *read = self->family->bytes_read(self);
    return WT_OK;
}

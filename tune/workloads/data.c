/* A job's arrays on the host: its inputs, and what its CPU reference expects. */
#include "runtime/base/error.h"
#include "tune/workloads/job_private.h"

#include <stdlib.h>
#include <sys/mman.h>

/* With small pages, most of the time to fill a large array goes on faults. */
void *job_allocate(size_t bytes) {
    enum { HUGE_PAGE = 2 << 20 };
    char *zeros = calloc(bytes, 1);
    const size_t lead = -(uintptr_t)zeros % HUGE_PAGE;
    if (zeros && bytes > lead + HUGE_PAGE)
        madvise(zeros + lead, bytes - lead, MADV_HUGEPAGE);
    return zeros;
}

wt_status job_allocate_arrays(job *self, job_role role) {
    for (job_array *array = self->arrays; array < self->arrays + JOB_MAX_ARRAYS; array++) {
        void **items = role == JOB_INPUT ? &array->data : &array->expected;
        if (array->role & role && !*items)
            *items = job_allocate(job_bytes(array) + 1);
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

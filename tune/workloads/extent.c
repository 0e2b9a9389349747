#include "tune/workloads/extent.h"

#include <string.h>
#include <sys/param.h>

job_extent extent_read(job *self, unsigned features) {
    job_extent extent = {.count = self->count, .length = self->count};
    extent.device_count = job_number(self, "device_count", 0);
    if (extent.device_count == 1)
        extent.count -= self->count / 3;

    extent.nullable = features & EXTENT_NULLS ? job_number(self, "nullable", 0) : 0;
    extent.validity_first_bit = extent.nullable ? self->seed % 19 : 0;

    if (features & EXTENT_ROWS && job_number(self, "rows", 0)) {
        extent.row_length = (uint64_t)MAX(1, job_number(self, "row_length", 1000));
        extent.row_pitch = extent.row_length + (uint64_t)MAX(0, job_number(self, "row_gap", 3));
        if (self->count)
            extent.length += (self->count - 1) / extent.row_length * (extent.row_pitch - extent.row_length);
    }
    return extent;
}

job_extent extent_define(job *self, unsigned features) {
    const job_extent extent = extent_read(self, features);
    if (extent.device_count)
        job_declare(self, SLOT_DEVICE_COUNT, "device_count", JOB_INPUT, WT_U64, 1);
    if (extent.nullable)
        job_declare(self, SLOT_VALIDITY, "validity", JOB_INPUT, WT_U8,
                    howmany(extent.validity_first_bit + self->count, 8));
    return extent;
}

/* From the last row back, so that none is overwritten before it moves. Gaps get bytes that would show in a result. */
static void spread_rows(job *self, const job_extent *extent) {
    const job_array *in = &self->arrays[0];
    for (uint64_t row = howmany(self->count, extent->row_length); row-- > 1;) {
        const uint64_t first = row * extent->row_length, gap = extent->row_pitch - extent->row_length;
        memmove(job_item(in, in->data, row * extent->row_pitch), job_item(in, in->data, first),
                MIN(extent->row_length, self->count - first) * in->item_size);
        memset(job_item(in, in->data, row * extent->row_pitch - gap), row % 2 ? 0x7f : 0xff, gap * in->item_size);
    }
}

void extent_fill(job *self, const job_extent *extent) {
    if (extent->device_count)
        *(uint64_t *)self->arrays[SLOT_DEVICE_COUNT].data = extent->device_count == 1 ? extent->count : UINT64_MAX;
    const job_array *validity = &self->arrays[SLOT_VALIDITY];
    const uint64_t drawn = extent->nullable ? validity->length : 0;
#pragma omp parallel for if (drawn > 1 << 17)
    for (uint64_t byte = 0; byte < drawn; byte++) {
        const uint64_t random = job_random(~self->seed, byte);
        ((uint8_t *)validity->data)[byte] = extent->nullable == 1 ? (uint8_t)(random | random >> 8) : 0;
    }
    if (extent->row_length)
        spread_rows(self, extent);
}

/* The sides of a job with `inner`. */
#include "runtime/base/error.h"
#include "tune/workloads/segments/segmented.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

/* A side of the problem's class, whose loads have the problem's width. */
static int64_t usual_inner(const segments_shape *shape, size_t size) {
    const bool is_narrowed = shape->width && (size_t)shape->width * size < 16 && shape->width < shape->inner_class / 2;
    return MAX(shape->inner_class, 1) - (is_narrowed ? shape->width : 0);
}

wt_status segmented_read_sides(job *self, segmented *own) {
    const int64_t inner = job_number(self, "inner", usual_inner(&own->shape, own->with.item_size));
    const int64_t length = job_number(self, "length", own->shape.length_class ?: INT64_MAX);
    if (inner < 1 || length < 1 || own->shape.by != BY_LENGTH)
        return wt_fail(WT_BAD_ARGUMENT, "inner and length must be at least 1, and go with by=length");
    own->inner = MIN((uint64_t)inner, MAX(self->count, 2));
    own->length = MIN((uint64_t)length, MAX(self->count / own->inner, 1));
    self->count -= self->count % (own->length * own->inner);
    return WT_OK;
}

void segmented_show_sizes(const job *self, char text[WT_RECORD_SIZE]) {
    const segmented *own = self->state;
    if (own->inner)
        snprintf(text, WT_RECORD_SIZE, "%" PRIu64 " by %" PRIu64 " by %" PRIu64 " items",
                 self->count / own->length / own->inner, own->length, own->inner);
}

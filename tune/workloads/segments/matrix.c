/* The sides of a job with `inner`. */
#include "runtime/base/error.h"
#include "tune/workloads/segments/segmented.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

/* A last side in the class, whose loads have the problem's width. */
static int64_t last_side(int64_t most, int64_t width, const segmented *own) {
    const bool is_short = own->shape.straddles || (size_t)width * own->with.item_size < 16;
    return most - (is_short && width < most / 2 ? width : 0);
}

wt_status segmented_read_sides(job *self, segmented *own) {
    const segments_shape *shape = &own->shape;
    const int64_t inner = job_number(self, "inner", last_side(shape->inner_class ?: 1, shape->width, own));
    const int64_t usual_length = last_side(shape->length_class, inner > 1 ? 0 : shape->width, own);
    const int64_t length = job_number(self, "length", usual_length ?: INT64_MAX);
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

/* The segments workload: its cases, data, reference and calls. */
#include "described/segments/job.h"
#include "runtime/base/error.h"
#include "tune/cli/memory.h"
#include "tune/workloads/items.h"
#include "tune/workloads/segments/segmented.h"

#include <string.h>
#include <sys/param.h>

_Static_assert(sizeof(segmented) <= SEGMENTED_BYTES, "a job has room for its state");

/* One that is in the problem's class of mean length. */
static int64_t usual_length(int mean, size_t item_size) {
    static const size_t bytes[] = {0, 9000, 30000, 100000, 4 << 20};
    return (int64_t)(mean ? bytes[mean] / MAX(item_size, 4) : MIN(37, 1024 / item_size));
}

static wt_status read_spec(job *self, segmented *own) {
    static const char *const lengths_names[] = {"even", "random", "power", "mixed", "hollow", NULL};
    WT_TRY(combiner_define(self, &own->with));
    own->shape = segments_read(self);
    own->lengths = (segmented_lengths)job_choice(self, "lengths", lengths_names);
    own->marks = job_type(self, "marks", WT_I32);
    own->length = (uint64_t)job_number(self, "length", usual_length(own->shape.mean, own->with.item_size));
    if (job_number(self, "dense", own->shape.inner_class))
        WT_TRY(segmented_read_sides(self, own));
    own->extent = extent_define(self, EXTENT_NULLS);
    own->shape.indices = wt_is_indexed(own->with.op) ? own->shape.indices ?: 8 : 0;
    own->margins = job_number(self, "margins", 0);
    own->out = own->shape.scans && job_number(self, "in_place", 0) ? IN : OUT;
    if (own->shape.scans && own->shape.by == BY_KEYS && own->shape.over_keys)
        own->out = MARKS;

    if ((int64_t)own->length < 1 || own->marks == WT_STRUCT)
        return wt_fail(WT_BAD_ARGUMENT, "length must be at least 1, and marks a built-in type");
    if ((own->margins && own->shape.by != BY_OFFSETS) || (own->lengths != LENGTHS_EVEN && own->shape.by == BY_LENGTH))
        return wt_fail(WT_BAD_ARGUMENT, "margins need by=offsets, and by=length has even lengths");
    if (own->shape.exclusive && !own->shape.scans)
        return wt_fail(WT_BAD_ARGUMENT, "exclusive needs scans");
    if (own->out == IN && own->with.type != own->with.out_type)
        return wt_fail(WT_BAD_ARGUMENT, "in_place needs one type");
    if (own->out == MARKS && wt_type_of(own->marks)->size != own->with.result_size)
        return wt_fail(WT_BAD_ARGUMENT, "over_keys needs keys of the results' size");
    return WT_OK;
}

wt_status segmented_define(job *self) {
    segmented *own = self->state;
    WT_TRY(read_spec(self, own));
    own->segments = segmented_draw(self, NULL);
    segments_shape *shape = &own->shape;
    shape->result = combiner_result(&own->with);
    shape->marks = wt_element_of(own->marks);
    shape->count = self->count;
    shape->results = shape->scans ? self->count : own->segments;
    shape->values = shape->results * wt_output_count(own->with.op);
    shape->boundaries = own->segments + 1;
    combiner_declare_items(self, &own->with, self->count);
    segments_declare(self, shape);
    combiner_holds_results(&own->with, &self->arrays[OUT]);
    if (own->out != OUT)
        job_work_in_place(self, OUT, own->out);
    if (own->out == MARKS)
        self->arrays[MARKS].alignment = 0; /* keys lie on a multiple of their size, whatever the results need */
    return WT_OK;
}

/* The caller frees them. */
static uint64_t *draw_bounds(const job *self) {
    const segmented *own = self->state;
    uint64_t *bounds = needed(job_allocate((own->segments + 1) * sizeof *bounds));
    segmented_draw(self, bounds);
    return bounds;
}

/* Neighbours differ, in any of their bytes, and keys come round again. As a float, none is a zero or a NaN. */
static uint64_t key_of(const job *self, uint64_t segment, size_t size) {
    const uint64_t byte = job_random(self->seed + 4, segment / 64) % size;
    return 0x2121212121212121 + ((1 + segment % 7) << 8 * byte);
}

void segmented_fill(job *self) {
    const segmented *own = self->state;
    const job_array *marks = &self->arrays[MARKS];
    combiner_fill(self, &own->with);
    extent_fill(self, &own->extent);
    if (own->shape.by == BY_LENGTH)
        return;

    uint64_t *bounds = draw_bounds(self);
#pragma omp parallel for if (self->count > 1 << 20)
    for (uint64_t segment = 0; segment <= own->segments; segment++) {
        if (own->shape.by == BY_OFFSETS)
            store_bits(job_item(marks, marks->data, segment), bounds[segment], marks->item_size);
        if (own->shape.by != BY_KEYS || segment == own->segments)
            continue;
        const uint64_t key = key_of(self, segment, marks->item_size);
        for (uint64_t k = bounds[segment]; k < bounds[segment + 1]; k++)
            store_bits(job_item(marks, marks->data, k), key, marks->item_size);
    }
    job_release(bounds);
}

/* Where an item lies, if it is counted down one column after another. */
static uint64_t place_of(const segmented *own, uint64_t index) {
    const uint64_t segment = own->inner > 1 ? index / own->length : 0;
    return segment ? (segment / own->inner * own->length + index % own->length) * own->inner + segment % own->inner
                   : index * MAX(own->inner, 1);
}

enum { MOST_COLUMNS = 32 };

/* Adds the items from `first` to `end`, within the count on the device, to the first of `sums`, and those of further
 * columns to the others. A scan also writes their results. */
static void walk(const job *self, uint64_t first, uint64_t end, uint64_t columns, running *sums) {
    const segmented *own = self->state;
    const uint64_t length = MAX(MIN(end, own->extent.count), first) - first;
    running_walk(&(running_lines){self, &own->with, &own->extent, place_of(own, first), length, own->inner ?: 1,
                                  columns, own->shape.scans ? &self->arrays[own->out] : NULL, own->shape.exclusive},
                 sums);
}

static void write_segment(const job *self, uint64_t segment, uint64_t first, const running *total) {
    const segmented *own = self->state;
    const job_array *out = &self->arrays[own->out], *keys = &self->arrays[OUT_KEYS],
                    *indices = &self->arrays[OUT_INDICES];
    if (!own->shape.scans && out->name)
        running_store(&own->with, total, job_item(out, out->expected, segment * wt_output_count(own->with.op)));
    if (indices->name) {
        const uint64_t index =
            total->index == UINT64_MAX ? UINT64_MAX : (total->index - place_of(own, first)) / (own->inner ?: 1);
        memcpy(job_item(indices, indices->expected, segment), &index, indices->item_size);
    }
    if (keys->name)
        memcpy(job_item(keys, keys->expected, segment), job_item(keys, self->arrays[MARKS].data, first),
               keys->item_size);
}

/* Neighbouring columns share cache lines, so they are walked together. `bounds` starts at segment `first`. */
static void expect_together(const job *self, uint64_t first, uint64_t count, const uint64_t *bounds) {
    const segmented *own = self->state;
    running sums[MOST_COLUMNS];
    for (uint64_t k = 0; k < count; k++)
        running_start(&own->with, &sums[k]);
    walk(self, bounds[0], bounds[1], count, sums);
    for (uint64_t k = 0; k < count; k++)
        write_segment(self, first + k, bounds[k], &sums[k]);
}

void segmented_expect(job *self) {
    const segmented *own = self->state;
    job_array *out = &self->arrays[own->out], *keys = &self->arrays[OUT_KEYS], *indices = &self->arrays[OUT_INDICES];
    const uint64_t outputs = wt_output_count(own->with.op);
    uint64_t *bounds = draw_bounds(self), segments = own->segments;
    while (own->shape.by != BY_OFFSETS && segments && bounds[segments - 1] >= own->extent.count)
        segments--;

    const uint64_t inner = own->inner ?: 1, groups = howmany(inner, MOST_COLUMNS); /* in each slab */
#pragma omp parallel for schedule(guided) if (self->count > 1 << 16)
    for (uint64_t group = 0; group < segments / inner * groups; group++) {
        const uint64_t column = inner > 1 ? group % groups * MOST_COLUMNS : 0;
        const uint64_t segment = inner > 1 ? group / groups * inner + column : group;
        expect_together(self, segment, MIN(MOST_COLUMNS, inner - column), bounds + segment);
    }
    if (own->shape.scans && own->margins) {
        running margins[2];
        for (int side = 0; side < 2; side++) {
            running_start(&own->with, &margins[side]);
            walk(self, side ? bounds[segments] : 0, side ? self->count : bounds[0], 1, &margins[side]);
        }
    }
    if (out->name)
        out->written = own->shape.scans ? own->extent.count : segments * outputs;
    keys->written = MIN(keys->length, segments);
    indices->written = MIN(indices->length, segments);
    if (self->arrays[OUT_COUNT].name)
        *(uint64_t *)self->arrays[OUT_COUNT].expected = segments;
    job_release(bounds);
}

static wt_segments segments_of(const segmented *own, const void *marks) {
    if (own->shape.by == BY_OFFSETS)
        return (wt_segments){.offsets = marks, .offset_type = own->marks, .count = own->segments};
    return own->shape.by == BY_KEYS ? (wt_segments){.keys = marks, .key_type = own->marks}
                                    : (wt_segments){.length = own->length};
}

wt_status segmented_call(const job *self, wt_handle *handle, void *const *device) {
    const segmented *own = self->state;
#define SHARED_FIELDS                                                                                                  \
    .type = own->with.type, .in = combiner_in(&own->with, device), .count = self->count, .out = device[own->out],      \
    .op = own->with.op, .out_type = own->with.out_type, .init = combiner_scalar(&own->with, device),                   \
    .segments = segments_of(own, device[MARKS]), .device_count = device[SLOT_DEVICE_COUNT], .code = own->with.code,    \
    .inner = own->inner, .validity = device[SLOT_VALIDITY], .validity_first_bit = own->extent.validity_first_bit
    if (own->shape.scans)
        return wt_scan_segments(handle, &(wt_scan_segments_args){SHARED_FIELDS, .exclusive = own->shape.exclusive});
    return wt_reduce_segments(
        handle, &(wt_reduce_segments_args){SHARED_FIELDS, .out_keys = device[OUT_KEYS], .out_count = device[OUT_COUNT],
                                           .out_indices = device[OUT_INDICES],
                                           .index_type = self->arrays[OUT_INDICES].type, .ddof = own->with.ddof});
#undef SHARED_FIELDS
}

const workload segments_workload = {.name = "segments", .cases = segments_cases, SEGMENTED_FUNCTIONS};

/* The sort workload: its arrays, data and call. */
#include "described/sort/job.h"
#include "runtime/base/error.h"
#include "tune/workloads/sort/sorting.h"

/* WT_STRUCT if there is none. */
static wt_type unsigned_of(int64_t size) {
    return size == 1 ? WT_U8 : size == 2 ? WT_U16 : size == 4 ? WT_U32 : size == 8 ? WT_U64 : WT_STRUCT;
}

static wt_status read_spec(job *self, sorting *own) {
    const sort_shape *shape = &own->shape;
    own->shape = sort_read(self);
    own->type = job_type(self, "type", WT_U32);
    own->value_type = !shape->values ? 0 : shape->value_align ? WT_STRUCT : unsigned_of(shape->values);
    own->index_type = shape->indices ? unsigned_of(shape->indices) : 0;
    own->data = keys_define(self);
    own->extent = extent_define(self, 0);
    if (own->type == WT_STRUCT || shape->values < 0 || shape->values > 16)
        return wt_fail(WT_BAD_ARGUMENT, "type must be a built-in one, and values from 0 to 16");
    if (shape->value_align < 0 || shape->value_align > 8 || shape->value_align & (shape->value_align - 1) ||
        shape->values % (shape->value_align ?: 1))
        return wt_fail(WT_BAD_ARGUMENT, "value_align must be 1, 2, 4 or 8, and divide values");
    if (shape->indices && shape->indices != 4 && shape->indices != 8)
        return wt_fail(WT_BAD_ARGUMENT, "indices must be 0, 4 or 8");
    if (shape->no_keys && !shape->values && !shape->indices)
        return wt_fail(WT_BAD_ARGUMENT, "no_keys needs values or indices");
    return keys_define_segments(self, shape->by, self->count, (uint64_t)shape->row ?: 1000, &own->segments);
}

/* Keys are declared as unsigned, so that their very bits are compared: a NaN's too. */
static wt_status define(job *self) {
    sorting *own = self->state;
    sort_shape *shape = &own->shape;
    WT_TRY(read_spec(self, own));
    shape->item = wt_element_of(unsigned_of((int64_t)wt_type_of(own->type)->size));
    shape->value = (wt_element){wt_type_of(own->value_type), (size_t)shape->values};
    shape->index = wt_element_of(own->index_type);
    shape->marks = wt_element_of(own->segments.marks);
    shape->count = self->count;
    shape->boundaries = own->segments.count + 1;
    job_declare_elements(self, IN, "in", JOB_INPUT, shape->item, self->count);
    sort_declare(self, shape);
    for (int slot = VALUES; slot <= OUT_VALUES && shape->value_align; slot++) {
        self->arrays[slot].skew = (size_t)shape->value_align;
        self->arrays[slot].alignment = 2 * (size_t)shape->value_align;
    }

    const bool in_place = job_number(self, "in_place", shape->overwrites);
    own->out = in_place && !shape->no_keys ? job_work_in_place(self, OUT, IN) : OUT;
    own->out_values = in_place && shape->values ? job_work_in_place(self, OUT_VALUES, VALUES) : OUT_VALUES;
    return WT_OK;
}

static void fill(job *self) {
    const sorting *own = self->state;
    job_array keys = self->arrays[IN];
    keys.type = own->type;
    keys_fill(self, &keys, own->data);
    keys_fill_offsets(self, &own->segments, &self->arrays[OFFSETS]);
    extent_fill(self, &own->extent);

    const job_array *values = &self->arrays[VALUES];
#pragma omp parallel for if (values->length > 1 << 17)
    for (uint64_t k = 0; k < values->length; k++) {
        const uint64_t words[] = {job_random(self->seed + 5, k), ~k};
        copy_item(job_item(values, values->data, k), words, values->item_size);
    }
}

static wt_status call(const job *self, wt_handle *handle, void *const *device) {
    const sorting *own = self->state;
    return wt_sort(handle, &(wt_sort_args){.type = own->type,
                                           .in = device[IN],
                                           .count = self->count,
                                           .out = device[own->out],
                                           .value_type = own->value_type,
                                           .value_size = own->value_type == WT_STRUCT ? own->shape.value.size : 0,
                                           .values = device[VALUES],
                                           .out_values = device[own->out_values],
                                           .out_indices = device[OUT_INDICES],
                                           .out_type = own->index_type,
                                           .segments = keys_call_segments(&own->segments, device[OFFSETS]),
                                           .device_count = device[SLOT_DEVICE_COUNT],
                                           .descending = own->shape.descending});
}

const workload sort_workload = {.name = "sort",
                                .cases = sort_cases,
                                .state_size = sizeof(sorting),
                                .define = define,
                                .fill = fill,
                                .expect = sorting_expect,
                                .call = call,
                                .effort = 3.5};

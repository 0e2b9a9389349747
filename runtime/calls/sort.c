/* wt_sort. */
#include "runtime/calls/sort.h"

#include "described/sort/take.h"
#include "runtime/calls/bounds.h"

enum { MAX_VALUE_SIZE = 16, GREATEST_ROW = 1 << 30, LENGTH_SLOT = 3 /* `length` in gen/sort/schedule.lua */ };

static wt_status take_values(const wt_sort_args *args, sort_shape *shape) {
    if (args->value_type != WT_STRUCT) {
        WT_TRY(wt_take_type("value_type", args->value_type, &shape->value));
        if (args->value_size)
            return wt_refuse("value_size needs value_type WT_STRUCT");
    } else if (args->value_size < 1 || args->value_size > MAX_VALUE_SIZE) {
        return wt_refuse("value_size is %zu, and must be from 1 to %d", args->value_size, MAX_VALUE_SIZE);
    } else {
        shape->value = (wt_element){wt_type_of(WT_STRUCT), args->value_size};
        const uint64_t allowed = args->value_size | 8,
                       met = allowed | (uintptr_t)args->values | (uintptr_t)args->out_values;
        shape->value_align = (met & -met) < (allowed & -allowed) ? (int64_t)(met & -met) : 0;
    }
    shape->values = (int64_t)shape->value.size;
    return WT_OK;
}

/* With no items every array may be NULL, so the types say which outputs there are. */
static wt_status take_outputs(const wt_sort_args *args, sort_shape *shape) {
    const bool is_empty = args->count == 0;
    if (args->out_values || (is_empty && args->value_type))
        WT_TRY(take_values(args, shape));
    if (args->out_indices || (is_empty && args->out_type))
        WT_TRY(
            wt_take_index_type("out_type", args->out_type, "out_indices", shape->length ?: args->count, &shape->index));
    shape->indices = (int64_t)shape->index.size;
    if (!args->out && !shape->values && !shape->indices && !is_empty)
        return wt_refuse("give at least one of out, out_values and out_indices");
    shape->no_keys = !args->out && (shape->values || shape->indices);
    shape->overwrites = !is_empty && (args->out == args->in || (shape->values && args->out_values == args->values));
    return WT_OK;
}

static wt_status run_sort(wt_handle *handle, const wt_sort_args *args, bool inner, bool may_wait) {
    /* The result does not depend on the samples. With new ones for each call, no data is slow twice. */
    static _Thread_local uint64_t calls;
    sort_args kernel = {0};
    wt_call call;
    wt_bounds bounds;
    wt_start_call(&call, "sort", MAX(args->count, args->segments.count), args->prepare);
    call.inner = inner;
    call.may_wait = may_wait;
    const wt_input input = {
        .type = args->type, .in = args->in, .count = args->count, .device_count = args->device_count};
    WT_TRY(wt_take_input(&call, &input, &kernel.input));
    WT_TRY(wt_take_bounds(&args->segments, args->count, &bounds));

    const uint64_t longest = bounds.length ?: args->count, row = MIN(args->segments.length, GREATEST_ROW);
    sort_shape shape = {.item = call.item,
                        .count = args->count,
                        .by = (int)bounds.by,
                        .marks = bounds.marks,
                        .boundaries = bounds.boundaries,
                        .segments = bounds.segments,
                        .length = longest,
                        .row = row ? (int64_t)wt_ceil_power(row) : 0,
                        .large = longest > 1ULL << WT_GREATEST_SIZE_CLASS && longest <= GREATEST_ROW,
                        .huge = longest > GREATEST_ROW,
                        .descending = args->descending,
                        .seed = ++calls * 0x9e3779b97f4a7c15 >> 32};
    WT_TRY(take_outputs(args, &shape));
    const sort_arrays arrays = {args->out, args->values, args->out_values, args->out_indices, args->segments.offsets};
    WT_TRY(sort_take(&call, &kernel, &shape, &arrays));
    call.launch.items = args->count;
    call.launch.units = bounds.segments;
    call.launch.values[LENGTH_SLOT] = (int64_t)longest;
    return wt_run(handle, &call, &kernel.scratch);
}

wt_status wt_sort_inside(wt_handle *handle, const wt_sort_args *args, bool may_wait) {
    return run_sort(handle, args, true, may_wait);
}

static wt_status sort(wt_handle *handle, const wt_sort_args *args) {
    return run_sort(handle, args, false, args->prepare);
}

WT_DEFINE_CALL(wt_sort, sort)

/* wt_unique. */
#include "runtime/calls/select.h"

static wt_status take_values(const wt_unique_args *args, select_shape *shape) {
    if (!args->values && !args->out_values && (!args->value_type || !args->count))
        return WT_OK;
    wt_element element;
    WT_TRY(wt_take_type("value_type", args->value_type, &element));
    shape->values = (int64_t)element.size;
    shape->in_place = args->out_values == args->values;
    return WT_OK;
}

static wt_status unique(wt_handle *handle, const wt_unique_args *args) {
    const wt_input input = {.type = args->type,
                            .in = args->in,
                            .count = args->count,
                            .device_count = args->device_count,
                            .code = &args->code};
    select_args kernel;
    wt_clear_args(&kernel, &kernel.value);
    wt_call call;
    wt_start_call(&call, "select", args->count, args->prepare);
    WT_TRY(wt_take_input(&call, &input, &kernel.input));
    WT_TRY(wt_take_text(&call, WT_TEXT_EQUAL, "equal", args->equal));
    WT_TRY(wt_take_moved_items(&call, &args->code, (uintptr_t)args->out));
    select_shape shape = {.item = call.item, .count = args->count, .test = TEST_UNIQUE, .no_items = !args->out};
    WT_TRY(take_values(args, &shape));
    WT_TRY(wt_take_width(&call, "out_lengths", args->out_lengths, args->out_type, args->count, &shape.lengths));
    const select_arrays arrays = {.out = args->out,
                                  .out_count = args->out_count,
                                  .out_lengths = args->out_lengths,
                                  .values = args->values,
                                  .out_values = args->out_values};
    WT_TRY(select_take(&call, &kernel, &shape, &arrays));
    return wt_run(handle, &call, &kernel.scratch);
}

WT_DEFINE_CALL(wt_unique, unique)

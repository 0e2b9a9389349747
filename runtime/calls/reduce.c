/* wt_reduce. */
#include "described/reduce/take.h"
#include "runtime/calls/operators.h"

static wt_status reduce(wt_handle *handle, const wt_reduce_args *args) {
    const wt_input input = {.type = args->type,
                            .in = args->in,
                            .count = args->count,
                            .device_count = args->device_count,
                            .validity = args->validity,
                            .validity_first_bit = args->validity_first_bit,
                            .row_length = args->row_length,
                            .row_stride = args->row_stride,
                            .code = &args->code,
                            .reader = wt_map_reader(args->type, args->out_type, &args->code)};
    reduce_args kernel;
    wt_clear_args(&kernel, &kernel.init);
    wt_call call;
    wt_start_call(&call, "reduce", args->count, args->prepare);
    WT_TRY(wt_take_input(&call, &input, &kernel.input));
    WT_TRY(wt_take_operator(&call, args->op, args->out_type, (uintptr_t)args->out, &args->init, &args->code));
    WT_TRY(wt_check_reduce_op(&call, args->op, &args->init, args->ddof));
    const bool indexed = WT_RARELY(wt_is_indexed(args->op));
    if (args->out_index && !indexed)
        return wt_refuse("out_index needs op WT_ARGMIN or WT_ARGMAX");
    const reduce_shape shape = {.result = call.result,
                                .results = wt_output_count(args->op),
                                .no_out = indexed && !args->out,
                                .indexed = indexed,
                                .fixed_order =
                                    args->fixed_order && (wt_grouping_shows(&call, args->op) || wt_is_moment(args->op)),
                                .ddof = args->ddof};
    WT_TRY(reduce_take(&call, &kernel, &shape, &(reduce_arrays){args->out, args->out_index, &args->init}));
    if (WT_RARELY(args->init.kind))
        wt_add_word(&call.signature, "init", kernel.init.device ? "device" : "host");
    return wt_run(handle, &call, &kernel.scratch);
}

WT_DEFINE_CALL(wt_reduce, reduce)

/* wt_scan. */
#include "described/scan/take.h"
#include "runtime/calls/operators.h"

static wt_status scan(wt_handle *handle, const wt_scan_args *args) {
    WT_TRY(wt_check_scan_op(args->op));
    const wt_input input = {.type = args->type,
                            .in = args->in,
                            .count = args->count,
                            .device_count = args->device_count,
                            .validity = args->validity,
                            .validity_first_bit = args->validity_first_bit,
                            .code = &args->code,
                            .reader = wt_map_reader(args->type, args->out_type, &args->code)};
    scan_args kernel;
    wt_clear_args(&kernel, &kernel.init);
    wt_call call;
    wt_start_call(&call, "scan", args->count, args->prepare);
    WT_TRY(wt_take_input(&call, &input, &kernel.input));
    /* A struct's alignment is held to the worse of the two outputs. */
    const uintptr_t outputs = (uintptr_t)args->out | (uintptr_t)args->out_total;
    WT_TRY(wt_take_operator(&call, args->op, args->out_type, outputs, &args->init, &args->code));
    const scan_shape shape = {.item = call.item,
                              .result = call.result,
                              .count = args->count,
                              .exclusive = args->exclusive,
                              .fixed_order = args->fixed_order && wt_grouping_shows(&call, args->op)};
    WT_TRY(scan_take(&call, &kernel, &shape, &(scan_arrays){args->out, args->out_total, &args->init}));
    return wt_run(handle, &call, &kernel.scratch);
}

WT_DEFINE_CALL(wt_scan, scan)

/* wt_count_bits and wt_bit_indices. */
#include "described/bits/take.h"
#include "runtime/calls/select.h"

#include <sys/param.h>

/* Leaves `*first_bit` below 8. */
static wt_status take_range(wt_call *call, const void *in, uint64_t *first_bit, uint64_t count,
                            const uint64_t *device_count, input_args *taken) {
    WT_TRY(wt_take_bits(call, "in", &in, first_bit, count, WT_READ));
    taken->items = in;
    taken->count = count;
    return wt_take_device_count(call, device_count, taken);
}

/* Its size classes go by 32-bit words, and its tiles by bytes. */
static wt_status count_bits(wt_handle *handle, const wt_count_bits_args *args) {
    bits_args kernel = {0};
    bits_shape shape = {.first_bit = args->first_bit};
    wt_call call;
    wt_start_call(&call, "bits", howmany(args->count, 32), args->prepare);
    WT_TRY(take_range(&call, args->in, &shape.first_bit, args->count, args->device_count, &kernel.input));
    WT_TRY(bits_take(&call, &kernel, &shape, &(bits_arrays){args->out}));
    wt_add_word(&call.signature, "gives", "count");
    call.launch.items = args->count / 8;
    return wt_run(handle, &call, &kernel.scratch);
}

static wt_status bit_indices(wt_handle *handle, const wt_bit_indices_args *args) {
    if (!args->out_count)
        return wt_refuse("out_count is NULL");
    if (!args->out)
        return count_bits(handle, &(wt_count_bits_args){args->in, args->count, args->out_count, args->first_bit,
                                                        args->device_count, .prepare = args->prepare});
    select_args kernel;
    wt_clear_args(&kernel, &kernel.value);
    select_shape shape = {.count = args->count, .test = TEST_BITS, .first_bit = args->first_bit};
    wt_call call;
    wt_start_call(&call, "bits", args->count, args->prepare);
    WT_TRY(take_range(&call, args->in, &shape.first_bit, args->count, args->device_count, &kernel.input));
    WT_TRY(wt_take_width(&call, "out", args->out, args->out_type, args->count - 1, &shape.indices));
    WT_TRY(select_take(&call, &kernel, &shape, &(select_arrays){.out_bits = args->out, .out_count = args->out_count}));
    wt_add_word(&call.signature, "gives", "indices");
    kernel.marks = kernel.input.items;
    return wt_run(handle, &call, &kernel.scratch);
}

WT_DEFINE_CALL(wt_count_bits, count_bits)
WT_DEFINE_CALL(wt_bit_indices, bit_indices)

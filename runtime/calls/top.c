/* wt_top_k and wt_kth. */
#include "described/top/take.h"
#include "runtime/calls/bounds.h"
#include "runtime/calls/top_large.h"

#include <inttypes.h>

/* Below this, a kernel's positions and their sums fit 32 bits. */
#define NARROW_LIMIT (1ULL << 31)

enum { MOST_KEPT = 2048, LEAST_KEPT = 8, WARP_ROW = 1024, GREATEST_ROW = 1 << 20 };

static int64_t class_of(uint64_t number, uint64_t least, uint64_t most) {
    return (int64_t)wt_ceil_power(MIN(MAX(number, least), most));
}

/* Rows that are too long for a warp have a class for every other power of two. */
static int64_t row_class(uint64_t length) {
    const int64_t row = class_of(length, 1, GREATEST_ROW);
    return row > WARP_ROW && __builtin_ctzll((uint64_t)row) % 2 ? 2 * row : row;
}

/* The two calls' structs name these fields alike. */
#define START_CALL(call, args, results, shape, kernel)                                                                 \
    start_call(                                                                                                        \
        call,                                                                                                          \
        &(wt_input){                                                                                                   \
            .type = (args)->type, .in = (args)->in, .count = (args)->count, .device_count = (args)->device_count},     \
        &(args)->segments, results, (args)->prepare, shape, kernel)

static wt_status start_call(wt_call *call, const wt_input *input, const wt_segments *segments, uint64_t results,
                            bool prepare, top_shape *shape, top_args *kernel) {
    wt_element item;
    wt_bounds bounds;
    __builtin_memset(kernel, 0, offsetof(top_args, ranks.of));
    wt_start_call(call, "top", MAX(input->count, segments->count), prepare);
    WT_TRY(wt_take_type("type", input->type, &item));
    WT_TRY(wt_take_input(call, input, &kernel->input));
    WT_TRY(wt_take_bounds(segments, input->count, &bounds));
    uint64_t all;
    if (__builtin_mul_overflow(results, bounds.segments, &all) || all > WT_MAX_COUNT)
        return wt_refuse("%" PRIu64 " results for each of %" PRIu64 " segments are above the limit of 2^44", results,
                         bounds.segments);
    *shape = (top_shape){.item = item,
                         .by = (int)bounds.by,
                         .marks = bounds.marks,
                         .boundaries = bounds.boundaries,
                         .segments = bounds.segments,
                         .length = bounds.length,
                         .k = results,
                         .row = bounds.length ? row_class(segments->length) : 0,
                         .wide = (bounds.length ?: input->count) >= NARROW_LIMIT};
    call->launch.items = input->count;
    call->launch.units = results ? bounds.segments : 0;
    return WT_OK;
}

static wt_status top_k(wt_handle *handle, const wt_top_k_args *args) {
    top_args kernel;
    top_shape shape;
    wt_call call;
    WT_TRY(START_CALL(&call, args, args->k, &shape, &kernel));
    if (!args->out && !args->out_indices && call.launch.units)
        return wt_refuse("give out, out_indices or both");
    if (args->out_indices)
        WT_TRY(
            wt_take_index_type("out_type", args->out_type, "out_indices", shape.length ?: args->count, &shape.indices));
    shape.descending = !args->smallest;

    const uint64_t kept = MIN(args->k, args->segments.length ?: args->k);
    const bool is_large = kept > (shape.wide || shape.item.size == 8 ? MOST_KEPT / 2 : MOST_KEPT);
    shape.no_out = !args->out && !is_large;
    shape.kept = is_large ? 0 : class_of(kept, LEAST_KEPT, MOST_KEPT);
    /* Otherwise the +inf that pads a short segment would be sorted before its NaNs. */
    shape.sort_offsets = is_large && args->smallest && shape.by != BY_WHOLE && !wt_is_integer(shape.item.info);
    WT_TRY(top_take(&call, &kernel, &shape, &(top_arrays){args->out, args->out_indices, args->segments.offsets}));
    return WT_RARELY(is_large) ? wt_run_large_top(handle, args, &shape, &call, &kernel)
                               : wt_run(handle, &call, &kernel.scratch);
}

static wt_status take_ranks(const wt_kth_args *args, ranks_args *taken) {
    if (args->rank_count && !args->ranks && !args->fractions)
        return wt_refuse("give ranks, fractions or both");
    taken->has_fractions = args->fractions != NULL;
    for (size_t k = 0; k < args->rank_count; k++) {
        /* A rank beyond any count stays so, and cannot overflow. */
        const int64_t far = 2 * WT_MAX_COUNT;
        taken->of[k].whole = args->ranks ? MAX(MIN(args->ranks[k], far), -far) : 0;
        taken->of[k].fraction = args->fractions ? args->fractions[k] : 0;
        if (!(taken->of[k].fraction >= 0 && taken->of[k].fraction <= 1))
            return wt_refuse("fractions[%zu] is %g, and must be from 0 to 1", k, taken->of[k].fraction);
    }
    return WT_OK;
}

static wt_status kth(wt_handle *handle, const wt_kth_args *args) {
    top_args kernel;
    top_shape shape;
    wt_call call;
    if (args->rank_count > WT_MAX_RANKS)
        return wt_refuse("rank_count is %zu, above the limit of %d", args->rank_count, WT_MAX_RANKS);
    WT_TRY(START_CALL(&call, args, args->rank_count, &shape, &kernel));
    WT_TRY(take_ranks(args, &kernel.ranks));
    if (!args->out && call.launch.units)
        return wt_refuse("out is NULL");
    shape.ranks = class_of(args->rank_count, 1, WT_MAX_RANKS);
    WT_TRY(top_take(&call, &kernel, &shape, &(top_arrays){.out = args->out, .offsets = args->segments.offsets}));
    return wt_run(handle, &call, &kernel.scratch);
}

WT_DEFINE_CALL(wt_top_k, top_k)
WT_DEFINE_CALL(wt_kth, kth)

/* wt_reduce_segments and wt_scan_segments. */
#include "described/segments/take.h"
#include "runtime/calls/bounds.h"
#include "runtime/calls/operators.h"

#include <inttypes.h>
#include <sys/param.h>

/* Below this, a kernel's positions and their sums fit 32 bits. */
enum { NARROW_LIMIT = 1 << 29 };

static const char axes[] = "axes";

/* A reduce of longer segments is another problem. Each is worth a block, of a size that suits the mean, unless they are
 * huge: too much for one, or too few to keep the blocks evenly busy. An item counts as 4 bytes at least. */
static int mean_length(const wt_call *call, uint64_t items) {
    const uint64_t kib = items * MAX(call->item.size, 4) / 1024, segments = call->launch.units;
    if (kib < segments * MIN(2 + segments / 1024, 6))
        return MEAN_SHORT;
    const uint64_t mean_kib = kib / segments;
    const int usual = mean_kib < 12 ? MEAN_MEDIUM : mean_kib < 48 ? MEAN_LONG : MEAN_LONGER;
    return mean_kib < MAX(192, 2 * segments) ? usual : MEAN_HUGE;
}

/* A segment, even an empty one, needs a thread, which could have read so many items. */
enum { SEGMENT_ITEMS = 4 };

/* With no segments, a scan is still cut at the one offset, if that is given. */
static wt_status take_offsets(const wt_segments *segments, segments_shape *shape) {
    WT_TRY(wt_check_offsets(segments, &shape->marks));
    shape->boundaries = segments->count || (shape->scans && segments->offsets) ? segments->count + 1 : 0;
    if (segments->count && shape->count % segments->count == 0)
        shape->length = shape->count / segments->count;
    return WT_OK;
}

enum { GREATEST_SIDE = 1 << 18 };

/* The greatest side of its class. The class past GREATEST_SIDE is 0. */
static int64_t side_class(uint64_t side) {
    return side <= GREATEST_SIDE ? (int64_t)wt_ceil_power(side) : 0;
}

/* How many items of the last axis one load can take, and one store of a scan. */
static int64_t width_of(const segments_shape *shape, const void *in, const void *out) {
    if (!shape->item.info->size || (shape->scans && !shape->result.info->size))
        return 1;
    uint64_t items =
        (shape->inner > 1 ? shape->inner : shape->length) | ((uintptr_t)in | 16) >> __builtin_ctzll(shape->item.size);
    if (shape->scans)
        items |= ((uintptr_t)out | 16) >> __builtin_ctzll(shape->result.size);
    return (int64_t)(items & -items);
}

/* Memory moves 64 bytes at once, which matters for long columns. A `width` under a vector implies such rows. */
static bool straddles(const segments_shape *shape) {
    const uint64_t size = shape->item.size;
    const bool is_long = shape->inner > 1 && shape->length > WT_DRIFT_ROWS;
    return is_long && (uint64_t)shape->width * size == 16 && shape->inner * size % 64;
}

/* The family `axes` has no kernel for results too large for registers. Those of `segments` are also the better ones for
 * rows of wide structs, and for a reduce of rows whose operands must keep their order. */
static bool suits_axes(const segments_shape *shape, wt_op op, const wt_code *code) {
    if (shape->inner > 1)
        return shape->result.size <= WT_MOST_REGISTER_BYTES;
    return MAX(shape->item.size, shape->result.size) <= 16 && (shape->scans || op != WT_CUSTOM || code->commutative);
}

static wt_status take_inner(const wt_input *input, uint64_t length, segments_shape *shape) {
    uint64_t slab;
    if (!length)
        return wt_refuse("inner needs segments.length");
    if (input->device_count)
        return wt_refuse("inner cannot go with device_count");
    if (__builtin_mul_overflow(length, shape->inner, &slab) || slab > WT_MAX_COUNT)
        return wt_refuse("segments.length times inner is above the limit of 2^44");
    shape->outer = shape->count / slab;
    if (shape->outer * slab != shape->count)
        return wt_refuse("count is %" PRIu64 ", no multiple of segments.length times inner, which is %" PRIu64,
                         shape->count, slab);
    shape->inner_class = shape->inner > 1 ? side_class(MIN(shape->inner, GREATEST_SIDE)) : 0;
    return WT_OK;
}

static wt_status take_segments(wt_call *call, const wt_segments *segments, segments_shape *shape) {
    const bool by_offsets = segments->offsets || segments->offset_type, by_keys = segments->keys || segments->key_type;
    if (by_offsets + by_keys + (segments->length != 0) != 1)
        return wt_refuse("give exactly one of segments.offsets, segments.length and segments.keys");
    if (segments->count && !by_offsets)
        return wt_refuse("segments.count goes with segments.offsets alone");
    shape->by = by_offsets ? BY_OFFSETS : by_keys ? BY_KEYS : BY_LENGTH;
    if (segments->length) {
        shape->length = MIN(segments->length, MAX(shape->count, 1));
        shape->boundaries = howmany(shape->count, shape->length) + 1;
    } else {
        WT_TRY(by_offsets ? take_offsets(segments, shape)
                          : wt_take_type("segments.key_type", segments->key_type, &shape->marks));
    }

    const uint64_t span = MAX(shape->count, shape->boundaries);
    shape->wide = span >= NARROW_LIMIT || segments->offset_type == WT_I64 || segments->offset_type == WT_U64;
    shape->density = (double)shape->boundaries / (double)MAX(span, 1);
    call->launch.units = MAX(shape->boundaries, 2) - 1;
    return WT_OK;
}

/* The two calls' structs name these fields alike. */
#define TAKE_SHARED_FIELDS(call, args, shape, kernel)                                                                  \
    take_shared_fields(call,                                                                                           \
                       &(wt_input){.type = (args)->type,                                                               \
                                   .in = (args)->in,                                                                   \
                                   .count = (args)->count,                                                             \
                                   .device_count = (args)->device_count,                                               \
                                   .validity = (args)->validity,                                                       \
                                   .validity_first_bit = (args)->validity_first_bit,                                   \
                                   .code = &(args)->code,                                                              \
                                   .reader = wt_map_reader((args)->type, (args)->out_type, &(args)->code)},            \
                       (args)->op, (args)->out_type, (args)->out, &(args)->init, &(args)->segments, shape, kernel)

static wt_status take_shared_fields(wt_call *call, const wt_input *input, wt_op op, wt_type out_type, const void *out,
                                    const wt_scalar *init, const wt_segments *segments, segments_shape *shape,
                                    segments_args *kernel) {
    WT_TRY(wt_take_input(call, input, &kernel->input));
    WT_TRY(wt_take_operator(call, op, out_type, (uintptr_t)out, init, input->code));
    shape->item = call->item;
    shape->result = call->result;
    WT_TRY(take_segments(call, segments, shape));
    if (shape->inner)
        WT_TRY(take_inner(input, segments->length, shape));
    else if (shape->by == BY_LENGTH)
        shape->outer = shape->boundaries - 1;
    if (shape->inner && suits_axes(shape, op, input->code)) {
        call->signature.hashed.family = axes;
        shape->length_class = side_class(shape->length);
        shape->width = width_of(shape, input->in, out);
        shape->straddles = straddles(shape);
    }
    /* The further sizes of gen/axes/layout.lua. */
    const uint64_t sizes[] = {shape->outer, shape->length, MAX(shape->inner, 1), wt_ceil_power(shape->length)};
    __builtin_memcpy(&call->launch.values[3], sizes, sizeof sizes);
    return WT_OK;
}

static wt_status take_indices(const wt_reduce_segments_args *args, segments_shape *shape) {
    if (!wt_is_indexed(args->op))
        return wt_refuse("%s needs op WT_ARGMIN or WT_ARGMAX", args->out_indices ? "out_indices" : "index_type");
    wt_element index;
    WT_TRY(wt_take_index_type("index_type", args->index_type, "out_indices",
                              shape->by == BY_LENGTH ? shape->length : args->count, &index));
    shape->indices = (int64_t)index.size;
    shape->no_out = !args->out;
    return WT_OK;
}

static wt_status reduce_segments(wt_handle *handle, const wt_reduce_segments_args *args) {
    segments_args kernel;
    wt_clear_args(&kernel, &kernel.init);
    segments_shape shape = {
        .count = args->count, .out_keys = args->out_keys != NULL, .ddof = args->ddof, .inner = args->inner};
    wt_call call;
    wt_start_call(&call, "segments", MAX(args->count, args->segments.count), args->prepare);
    WT_TRY(TAKE_SHARED_FIELDS(&call, args, &shape, &kernel));
    WT_TRY(wt_check_reduce_op(&call, args->op, &args->init, args->ddof));
    if (wt_is_indexed(args->op) || args->out_indices || args->index_type)
        WT_TRY(take_indices(args, &shape));
    if (shape.by != BY_KEYS && (args->out_keys || args->out_count))
        return wt_refuse("%s needs segments.keys", args->out_keys ? "out_keys" : "out_count");
    shape.results = shape.by == BY_KEYS ? args->count : MAX(shape.boundaries, 1) - 1;
    shape.values = shape.results * wt_output_count(args->op);
    shape.mean = shape.by == BY_KEYS || shape.inner_class || call.signature.hashed.family == axes
                     ? MEAN_SHORT
                     : mean_length(&call, args->count);
    const segments_arrays arrays = {.out = args->out,
                                    .offsets = args->segments.offsets,
                                    .keys = args->segments.keys,
                                    .out_keys = args->out_keys,
                                    .out_count = args->out_count,
                                    .out_indices = args->out_indices,
                                    .init = &args->init};
    WT_TRY(segments_take(&call, &kernel, &shape, &arrays));
    call.launch.items = MAX(args->count, SEGMENT_ITEMS * call.launch.units);
    return wt_run(handle, &call, &kernel.scratch);
}

static wt_status scan_segments(wt_handle *handle, const wt_scan_segments_args *args) {
    segments_args kernel;
    wt_clear_args(&kernel, &kernel.init);
    segments_shape shape = {
        .count = args->count, .values = args->count, .scans = 1, .exclusive = args->exclusive, .inner = args->inner};
    wt_call call;
    wt_start_call(&call, "segments", args->count, args->prepare);
    WT_TRY(wt_check_scan_op(args->op));
    WT_TRY(TAKE_SHARED_FIELDS(&call, args, &shape, &kernel));
    shape.over_keys = WT_RARELY(args->out && args->out == args->segments.keys) && call.result.size == shape.marks.size;
    const segments_arrays arrays = {
        .out = args->out, .offsets = args->segments.offsets, .keys = args->segments.keys, .init = &args->init};
    WT_TRY(segments_take(&call, &kernel, &shape, &arrays));
    return wt_run(handle, &call, &kernel.scratch);
}

WT_DEFINE_CALL(wt_reduce_segments, reduce_segments)
WT_DEFINE_CALL(wt_scan_segments, scan_segments)

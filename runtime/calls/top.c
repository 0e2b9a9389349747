/* wt_top_k and wt_kth. */
#include "described/top/take.h"
#include "runtime/calls/bounds.h"
#include "runtime/calls/sort.h"

#include <inttypes.h>

/* Below this, a kernel's positions and their sums fit 32 bits. */
#define NARROW_LIMIT (1ULL << 31)

enum { MOST_KEPT = 2048, LEAST_KEPT = 8, LEAST_ROW = 8, WARP_ROW = 1024, GREATEST_ROW = 1 << 20 };
enum { MOST_SORTED_APART = 1 << 15, LEAF_BYTES = 512 };

static int64_t class_of(uint64_t number, uint64_t least, uint64_t most) {
    return (int64_t)wt_ceil_power(MIN(MAX(number, least), most));
}

/* Rows that are too long for a warp have a class for every other power of two. */
static int64_t row_class(uint64_t length) {
    const int64_t row = class_of(length, LEAST_ROW, GREATEST_ROW);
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

/* A top-k that no block can sort. Its kernel writes the best items in the order of their indices, and a sort ends it.
 */
typedef struct large_top {
    wt_handle *handle;
    wt_call *call;
    top_args *kernel;
    wt_sort_args sort;
    bool is_apart;                                   /* the sort is not in place */
    size_t offsets_bytes, keys_bytes, indices_bytes; /* of the sort's arrays that are not the caller's, in this order */
    size_t leaves_bytes;                             /* and then of the notes of templates/top/leaves.cu */
} large_top;

static size_t array_bytes(const large_top *self) {
    return self->offsets_bytes + self->keys_bytes + self->indices_bytes + self->leaves_bytes;
}

static void place_arrays(large_top *self, char *memory) {
    if (self->offsets_bytes)
        self->sort.segments.offsets = self->kernel->sort_offsets = (u64 *)memory;
    if (self->keys_bytes)
        self->kernel->out = memory + self->offsets_bytes;
    if (self->indices_bytes)
        self->sort.values = self->kernel->out_indices = memory + self->offsets_bytes + self->keys_bytes;
    if (self->leaves_bytes)
        self->kernel->leaves = memory + array_bytes(self) - self->leaves_bytes;
    self->sort.in = self->kernel->out;
    if (!self->is_apart)
        self->sort.out = self->kernel->out;
}

static wt_status compact_and_sort(void *context, char *memory) {
    large_top *self = context;
    place_arrays(self, memory);
    WT_TRY(wt_take_array(self->call, "the sort's arrays", memory, array_bytes(self), wt_element_of(WT_U8), WT_WRITTEN));
    WT_TRY(wt_run(self->handle, self->call, &self->kernel->scratch));
    return self->sort.prepare ? WT_OK : wt_sort_inside(self->handle, &self->sort);
}

WT_SELDOM static wt_status run_large(wt_handle *handle, const wt_top_k_args *args, const top_shape *shape,
                                     wt_call *call, top_args *kernel) {
    large_top self = {handle, call, kernel,
                      .sort = {.type = args->type,
                               .count = shape->segments * args->k,
                               .out = args->out,
                               .value_type = args->out_indices ? args->out_type : 0,
                               .values = args->out_indices,
                               .out_values = args->out_indices,
                               .descending = !args->smallest,
                               .prepare = true}};
    if (!call->launch.units)
        return wt_run(handle, call, &kernel->scratch);
    if (shape->by == BY_WHOLE) {
        self.sort.count = MIN(args->k, args->count);
        self.sort.device_count = args->device_count;
    } else if (shape->sort_offsets) {
        self.sort.segments = (wt_segments){.offset_type = WT_U64, .count = 2 * shape->segments};
        self.offsets_bytes = roundup((2 * shape->segments + 1) * sizeof(u64), 256);
    } else {
        self.sort.segments.length = args->k;
    }
    /* A small sort is quicker if it is not in place. It must then write all the results, padding too. */
    const uint64_t results = shape->segments * args->k;
    self.is_apart = results <= MOST_SORTED_APART && self.sort.count == results && !self.sort.device_count;
    self.keys_bytes = args->out && !self.is_apart ? 0 : roundup(results * shape->item.size, 256);
    self.indices_bytes = self.is_apart ? roundup(results * shape->indices.size, 256) : 0;
    const uint64_t leaves = (shape->length ?: args->count) * shape->item.size / LEAF_BYTES;
    if (shape->by != BY_OFFSETS && leaves / 2 >= args->k)
        self.leaves_bytes = roundup(shape->segments * (leaves + 2) * MAX(shape->item.size, 4), 256);

    /* The sort is prepared first, so that nothing is written unless both have their kernels and their memory. Until
     * there is memory, the arrays have an address that no other has. */
    char *const nowhere = wt_pointer(3ULL << 62);
    place_arrays(&self, nowhere);
    WT_TRY(wt_check_apart(call));
    WT_TRY(wt_sort_inside(handle, &self.sort));
    const size_t sort_bytes = handle->buffer_bytes, bytes = array_bytes(&self) + sort_bytes;
    self.sort.prepare = args->prepare;
    const wt_status status = bytes && !args->prepare && !handle->described
                                 ? wt_with_buffer(handle, bytes, sort_bytes, compact_and_sort, &self)
                                 : compact_and_sort(&self, nowhere);
    handle->buffer_bytes = bytes;
    return status;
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
    return WT_RARELY(is_large) ? run_large(handle, args, &shape, &call, &kernel)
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

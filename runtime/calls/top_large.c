/* As a rule, the top-k's kernel writes the best items in the order of their indices, and a sort ends the call. If the
 * input is small and much of it is kept, it is quicker to sort it all, and the kernel then only copies the best. */
#include "runtime/calls/top_large.h"

#include "runtime/calls/sort.h"

#include <sys/param.h>

enum { MOST_SORTED_WHOLE = 1 << 19, MOST_FOR_EACH_KEPT = 32, MOST_SORTED_APART = 1 << 15, LEAF_BYTES = 512 };

/* The arrays in the call's buffer, before the sort's own. */
enum { SORT_OFFSETS, KEYS, INDICES, LEAVES, ORDER, ARRAY_COUNT };

typedef struct large_top {
    wt_handle *handle;
    wt_call *call;
    top_args *kernel;
    wt_sort_args sort;
    bool is_in_place; /* the sort */
    size_t bytes[ARRAY_COUNT];
    void *places[ARRAY_COUNT];
} large_top;

/* Gives their bytes. */
static size_t place_arrays(large_top *self, char *memory) {
    top_args *kernel = self->kernel;
    void **places = self->places;
    size_t total = 0;
    for (int k = 0; k < ARRAY_COUNT; total += roundup(self->bytes[k], 256), k++)
        places[k] = self->bytes[k] ? memory + total : NULL;
    kernel->out = places[KEYS] ?: kernel->out;
    kernel->out_indices = places[INDICES] ?: kernel->out_indices;
    kernel->sort_offsets = places[SORT_OFFSETS];
    kernel->leaves = places[LEAVES];
    kernel->order = self->sort.out_indices = places[ORDER];
    if (!kernel->order) {
        self->sort.in = kernel->out;
        self->sort.out = self->is_in_place ? kernel->out : self->sort.out;
        self->sort.values = kernel->out_indices;
        self->sort.segments.offsets = kernel->sort_offsets;
    }
    return total;
}

static wt_status run_both(void *context, char *memory) {
    large_top *self = context;
    place_arrays(self, memory);
    for (int k = 0; k < ARRAY_COUNT; k++) {
        const unsigned use = k == ORDER ? WT_READ : k == LEAVES ? WT_WRITTEN | WT_NO_RESULT : WT_WRITTEN;
        WT_TRY(
            wt_take_array(self->call, "the sort's arrays", self->places[k], self->bytes[k], wt_element_of(WT_U8), use));
    }
    const bool sorts = !self->sort.prepare, sorts_first = self->kernel->order;
    if (sorts && sorts_first)
        WT_TRY(wt_sort_inside(self->handle, &self->sort, false));
    WT_TRY(wt_run(self->handle, self->call, &self->kernel->scratch));
    return sorts && !sorts_first ? wt_sort_inside(self->handle, &self->sort, false) : WT_OK;
}

static void plan_sort_of_input(large_top *self, const wt_top_k_args *args) {
    self->sort = (wt_sort_args){.type = args->type,
                                .in = args->in,
                                .count = args->count,
                                .out_type = WT_U32,
                                .segments = args->segments,
                                .device_count = args->device_count};
    self->bytes[ORDER] = args->count * sizeof(u32);
}

static void plan_sort_of_results(large_top *self, const wt_top_k_args *args, const top_shape *shape, uint64_t longest) {
    const uint64_t results = shape->segments * args->k;
    self->sort = (wt_sort_args){.type = args->type,
                                .count = results,
                                .out = args->out,
                                .value_type = args->out_indices ? args->out_type : 0,
                                .out_values = args->out_indices};
    if (shape->by == BY_WHOLE) {
        self->sort.count = MIN(args->k, args->count);
        self->sort.device_count = args->device_count;
    } else if (shape->sort_offsets) {
        self->sort.segments = (wt_segments){.offset_type = WT_U64, .count = 2 * shape->segments};
        self->bytes[SORT_OFFSETS] = (2 * shape->segments + 1) * sizeof(u64);
    } else {
        self->sort.segments.length = args->k;
    }
    /* A small sort is quicker if it is not in place. It must then write all the results, padding too. */
    self->is_in_place = results > MOST_SORTED_APART || self->sort.count < results || self->sort.device_count;
    if (!self->is_in_place) {
        self->bytes[KEYS] = results * shape->item.size;
        self->bytes[INDICES] = results * shape->indices.size;
    }
    const uint64_t leaves = longest * shape->item.size / LEAF_BYTES; /* see templates/top/leaves.cu */
    if (shape->by != BY_OFFSETS && leaves / 2 >= args->k)
        self->bytes[LEAVES] = shape->segments * (leaves + 2) * MAX(shape->item.size, 4);
}

wt_status wt_run_large_top(wt_handle *handle, const wt_top_k_args *args, const top_shape *shape, wt_call *call,
                           top_args *kernel) {
    if (!call->launch.units)
        return wt_run(handle, call, &kernel->scratch);
    large_top self = {.handle = handle, .call = call, .kernel = kernel};
    const uint64_t longest = shape->length ?: args->count;
    self.bytes[KEYS] = args->out ? 0 : shape->segments * args->k * shape->item.size;
    if (shape->by != BY_OFFSETS && args->count && args->count <= MOST_SORTED_WHOLE &&
        longest / MOST_FOR_EACH_KEPT <= args->k)
        plan_sort_of_input(&self, args);
    else
        plan_sort_of_results(&self, args, shape, longest);
    self.sort.descending = !args->smallest;

    /* The sort is prepared first, so that nothing is written unless both have their kernels and their memory. Until
     * there is memory, the arrays have an address that no other has. */
    char *const nowhere = wt_pointer(3ULL << 62);
    const size_t array_bytes = place_arrays(&self, nowhere);
    self.sort.prepare = true;
    WT_TRY(wt_check_apart(call));
    WT_TRY(wt_sort_inside(handle, &self.sort, args->prepare));
    const size_t sort_bytes = handle->buffer_bytes, bytes = array_bytes + sort_bytes;
    self.sort.prepare = args->prepare;
    const wt_status status = bytes && !args->prepare && !handle->described
                                 ? wt_with_buffer(handle, bytes, sort_bytes, run_both, &self)
                                 : run_both(&self, nowhere);
    handle->buffer_bytes = bytes;
    return status;
}

/* wt_reduce_arrays. */
#include "described/arrays/take.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_ROOM = 3200,           /* a launch has 32 KiB of parameters */
    FAR_ADDRESS_BYTES = 6,      /* addresses have 48 bits */
    GAP_BYTES = 4096,           /* a warp could read about so many in the time that it takes to start on an array */
    SMALL_LIST_BYTES = 64 << 20 /* if every array were as large as the largest */
};

enum { MOST_LIST_BYTES = LIST_BYTES(MOST_ROOM) + LIST_MARGIN };

/* What a list's kernel and its entries are chosen by. */
typedef struct list_sizes {
    uint64_t items, largest;
    size_t arrays;
    uintptr_t lowest, highest, address_bits; /* of the arrays that have items; the last is them all, or-ed together */
} list_sizes;

/* A launch copies the whole of a kernel's list, so a short list gets a kernel with less room. */
static size_t room_for(size_t arrays) {
    return arrays <= PLAIN_ROOM ? PLAIN_ROOM : arrays <= 400 ? 400 : MIN(roundup(arrays, 800), MOST_ROOM);
}

static wt_status take_results(wt_call *call, const wt_reduce_arrays_args *args, arrays_args *kernel) {
    if (args->op != WT_CUSTOM && args->op > WT_XOR && wt_op_name(args->op))
        return wt_refuse("op is %s, which a list of arrays lacks", wt_op_name(args->op));
    WT_TRY(wt_take_operator(call, args->op, args->out_type, (uintptr_t)args->out | (uintptr_t)args->out_total,
                            &args->init, &args->code));
    if (call->result.size > WT_MOST_REGISTER_BYTES)
        return wt_refuse("the result has %zu bytes, above the limit of %d for a list of arrays", call->result.size,
                         WT_MOST_REGISTER_BYTES);
    if (!args->out_total && !args->out && args->array_count)
        return wt_refuse("an output is required: out, out_total or both");
    const arrays_shape shape = {.result = call->result,
                                .arrays_in_all = args->array_count,
                                .each = args->out && args->array_count,
                                .total = args->out_total != NULL,
                                .gap = GAP_BYTES / call->item.size};
    WT_TRY(arrays_take(call, kernel, &shape, &(arrays_arrays){args->out, args->out_total, &args->init}));
    if (WT_RARELY(args->init.kind))
        wt_add_word(&call->signature, "init", kernel->init.device ? "device" : "host");
    return WT_OK;
}

WT_SELDOM static wt_status refuse_array(wt_call *call, const wt_items *array, size_t index) {
    if (array->count > WT_MAX_COUNT)
        return wt_refuse("arrays[%zu].count is %" PRIu64 ", above the limit of 2^44", index, array->count);
    const wt_status status = wt_take_array(call, "in", array->in, array->count, call->item, WT_READ);
    return status == WT_OK ? WT_OK : wt_fail(status, "arrays[%zu].%s", index, wt_message());
}

/* After the outputs, from which every array must lie apart. */
static wt_status check_arrays(wt_call *call, const wt_reduce_arrays_args *args, list_sizes *sizes) {
    const uintptr_t misaligned = call->item.info->size ? call->item.size - 1 : 0;
    list_sizes found = {.arrays = args->array_count, .lowest = UINTPTR_MAX};
    for (size_t k = 0; k < args->array_count; k++) {
        const wt_items *array = &args->arrays[k];
        const uintptr_t start = (uintptr_t)array->in, end = start + array->count * call->item.size;
        if (WT_RARELY(array->count > WT_MAX_COUNT || start & misaligned || (!start && array->count)))
            return refuse_array(call, array, k);
        /* Which side of an output an array lies on is hard to predict, so that takes no branch. */
        for (const wt_span *span = call->spans; span < call->spans + call->span_count; span++)
            if (WT_RARELY(MAX(start, span->start) < MIN(end, span->end)) && span->use & WT_WRITTEN)
                return wt_refuse("%s overlaps arrays[%zu]", span->name, k);
        if (array->count) {
            found.lowest = MIN(found.lowest, start);
            found.highest = MAX(found.highest, start);
            found.address_bits |= start;
        }
        found.largest = MAX(found.largest, array->count);
        if ((found.items += array->count) > WT_MAX_COUNT)
            return wt_refuse("the arrays' counts add up to more than the limit of 2^44");
    }
    *sizes = found;
    return WT_OK;
}

/* The alignment of a struct is part of the problem, and is the least that any array has. */
static const void *least_aligned(const wt_reduce_arrays_args *args) {
    uintptr_t bits = 0;
    for (size_t k = 0; args->type == WT_STRUCT && k < args->array_count; k++)
        bits |= args->arrays[k].count ? (uintptr_t)args->arrays[k].in : 0;
    return wt_pointer(bits);
}

static u32 bytes_of(uint64_t greatest) {
    return (u32)(71 - __builtin_clzll(greatest | 1)) / 8;
}

static bool is_small(const wt_call *call, list_sizes sizes) {
    const uint64_t bytes = sizes.largest * call->item.size;
    return bytes <= SMALL_ARRAY_BYTES && bytes * MIN(sizes.arrays, MOST_ROOM) <= SMALL_LIST_BYTES;
}

static void choose_entries(const wt_call *call, list_sizes sizes, arrays_args *kernel) {
    const bool is_plain = sizes.arrays <= PLAIN_ROOM;
    const bool may_wrap = room_for(sizes.arrays) == MOST_ROOM && is_small(call, sizes);
    kernel->base = is_plain || !sizes.items ? 0 : sizes.lowest;
    kernel->shift = is_plain ? 0 : (u32)__builtin_ctzll(sizes.address_bits | 1ULL << 63);
    kernel->end_bytes = is_plain ? 8 : bytes_of(may_wrap ? sizes.largest : sizes.items);
    kernel->address_bytes = is_plain ? 8 : bytes_of((sizes.highest - kernel->base) >> kernel->shift);
}

/* With no arrays, an empty one stands in, for the total's sake. Gives the length of the line. */
static uint64_t list_arrays(const wt_items *arrays, size_t count, arrays_args *kernel, char *entry) {
    const uint64_t base = kernel->base;
    const u32 shift = kernel->shift, end_bytes = kernel->end_bytes, entry_bytes = end_bytes + kernel->address_bytes;
    uint64_t end = 0;
    for (size_t k = 0; k < MAX(count, 1); k++, entry += entry_bytes) {
        const wt_items array = count ? arrays[k] : (wt_items){0};
        const uint64_t address = array.count ? ((uintptr_t)array.in - base) >> shift : 0;
        end += array.count;
        memcpy(entry, &end, sizeof end);
        memcpy(entry + end_bytes, &address, sizeof address);
    }
    kernel->array_count = (u32)MAX(count, 1);
    return kernel->input.count = end + (uint64_t)kernel->array_count * kernel->gap;
}

static void name_problem(wt_call *call, list_sizes sizes) {
    call->signature.hashed.size_class = wt_size_class(sizes.items);
    wt_add_number(&call->signature, "room", (int64_t)room_for(sizes.arrays));
    wt_add_number(&call->signature, "small", is_small(call, sizes));
    /* The further sizes of gen/families/arrays.lua. */
    call->launch.values[3] = (int64_t)wt_ceil_power(MAX(sizes.arrays, 1));
    call->launch.values[4] = (int64_t)wt_ceil_power(MAX(sizes.largest, 1));
}

static void pass_list(wt_call *call, arrays_args *kernel, char *list) {
    call->launch.argument_count = 2;
    call->launch.arguments[0] = kernel;
    call->launch.arguments[1] = list;
}

/* A list that is too long for one launch is cut into several of one problem, so that only the first can be refused. */
static wt_status run_lists(wt_handle *handle, wt_call *call, const wt_reduce_arrays_args *args, arrays_args *kernel) {
    _Alignas(8) char list[MOST_LIST_BYTES];
    const size_t room = room_for(args->array_count), entry_bytes = kernel->end_bytes + kernel->address_bytes;
    /* A result's bits may not depend on where the arrays lie, so such a list is cut as if they lay far apart. */
    const size_t far_bytes = wt_grouping_shows(call, args->op) ? kernel->end_bytes + FAR_ADDRESS_BYTES : 0;
    const size_t most = LIST_BYTES(room) / MAX(entry_bytes, far_bytes);
    pass_list(call, kernel, list);
    for (size_t first = 0; first == 0 || first < args->array_count; first += most) {
        const size_t count = MIN(args->array_count - first, most);
        kernel->out = args->out ? (char *)args->out + first * call->result.size : NULL;
        kernel->total_so_far = first ? args->out_total : NULL;
        call->launch.items = list_arrays(count ? args->arrays + first : NULL, count, kernel, list);
        call->launch.units = kernel->array_count;
        /* A launch is replayed fastest if no byte has changed. */
        const size_t used = kernel->array_count * entry_bytes;
        memset(list + used, 0, LIST_BYTES(room) + LIST_MARGIN - used);
        WT_TRY(wt_run_call(handle, call));
    }
    return WT_OK;
}

/* A call that is checked, and whose problem lacks its sizes. */
typedef struct unsized_call {
    const wt_call *call;
    arrays_args *kernel;
    uint64_t items, arrays;
} unsized_call;

/* For lists of these sizes with a large array, and without. */
static wt_status prepare_sizes(wt_handle *handle, const void *context) {
    static char no_list[MOST_LIST_BYTES]; /* a prepared call's graph gets a copy of its arguments */
    const unsized_call *self = context;
    for (int small = 0; small < 2; small++) {
        wt_call call = *self->call;
        name_problem(&call,
                     (list_sizes){.items = self->items, .largest = small ? 0 : self->items, .arrays = self->arrays});
        call.launch.items = self->items + self->arrays * self->kernel->gap;
        call.launch.units = self->arrays;
        pass_list(&call, self->kernel, no_list);
        WT_TRY(wt_run_call(handle, &call));
    }
    return WT_OK;
}

static wt_status reduce_arrays(wt_handle *handle, const wt_reduce_arrays_args *args) {
    if (!args->arrays && args->array_count)
        return wt_refuse("arrays is NULL");
    if (args->array_count > UINT32_MAX)
        return wt_refuse("array_count is %zu, above the limit of 2^32 - 1", args->array_count);
    arrays_args kernel;
    wt_clear_args(&kernel, &kernel.init);
    wt_call call;
    wt_start_call(&call, "arrays", 0, args->prepare);
    const wt_input input = {.type = args->type, .in = least_aligned(args), .code = &args->code};
    WT_TRY(wt_take_input(&call, &input, &kernel.input));
    kernel.input.items = NULL;
    WT_TRY(take_results(&call, args, &kernel));
    list_sizes sizes = {0};
    WT_TRY(check_arrays(&call, args, &sizes));
    if (!args->out_total && !args->array_count)
        return WT_OK;

    if (WT_RARELY(args->prepare && args->prepare_from)) {
        unsized_call unsized = {&call, &kernel, sizes.items, MAX(sizes.arrays, 1)};
        const wt_size_range ranges[] = {{"the arrays' items", &unsized.items, args->prepare_from, 1},
                                        {"array_count", &unsized.arrays, 1, 1}};
        WT_TRY(wt_prepare_ranges(handle, prepare_sizes, &unsized, ranges, 2));
    }
    name_problem(&call, sizes);
    choose_entries(&call, sizes, &kernel);
    return run_lists(handle, &call, args, &kernel);
}

WT_DEFINE_ENTRY(wt_reduce_arrays, reduce_arrays)

/* wt_gather. */
#include "described/gather/take.h"
#include "runtime/calls/columns.h"

#include <inttypes.h>

static wt_status take_indices(wt_call *call, const wt_gather_args *args, gather_args *kernel) {
    wt_element index;
    WT_TRY(wt_take_type("index_type", args->index_type, &index));
    if (!wt_is_integer(index.info) || index.size < 4)
        return wt_refuse("index_type is %s, and must be a 32- or 64-bit integer", index.info->name);
    if (args->count > WT_MAX_COUNT)
        return wt_refuse("count is %" PRIu64 ", above the limit of 2^44", args->count);
    if (args->in_count > WT_MAX_COUNT)
        return wt_refuse("in_count is %" PRIu64 ", above the limit of 2^44", args->in_count);
    wt_add_word(&call->signature, "type", index.info->name);
    kernel->input.items = args->indices;
    kernel->input.count = args->count;
    WT_TRY(wt_take_array(call, "indices", args->indices, args->count, index, WT_READ));
    return wt_take_device_count(call, args->device_count, &kernel->input);
}

static wt_status take_columns(wt_call *call, const wt_gather_args *args, gather_args *kernel) {
    const wt_column own = {.type = args->type, .item_size = args->item_size, .in = args->in, .out = args->out};
    const bool has_own = args->type || args->in || args->out || args->item_size || !args->column_count;
    wt_moved_columns list;
    WT_TRY(wt_list_moved_columns(has_own ? &own : NULL, args->columns, args->column_count,
                                 WT_COLUMNS_MOVED | WT_COLUMNS_NAMED, &list));
    for (const struct wt_moved_column *column = list.at; column < list.at + list.count; column++)
        if (!column->given->out && args->count)
            return wt_about_column(column->given,
                                   wt_refuse("%s is NULL", wt_column_label(column->label, WT_COLUMN_OUT)));
    return wt_take_moved_columns(call, &list, args->count ? args->in_count : 0, args->count, 0, kernel->columns);
}

static wt_status gather(wt_handle *handle, const wt_gather_args *args) {
    gather_args kernel;
    __builtin_memset(&kernel, 0, offsetof(gather_args, columns));
    wt_call call;
    wt_start_call(&call, "gather", args->count, args->prepare);
    WT_TRY(take_indices(&call, args, &kernel));
    WT_TRY(take_columns(&call, args, &kernel));
    const int longer = wt_size_class(args->in_count) - wt_size_class(args->count);
    const gather_shape shape = {.count = args->count,
                                .missing = args->out_missing != NULL,
                                .longer = MAX(longer, 0),
                                .shorter = MAX(-longer, 0),
                                .in_count = args->in_count,
                                .wrap = args->wrap ? args->in_count : 0};
    WT_TRY(gather_take(&call, &kernel, &shape, &(gather_arrays){args->out_missing}));
    call.launch.units = args->in_count;
    return wt_run(handle, &call, &kernel.scratch);
}

WT_DEFINE_CALL(wt_gather, gather)

/* wt_select and wt_partition with further columns, or with three parts. */
#include "described/table/take.h"
#include "runtime/calls/columns.h"
#include "runtime/calls/pieces.h"
#include "runtime/calls/select.h"

enum { MOST_BYTES_IN_PLACE = 1024 }; /* of a row: a warp holds 32 in shared memory */

static wt_status list_columns(const wt_call *call, const wt_partition_args *args, bool partitions, wt_column *own,
                              wt_moved_columns *list) {
    if (!args->where_second && (args->out_second || args->out_second_count))
        return wt_refuse("%s needs where_second", args->out_second ? "out_second" : "out_second_count");
    *own = (wt_column){.type = args->type,
                       .item_size = args->type == WT_STRUCT ? call->item.size : 0,
                       .in = args->in,
                       .out = args->out,
                       .out_rejected = args->out_rejected,
                       .out_second = args->out_second};
    const unsigned uses = WT_COLUMNS_NAMED | WT_COLUMNS_MOVED | (partitions ? WT_COLUMNS_REJECTED : 0) |
                          (args->where_second ? WT_COLUMNS_SECOND : 0);
    return wt_list_moved_columns(args->type ? own : NULL, args->columns, args->column_count, uses, list);
}

/* Works out `rejects` and `in_place`. */
static wt_status survey_outputs(const wt_partition_args *args, const wt_moved_columns *list, bool partitions,
                                select_shape *shape) {
    bool moves = false, has_rejected = false;
    size_t row_bytes = 0;
    for (const struct wt_moved_column *column = list->at; column < list->at + list->count; column++) {
        const wt_column *given = column->given;
        const bool is_moved = given->out || given->out_rejected || given->out_second;
        if (!is_moved && !given->name && column->label < WT_MAX_COLUMNS && args->count)
            return wt_refuse("columns[%zu] has neither an output nor a name", column->label);
        moves |= is_moved;
        has_rejected |= given->out_rejected != NULL;
        shape->in_place |= given->out && given->out == given->in;
        row_bytes += column->element.size;
    }
    if (!moves && shape->no_count && !shape->indices && !shape->out_mask && !args->out_second_count && args->count)
        return wt_refuse("an output is required: a column's, or any of out_indices, out_mask and out_count");
    if (shape->in_place && row_bytes > MOST_BYTES_IN_PLACE)
        return wt_refuse("a row has %zu bytes, above the limit of %d for working in place", row_bytes,
                         MOST_BYTES_IN_PLACE);
    if (has_rejected || args->where_second)
        shape->rejects = REJECTS_APART;
    else if (partitions && moves)
        shape->rejects = REJECTS_BACK;
    return WT_OK;
}

/* The generator gets each named column's name, type and slot. */
static wt_status run_with_names(wt_handle *handle, wt_call *call, const wt_moved_columns *list) {
    char slots[WT_MAX_COLUMNS + 1][3];
    wt_pieces pieces;
    wt_start_pieces(&pieces);
    for (const struct wt_moved_column *column = list->at; column < list->at + list->count; column++) {
        if (!column->given->name)
            continue;
        char *slot = slots[column->slot];
        slot[0] = (char)('0' + column->slot / 10), slot[1] = (char)('0' + column->slot % 10), slot[2] = '\0';
        WT_TRY(wt_take_piece(&pieces, "a column's name", column->given->name));
        wt_add_piece(&pieces, column->element.info->name);
        wt_add_piece(&pieces, slot);
    }
    return pieces.count ? wt_run_with_pieces(handle, call, &pieces) : wt_run_call(handle, call);
}

WT_SELDOM wt_status wt_keep_rows(wt_handle *handle, wt_partition_args args, wt_input input, bool partitions) {
    const bool has_own =
        args.in || args.out || args.out_rejected || args.out_second || args.compare || (args.type && !args.count);
    input.type = has_own || args.type ? args.type : WT_U8;
    input.unread = true; /* it is taken as one of the columns */
    select_args kernel;
    select_shape shape;
    wt_call call;
    WT_TRY(wt_start_selection(&call, "table", &args, &input, &kernel, &shape));
    wt_add_number(&call.signature, "no_in", !has_own);
    args.type = has_own ? args.type : 0;

    wt_column own;
    wt_moved_columns list;
    WT_TRY(list_columns(&call, &args, partitions, &own, &list));
    WT_TRY(survey_outputs(&args, &list, partitions, &shape));
    WT_TRY(wt_end_selection(&call, &args, false, &kernel, &shape));
    table_args table;
    table.scratch = (scratch_args){0};
    table.out_second_count = NULL;
    const bool fills = shape.rejects == REJECTS_BACK;
    WT_TRY(wt_take_moved_columns(&call, &list, args.count, fills ? args.count : args.count > 0,
                                 fills ? 0 : WT_AT_LEAST | WT_SAME_ITEMS, table.columns));
    const table_shape own_shape = {.counts_second = args.out_second_count != NULL, .second = args.where_second != NULL};
    WT_TRY(table_take(&call, &table, &own_shape, &(table_arrays){args.out_second_count}));

    WT_TRY(wt_take_text(&call, WT_TEXT_EQUAL, "where_second", args.where_second));
    call.launch.argument_count = 2;
    call.launch.arguments[0] = &kernel;
    call.launch.arguments[1] = &table;
    return args.where || args.where_second ? run_with_names(handle, &call, &list) : wt_run_call(handle, &call);
}

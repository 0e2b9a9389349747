/* wt_aggregate. The columns' names and the expressions become one text, which gen/aggregate/query.lua reads. */
#include "runtime/calls/aggregate.h"

#include "described/aggregate/take.h"
#include "runtime/calls/columns.h"
#include "runtime/calls/pieces.h"

#include <inttypes.h>
#include <string.h>

enum { MAX_GROUPS = 1 << 30 };

/* What a call is being turned into. */
typedef struct table {
    wt_call call;
    aggregate_shape shape;
    table_word *next_word;
    wt_pieces text;
} table;

static wt_status take_column(table *to, const wt_column *column, size_t index, wt_element element) {
    const uint64_t count = to->shape.count;
    if (!column->name)
        return wt_refuse("columns[%zu].name is required", index);
    WT_TRY(wt_take_array(&to->call, wt_column_label(index, WT_COLUMN_IN), column->in, count, element, WT_READ));
    to->next_word++->in = column->in;
    to->shape.row_bytes += (int64_t)element.size;
    to->shape.unaligned |= wt_splits_vectors(column->in, element);
    wt_add_piece(&to->text, element.info->name);
    wt_add_piece(&to->text, column->validity ? "?" : "");
    if (column->validity) {
        const void *bits = column->validity;
        uint64_t first_bit = column->validity_first_bit;
        WT_TRY(wt_take_bits(&to->call, wt_column_label(index, WT_COLUMN_VALIDITY), &bits, &first_bit, count, WT_READ));
        to->next_word++->in = bits;
        to->next_word++->first_bit = first_bit;
    }
    return wt_take_piece(&to->text, "a column's name", column->name);
}

#define OUT_LABEL(index) "aggregations[" #index "].out"
#define TEN_OUT_LABELS(tens)                                                                                           \
    OUT_LABEL(tens##0), OUT_LABEL(tens##1), OUT_LABEL(tens##2), OUT_LABEL(tens##3), OUT_LABEL(tens##4),                \
        OUT_LABEL(tens##5), OUT_LABEL(tens##6), OUT_LABEL(tens##7), OUT_LABEL(tens##8), OUT_LABEL(tens##9)
static const char *const out_labels[WT_MAX_AGGREGATIONS] = {TEN_OUT_LABELS(), TEN_OUT_LABELS(1), TEN_OUT_LABELS(2),
                                                            OUT_LABEL(30), OUT_LABEL(31)};

/* Its messages start with the name of a field. */
static wt_status describe_aggregation(table *to, const wt_aggregation *each, wt_element *result) {
    const wt_op op = each->op;
    if (op != WT_SUM && op != WT_COUNT && op != WT_MIN && op != WT_MAX && op != WT_CUSTOM)
        return wt_refuse("op is %d, and must be WT_SUM, WT_COUNT, WT_MIN, WT_MAX or WT_CUSTOM", op);
    WT_TRY(wt_take_type("type", each->type, result));
    const wt_type_info *type = result->info;
    if (op == WT_COUNT && !wt_is_integer(type))
        return wt_refuse("type is %s, and a count is an integer", type->name);
    if (op == WT_COUNT && to->shape.count > wt_greatest(type))
        return wt_refuse("type is %s, which a count of %" PRIu64 " could overflow", type->name, to->shape.count);
    if (op != WT_COUNT && !each->value)
        return wt_refuse("value is required");
    if (op == WT_CUSTOM && (!each->combine || !each->identity))
        return wt_refuse("%s is required with WT_CUSTOM", each->combine ? "identity" : "combine");
    if (op != WT_CUSTOM && (each->combine || each->identity))
        return wt_refuse("%s needs op WT_CUSTOM", each->combine ? "combine" : "identity");
    wt_add_piece(&to->text, op == WT_COUNT ? "count" : wt_op_name(op));
    wt_add_piece(&to->text, type->name);
    WT_TRY(wt_take_piece(&to->text, "value", each->value));
    WT_TRY(wt_take_piece(&to->text, "combine", each->combine));
    return wt_take_piece(&to->text, "identity", each->identity);
}

static wt_status take_aggregations(table *to, const wt_aggregation *list, size_t count) {
    if (count == 0 || count > WT_MAX_AGGREGATIONS)
        return wt_refuse("aggregation_count is %zu, and must be from 1 to the limit of %d", count, WT_MAX_AGGREGATIONS);
    if (!list)
        return wt_refuse("aggregations is NULL");
    for (size_t k = 0; k < count; k++) {
        wt_element result;
        if (describe_aggregation(to, &list[k], &result) != WT_OK)
            return wt_refuse("aggregations[%zu].%s", k, wt_message());
        WT_TRY(wt_take_array(&to->call, out_labels[k], list[k].out, to->shape.groups, result, WT_WRITTEN));
        to->next_word++->out = list[k].out;
        to->shape.result_bytes += (int64_t)result.size;
    }
    return WT_OK;
}

static wt_status take_table(table *to, const wt_aggregate_args *args) {
    if (args->group && (args->groups == 0 || args->groups > MAX_GROUPS))
        return wt_refuse("groups is %" PRIu64 ", and must be from 1 to the limit of 2^30", args->groups);
    if (!args->group && args->groups > 1)
        return wt_refuse("groups is %" PRIu64 ", which needs a group", args->groups);
    to->shape = (aggregate_shape){.count = args->count,
                                  .groups = args->groups ?: 1,
                                  .group_class = wt_ceil_log2(args->groups),
                                  .columns = (int64_t)args->column_count,
                                  .filtered = args->where != NULL};
    wt_element elements[WT_MAX_COLUMNS];
    WT_TRY(wt_check_columns(args->columns, args->column_count, WT_COLUMNS_NAMED | WT_COLUMNS_NULLABLE, elements));
    for (size_t k = 0; k < args->column_count; k++)
        WT_TRY(wt_about_column(&args->columns[k], take_column(to, &args->columns[k], k, elements[k])));
    WT_TRY(wt_take_piece(&to->text, "where", args->where));
    WT_TRY(wt_take_piece(&to->text, "group", args->group));
    return take_aggregations(to, args->aggregations, args->aggregation_count);
}

static wt_status aggregate(wt_handle *handle, const wt_aggregate_args *args) {
    const wt_code *code = &args->code;
    if (code->op || code->identity || code->commutative || code->map || code->item_struct || code->item_size ||
        code->out_struct || code->out_size)
        return wt_refuse("code may have only declarations and params here: each aggregation has its own expressions");
    const wt_input rows = {
        .type = WT_U8, .count = args->count, .device_count = args->device_count, .code = code, .unread = true};
    aggregate_args kernel;
    memset(&kernel, 0, offsetof(aggregate_args, words));
    table made;
    made.next_word = kernel.words;
    wt_start_pieces(&made.text);
    wt_start_call(&made.call, "aggregate", args->count, args->prepare);
    WT_TRY(wt_take_input(&made.call, &rows, &kernel.input));
    WT_TRY(take_table(&made, args));
    WT_TRY(aggregate_take(&made.call, &kernel, &made.shape, NULL));
    made.call.launch.units = made.shape.groups;
    made.call.launch.argument_count = 1;
    made.call.launch.arguments[0] = &kernel;
    return wt_run_with_pieces(handle, &made.call, &made.text);
}

WT_DEFINE_CALL(wt_aggregate, aggregate)

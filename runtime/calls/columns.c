#include "runtime/calls/columns.h"

#include <string.h>
#include <sys/param.h>

#define LABELS(prefix) {prefix "out", prefix "out_rejected", prefix "out_second", prefix "in", prefix "validity"}
#define LABELS_OF(index) LABELS("columns[" #index "].")
#define TEN_LABELS(tens)                                                                                               \
    LABELS_OF(tens##0), LABELS_OF(tens##1), LABELS_OF(tens##2), LABELS_OF(tens##3), LABELS_OF(tens##4),                \
        LABELS_OF(tens##5), LABELS_OF(tens##6), LABELS_OF(tens##7), LABELS_OF(tens##8), LABELS_OF(tens##9)

const char *wt_column_label(size_t index, wt_column_array array) {
    static const char *const labels[][WT_COLUMN_ARRAYS] = {TEN_LABELS(),  TEN_LABELS(1), TEN_LABELS(2),
                                                           LABELS_OF(30), LABELS_OF(31), LABELS("")};
    _Static_assert(sizeof labels / sizeof *labels == WT_MAX_COLUMNS + 1, "each column has its labels");
    return labels[index][array];
}

wt_status wt_about_column(const wt_column *column, wt_status status) {
    if (WT_RARELY(status != WT_OK) && column->name)
        return wt_fail(status, "%s (the column '%.64s')", wt_message(), column->name);
    return status;
}

static const char *unused_field(const wt_column *column, unsigned uses) {
    if (column->name && !(uses & WT_COLUMNS_NAMED))
        return "name";
    if (column->validity && !(uses & WT_COLUMNS_NULLABLE))
        return "validity";
    if (column->out && !(uses & WT_COLUMNS_MOVED))
        return "out";
    if (column->out_rejected && !(uses & WT_COLUMNS_REJECTED))
        return "out_rejected";
    return column->out_second && !(uses & WT_COLUMNS_SECOND) ? "out_second" : NULL;
}

/* Its messages start with the name of a field. */
static wt_status check_column(const wt_column *column, unsigned uses, wt_element *element) {
    const char *unused = unused_field(column, uses);
    if (unused)
        return wt_refuse("%s has no place in this call", unused);
    if (column->name && !*column->name)
        return wt_refuse("name is empty");
    if (column->type != WT_STRUCT || !(uses & WT_COLUMNS_MOVED)) {
        WT_TRY(wt_take_type("type", column->type, element));
        return column->item_size ? wt_refuse("item_size needs type WT_STRUCT") : WT_OK;
    }
    if (column->name)
        return wt_refuse("name cannot go with WT_STRUCT, which no expression can read");
    if (!column->item_size || column->item_size > WT_MAX_MOVED_SIZE)
        return wt_refuse("item_size is %zu, and must be from 1 to the limit of %d", column->item_size,
                         WT_MAX_MOVED_SIZE);
    *element = (wt_element){wt_type_of(WT_STRUCT), column->item_size};
    return WT_OK;
}

wt_status wt_check_columns(const wt_column *columns, size_t count, unsigned uses, wt_element elements[WT_MAX_COLUMNS]) {
    if (count > WT_MAX_COLUMNS)
        return wt_refuse("column_count is %zu, above the limit of %d", count, WT_MAX_COLUMNS);
    if (count && !columns)
        return wt_refuse("columns is NULL");
    for (size_t k = 0; k < count; k++) {
        const char *name = columns[k].name;
        if (check_column(&columns[k], uses, &elements[k]) != WT_OK)
            return wt_about_column(&columns[k], wt_refuse("columns[%zu].%s", k, wt_message()));
        for (size_t other = 0; name && other < k; other++)
            if (columns[other].name && *columns[other].name == *name && strcmp(columns[other].name, name) == 0)
                return wt_refuse("columns[%zu] and columns[%zu] are both called '%.64s'", other, k, name);
    }
    return WT_OK;
}

wt_status wt_list_moved_columns(const wt_column *own, const wt_column *columns, size_t count, unsigned uses,
                                wt_moved_columns *list) {
    wt_element elements[WT_MAX_COLUMNS];
    list->count = 0;
    if (own) {
        WT_TRY(check_column(own, uses, elements));
        list->at[list->count++] = (struct wt_moved_column){own, WT_MAX_COLUMNS, elements[0], 0};
    }
    WT_TRY(wt_check_columns(columns, count, uses, elements));
    for (size_t k = 0; k < count; k++)
        list->at[list->count++] = (struct wt_moved_column){&columns[k], k, elements[k], 0};
    return WT_OK;
}

/* Columns take their slots kind by kind: those of 16, 8, 4, 2 and 1 bytes, and then these. */
enum { STRUCTS = 5, UNMOVED, KINDS };

/* The widest piece, up to a vector, that all the column's items can be loaded and stored in. */
static size_t piece_of(const struct wt_moved_column *column) {
    const wt_column *given = column->given;
    const uintptr_t outputs = (uintptr_t)given->out | (uintptr_t)given->out_rejected | (uintptr_t)given->out_second;
    return (size_t)1 << __builtin_ctzll((uintptr_t)given->in | outputs | column->element.size | 16);
}

static size_t kind_of(const struct wt_moved_column *column) {
    if (!column->given->out && !column->given->out_rejected && !column->given->out_second)
        return UNMOVED;
    return piece_of(column) == column->element.size ? 4 - (size_t)__builtin_ctzll(column->element.size) : STRUCTS;
}

static wt_status take_arrays(wt_call *call, const struct wt_moved_column *column, uint64_t in_length,
                             uint64_t out_length, unsigned out_use, column_args *slot) {
    const wt_column *given = column->given;
    if (WT_RARELY((wt_wide)MAX(in_length, out_length) * column->element.size > 16 * WT_MAX_COUNT))
        return wt_refuse("%s or its output has more bytes than the limit of 2^48",
                         wt_column_label(column->label, WT_COLUMN_IN));
    *slot = (column_args){given->in, {given->out, given->out_rejected, given->out_second}, column->element.size};
    /* The span of an output that replaces its input stands for both, so that no other may be the same. */
    const bool in_place = out_use & WT_SAME_ITEMS && given->out == given->in;
    WT_TRY(wt_take_array(call, wt_column_label(column->label, WT_COLUMN_IN), given->in, in_length, column->element,
                         in_place ? WT_WRITTEN | WT_ALSO_READ : WT_READ));
    for (size_t part = in_place; part < 3; part++)
        WT_TRY(wt_take_array(call, wt_column_label(column->label, (wt_column_array)part), slot->out[part], out_length,
                             column->element, WT_WRITTEN | WT_OPTIONAL | (out_use & ~WT_SAME_ITEMS)));
    return WT_OK;
}

wt_status wt_take_moved_columns(wt_call *call, wt_moved_columns *list, uint64_t in_length, uint64_t out_length,
                                unsigned out_use, column_args *slots) {
    static const char *const fields[KINDS] = {"width16", "width8", "width4", "width2", "width1", "structs", "unmoved"};
    size_t counts[KINDS] = {0}, next[KINDS], pieces = 0, struct_bytes = 0;
    for (const struct wt_moved_column *column = list->at; column < list->at + list->count; column++) {
        const size_t kind = kind_of(column);
        counts[kind]++;
        if (kind == STRUCTS)
            pieces |= piece_of(column), struct_bytes += column->element.size;
    }
    for (size_t kind = 0, first = 0; kind < KINDS; first += counts[kind++]) {
        next[kind] = first;
        wt_add_number(&call->signature, fields[kind], (int64_t)counts[kind]);
    }
    if (WT_RARELY(pieces)) {
        wt_add_number(&call->signature, "piece", (int64_t)(pieces & -pieces));
        wt_add_number(&call->signature, "struct_bytes", (int64_t)wt_ceil_power(struct_bytes));
    }
    for (struct wt_moved_column *column = list->at; column < list->at + list->count; column++) {
        column->slot = next[kind_of(column)]++;
        WT_TRY(wt_about_column(column->given,
                               take_arrays(call, column, in_length, out_length, out_use, &slots[column->slot])));
    }
    return WT_OK;
}

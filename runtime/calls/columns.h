/* What the calls that take a list of wt_column share. */
#pragma once

#include "runtime/calls/call.h"

#include "templates/common/column_args.h"

/* The fields of a column that a call has a use for. */
enum {
    WT_COLUMNS_NAMED = 1,
    WT_COLUMNS_NULLABLE = 2,
    WT_COLUMNS_MOVED = 4, /* `out`, and items that are structs */
    WT_COLUMNS_REJECTED = 8,
    WT_COLUMNS_SECOND = 16
};

typedef enum {
    WT_COLUMN_OUT,
    WT_COLUMN_OUT_REJECTED,
    WT_COLUMN_OUT_SECOND,
    WT_COLUMN_IN,
    WT_COLUMN_VALIDITY,
    WT_COLUMN_ARRAYS
} wt_column_array;

/* Checks the list and each column's name, type and unused fields, and gives the columns' elements. It takes no array.
 */
wt_status wt_check_columns(const wt_column *columns, size_t count, unsigned uses, wt_element elements[WT_MAX_COLUMNS]);

/* Such as "columns[3].in", as a name for wt_take_array. For the index WT_MAX_COLUMNS it is the call's own field. */
const char *wt_column_label(size_t index, wt_column_array array);

/* Puts the column's name, if it has one, after the message of a failure. Gives `status`. */
wt_status wt_about_column(const wt_column *column, wt_status status);

/* ---- For the calls that move rows, with templates/block/columns.cu. */

enum { WT_MAX_MOVED_SIZE = 1 << 20 };

/* A call's own `in` and its further columns. */
typedef struct wt_moved_columns {
    size_t count;
    struct wt_moved_column {
        const wt_column *given;
        size_t label; /* its index for wt_column_label */
        wt_element element;
        size_t slot; /* set by wt_take_moved_columns */
    } at[WT_MAX_COLUMNS + 1];
} wt_moved_columns;

/* Lists `own`, unless that is NULL, and then the columns, which it checks. */
wt_status wt_list_moved_columns(const wt_column *own, const wt_column *columns, size_t count, unsigned uses,
                                wt_moved_columns *list);

/* Takes each column's `in`, of `in_length` items, and its outputs, of `out_length`. Adds the fields of gen/columns.lua,
 * and fills the kernel's slots. With WT_SAME_ITEMS in `out_use`, a column's `out` may be its own `in`. */
wt_status wt_take_moved_columns(wt_call *call, wt_moved_columns *list, uint64_t in_length, uint64_t out_length,
                                unsigned out_use, column_args *slots);

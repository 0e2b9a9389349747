/* The table workload: select's, with further columns or three parts. Its spec has the fields of selection.h and of
 * columns.h, whose counts include `in` if that is moved, and these:
 *
 *   second=1    with rejects=apart: three parts
 *   named=1     the tests read the first further column by its name; with 2, that column has no outputs
 *   sparing=1   every other column has no out_rejected, or in place has an `out` of its own */
#include "described/table/job.h"
#include "runtime/base/error.h"
#include "tune/workloads/select/selection.h"

static wt_status declare_column(job *self, selection *own, job_column *column, bool is_moved, bool is_sparing) {
    static const char *const names[] = {"a column's out", "a column's out_rejected", "a column's out_second"};
    const bool in_place = is_moved && own->shape.in_place && !is_sparing;
    const bool has[] = {!in_place, own->shape.rejects == REJECTS_APART && !is_sparing, own->where_second};
    WT_TRY(columns_declare(self, &own->columns, column, "a column", in_place ? JOB_IN_PLACE : JOB_INPUT, self->count,
                           &column->in));
    column->out[0] = in_place ? column->in : 0;
    for (size_t part = 0; part < 3 && is_moved; part++)
        if (has[part])
            WT_TRY(
                columns_declare(self, &own->columns, column, names[part], JOB_OUTPUT, self->count, &column->out[part]));
    return WT_OK;
}

static wt_status declare_second(job *self, selection *own, bool is_named) {
    if (own->shape.rejects != REJECTS_APART)
        return wt_fail(WT_BAD_ARGUMENT, "second needs rejects=apart");
    own->where_second = is_named ? SELECTION_NAMED_SECOND : own->no_in ? SELECTION_INDEX_SECOND : SELECTION_SECOND;
    WT_TRY(columns_declare(self, &own->columns, &(job_column){.element = wt_unsigned(8)}, "out_second_count",
                           JOB_OUTPUT, 1, &own->out_second_count));
    if (own->shape.no_items)
        return WT_OK;
    return columns_declare(self, &own->columns, &(job_column){.element = own->shape.item}, "out_second", JOB_OUTPUT,
                           self->count, &own->out_second);
}

static wt_status define(job *self) {
    selection *own = self->state;
    if (job_has_code(self))
        return wt_fail(WT_BAD_ARGUMENT, "its code reads columns that only the program knows: see wt_tune_next_call");
    const bool has_second = table_read(self).second, sparing = job_number(self, "sparing", 0);
    const int64_t named = job_number(self, "named", 0);
    job_number(self, "unmoved", 0);
    WT_TRY(selection_define(self, has_second));
    job_columns *columns = &own->columns;
    *columns = (job_columns){.next_slot = VALUE + 1, .end_slot = SLOT_VALIDITY};
    WT_TRY(columns_define(self, columns, own->shape.no_items ? 0 : own->shape.item.info->size));
    if (own->shape.test == TEST_UNIQUE || (!columns->count && !has_second))
        return wt_fail(WT_BAD_ARGUMENT, "a table needs a test other than unique, and further columns or second=1");
    if (named && (!columns->count || columns->at->element.info->kind == WT_OPAQUE))
        return wt_fail(WT_BAD_ARGUMENT, "named needs a further column of numbers");

    if (own->no_in)
        self->arrays[OUT_REJECTED] = (job_array){0};
    columns->at->name = named ? SELECTION_NAME : NULL;
    if (named && own->where)
        own->where = own->no_in ? SELECTION_INDEX_WHERE SELECTION_NAMED_TOO : SELECTION_WHERE SELECTION_NAMED_TOO;
    if (has_second)
        WT_TRY(declare_second(self, own, named));
    for (size_t k = 0; k < columns->count; k++)
        WT_TRY(declare_column(self, own, &columns->at[k], k || named != 2, sparing && k % 2 && !own->no_in));
    return WT_OK;
}

const workload table_workload = {.name = "table",
                                 .cases = table_cases,
                                 .state_size = sizeof(selection),
                                 .define = define,
                                 .fill = selection_fill,
                                 .expect = selection_expect,
                                 .call = selection_call,
                                 .bytes_read = selection_bytes_read};

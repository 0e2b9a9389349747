#include "tune/workloads/columns.h"

#include "runtime/base/error.h"

#include <string.h>
#include <sys/param.h>

static wt_status add_columns(job_columns *columns, int64_t count, job_column column) {
    for (; count > 0; count--) {
        if (columns->count == JOB_MAX_COLUMNS)
            return wt_fail(WT_BAD_ARGUMENT, "a case may have %d columns at most", JOB_MAX_COLUMNS);
        columns->at[columns->count++] = column;
    }
    return WT_OK;
}

wt_status columns_define(job *self, job_columns *columns, size_t own_width) {
    static const char *const fields[] = {"width1", "width2", "width4", "width8", "width16"};
    for (size_t k = 0, width = 1; width <= 16; k++, width *= 2) {
        const wt_element element = width < 16 ? wt_unsigned((int64_t)width) : (wt_element){wt_type_of(WT_STRUCT), 16};
        WT_TRY(add_columns(columns, job_number(self, fields[k], 0) - (width == own_width),
                           (job_column){.element = element}));
    }
    const int64_t structs = job_number(self, "structs", 0), piece = MAX(job_number(self, "piece", 16), 1);
    const int64_t size =
        job_number(self, "size", job_number(self, "struct_bytes", 0) / MAX(structs, 1) / piece * piece);
    if (structs > 0 && (size < 1 || size > 1 << 20))
        return wt_fail(WT_BAD_ARGUMENT, "a struct must have from 1 to 2^20 bytes");
    return add_columns(columns, structs,
                       (job_column){.element = {wt_type_of(WT_STRUCT), (size_t)size}, .skew = (size_t)piece % 16});
}

wt_status columns_declare(job *self, job_columns *columns, const job_column *column, const char *name, job_role role,
                          uint64_t length, int *slot) {
    if (columns->next_slot == columns->end_slot)
        return wt_fail(WT_BAD_ARGUMENT, "the case has more columns than a job has room for");
    *slot = columns->next_slot++;
    job_declare_elements(self, *slot, name, role, column->element, length)->skew = column->skew;
    return WT_OK;
}

void columns_fill(const job *self, const job_columns *columns) {
    for (size_t k = 0; k < columns->count; k++) {
        const job_array *in = &self->arrays[columns->at[k].in];
        const uint64_t bytes = in->length * in->item_size;
#pragma omp parallel for if (bytes > 1 << 22)
        for (uint64_t first = 0; first < bytes; first += 8) {
            const uint64_t random = job_random(self->seed + 100 + k, first);
            if (first + 8 <= bytes)
                memcpy((char *)in->data + first, &random, 8);
            else
                memcpy((char *)in->data + first, &random, bytes - first);
        }
    }
}

void columns_list(const job_columns *columns, void *const *device, wt_column list[JOB_MAX_COLUMNS]) {
    for (size_t k = 0; k < columns->count; k++) {
        const job_column *column = &columns->at[k];
        const wt_type type = (wt_type)(column->element.info - wt_types);
        list[k] = (wt_column){.name = column->name,
                              .type = type,
                              .item_size = type == WT_STRUCT ? column->element.size : 0,
                              .in = device[column->in],
                              .out = column->out[0] ? device[column->out[0]] : NULL,
                              .out_rejected = column->out[1] ? device[column->out[1]] : NULL,
                              .out_second = column->out[2] ? device[column->out[2]] : NULL};
    }
}

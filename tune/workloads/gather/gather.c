/* The gather workload. */
#include "described/gather/job.h"
#include "runtime/base/error.h"
#include "tune/workloads/gather/gathering.h"
#include "tune/workloads/items.h"

#include <string.h>

static wt_status define(job *self) {
    static const char *const orders[] = {"random", "rising", "constant", NULL};
    gathering *own = self->state;
    own->extent = extent_define(self, 0);
    own->shape = gather_read(self);
    own->shape.in_count = howmany(self->count * (uint64_t)MAX(0, MIN(job_number(self, "from", 100), 10000)), 100);
    if (own->shape.longer > 0 || own->shape.shorter > 0)
        own->shape.in_count =
            (self->count << MIN(MAX(own->shape.longer, 0), 18)) >> MIN(MAX(own->shape.shorter, 0), 18);
    own->shape.wrap = job_number(self, "wrap", 0);
    own->order = job_choice(self, "order", orders);
    own->strays = job_number(self, "strays", 0);
    job_declare(self, GATHER_IN, "indices", JOB_INPUT, job_type(self, "type", WT_U32), self->count);
    gather_declare(self, &own->shape);

    job_columns *columns = &own->columns;
    *columns = (job_columns){.next_slot = GATHER_SLOTS, .end_slot = SLOT_DEVICE_COUNT};
    WT_TRY(columns_define(self, columns, 0));
    if (!columns->count)
        columns->at[columns->count++].element = wt_unsigned(4);
    for (job_column *column = columns->at; column < columns->at + columns->count; column++) {
        WT_TRY(columns_declare(self, columns, column, "in", JOB_INPUT, own->shape.in_count, &column->in));
        WT_TRY(columns_declare(self, columns, column, "out", JOB_OUTPUT, self->count, column->out));
    }
    return WT_OK;
}

/* Either side of each end of the range, with and without wrapping, and numbers whose low half alone is in it. */
static wt_wide stray_index(uint64_t random, wt_wide in_count) {
    const wt_wide turns[] = {0, in_count, -in_count, -in_count / 2, (wt_wide)1 << 31, (wt_wide)1 << 32, INT64_MIN};
    return turns[random % 7] + (wt_wide)(random / 7 % 3) - 1;
}

static void fill(job *self) {
    const gathering *own = self->state;
    const job_array *indices = &self->arrays[GATHER_IN];
    const uint64_t in_count = MAX(own->shape.in_count, 1);
#pragma omp parallel for if (self->count > 1 << 17)
    for (uint64_t k = 0; k < self->count; k++) {
        const uint64_t random = job_random(self->seed, k);
        const wt_wide index = own->strays && random >> 61 == 0 ? stray_index(random, own->shape.in_count)
                              : own->order == ORDER_RISING   ? ((wt_wide)k * in_count + random % in_count) / self->count
                              : own->order == ORDER_CONSTANT ? self->seed % in_count
                                                             : random % in_count;
        store_integer(wt_type_of(indices->type), job_item(indices, indices->data, k), index);
    }
    columns_fill(self, &own->columns);
    extent_fill(self, &own->extent);
}

/* -1 for an index out of range. */
static int64_t row_at(const job *self, uint64_t place) {
    const gathering *own = self->state;
    const job_array *indices = &self->arrays[GATHER_IN];
    wt_wide index = load_integer(wt_type_of(indices->type), job_item(indices, indices->data, place));
    if (index < 0 && own->shape.wrap)
        index += own->shape.in_count;
    return index >= 0 && index < own->shape.in_count ? (int64_t)index : -1;
}

static void expect(job *self) {
    const gathering *own = self->state;
    uint64_t missing = 0;
#pragma omp parallel for reduction(+ : missing) if (self->count > 1 << 17)
    for (uint64_t place = 0; place < own->extent.count; place++) {
        const int64_t row = row_at(self, place);
        missing += row < 0;
        for (const job_column *column = own->columns.at; column < own->columns.at + own->columns.count; column++) {
            const job_array *in = &self->arrays[column->in], *out = &self->arrays[column->out[0]];
            if (row < 0)
                memset(job_item(out, out->expected, place), 0, out->item_size);
            else
                copy_item(job_item(out, out->expected, place), job_item(in, in->data, (uint64_t)row), out->item_size);
        }
    }
    for (size_t k = 0; k < own->columns.count; k++)
        self->arrays[own->columns.at[k].out[0]].written = own->extent.count;
    if (own->shape.missing)
        *(uint64_t *)self->arrays[GATHER_OUT_MISSING].expected = missing;
}

/* Odd seeds give the first column as the call's own `in`. */
static wt_status call(const job *self, wt_handle *handle, void *const *device) {
    const gathering *own = self->state;
    wt_column list[1 + JOB_MAX_COLUMNS] = {0};
    const size_t owned = self->seed % 2;
    columns_list(&own->columns, device, list + 1 - owned);
    return wt_gather(handle, &(wt_gather_args){.type = list[0].type,
                                               .in = list[0].in,
                                               .count = self->count,
                                               .out = list[0].out,
                                               .item_size = list[0].item_size,
                                               .in_count = own->shape.in_count,
                                               .indices = device[GATHER_IN],
                                               .index_type = self->arrays[GATHER_IN].type,
                                               .columns = list + 1,
                                               .column_count = own->columns.count - owned,
                                               .out_missing = device[GATHER_OUT_MISSING],
                                               .device_count = device[SLOT_DEVICE_COUNT],
                                               .wrap = own->shape.wrap});
}

const workload gather_workload = {.name = "gather",
                                  .cases = gather_cases,
                                  .state_size = sizeof(gathering),
                                  .define = define,
                                  .fill = fill,
                                  .expect = expect,
                                  .call = call};

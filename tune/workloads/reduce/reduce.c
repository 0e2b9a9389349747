/* The reduce workload. Its spec has the fields of combiner.h and extent.h, fixed_order, and no_out for an index alone.
 */
#include "described/reduce/job.h"
#include "runtime/base/error.h"
#include "tune/workloads/combiner.h"
#include "tune/workloads/extent.h"

typedef struct state {
    combiner with;
    job_extent extent;
    reduce_shape shape;
} state;

static wt_status define(job *self) {
    state *own = self->state;
    WT_TRY(combiner_define(self, &own->with));
    own->extent = extent_define(self, EXTENT_NULLS | EXTENT_ROWS);
    own->shape = reduce_read(self);
    own->shape.result = combiner_result(&own->with);
    own->shape.results = wt_output_count(own->with.op);
    own->shape.indexed = wt_is_indexed(own->with.op);
    combiner_declare_items(self, &own->with, own->extent.length);
    reduce_declare(self, &own->shape);
    combiner_holds_results(&own->with, &self->arrays[OUT]);
    return WT_OK;
}

static void fill(job *self) {
    const state *own = self->state;
    combiner_fill(self, &own->with);
    extent_fill(self, &own->extent);
}

static void expect(job *self) {
    const state *own = self->state;
    const combiner *with = &own->with;
    running total;
    running_start(with, &total);
#pragma omp parallel master if (self->count > 1 << 17)
    running_walk(&(running_lines){self, with, &own->extent, .length = own->extent.count, .step = 1, .count = 1},
                 &total);
    if (self->arrays[OUT].name)
        running_store(with, &total, self->arrays[OUT].expected);
    if (self->arrays[OUT_INDEX].name)
        *(uint64_t *)self->arrays[OUT_INDEX].expected = total.present ? total.index : UINT64_MAX;
}

static wt_status call(const job *self, wt_handle *handle, void *const *device) {
    const state *own = self->state;
    return wt_reduce(handle, &(wt_reduce_args){.type = own->with.type,
                                               .in = combiner_in(&own->with, device),
                                               .count = self->count,
                                               .out = device[OUT],
                                               .op = own->with.op,
                                               .out_type = own->with.out_type,
                                               .init = combiner_scalar(&own->with, device),
                                               .out_index = device[OUT_INDEX],
                                               .device_count = device[SLOT_DEVICE_COUNT],
                                               .validity = device[SLOT_VALIDITY],
                                               .validity_first_bit = own->extent.validity_first_bit,
                                               .row_length = own->extent.row_length,
                                               .row_stride = own->extent.row_pitch * own->with.item_size,
                                               .fixed_order = own->shape.fixed_order,
                                               .code = own->with.code,
                                               .ddof = own->with.ddof});
}

const workload reduce_workload = {.name = "reduce",
                                  .cases = reduce_cases,
                                  .state_size = sizeof(state),
                                  .define = define,
                                  .fill = fill,
                                  .expect = expect,
                                  .call = call};

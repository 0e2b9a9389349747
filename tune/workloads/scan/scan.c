/* The scan workload. Its spec has the fields of combiner.h, device_count, nullable, and the flags exclusive,
 * fixed_order, in_place and total. */
#include "described/scan/job.h"
#include "runtime/base/error.h"
#include "tune/workloads/combiner.h"
#include "tune/workloads/extent.h"

typedef struct state {
    combiner with;
    job_extent extent;
    scan_shape shape;
    int out; /* the slot: IN when the scan is in place */
} state;

static wt_status define(job *self) {
    state *own = self->state;
    WT_TRY(combiner_define(self, &own->with));
    own->extent = extent_define(self, EXTENT_NULLS);
    own->shape = scan_read(self);
    own->shape.result = combiner_result(&own->with);
    own->shape.count = self->count;
    combiner_declare_items(self, &own->with, self->count);
    scan_declare(self, &own->shape);
    combiner_holds_results(&own->with, &self->arrays[OUT]);
    combiner_holds_results(&own->with, &self->arrays[OUT_TOTAL]);
    own->out = job_number(self, "in_place", 0) ? job_work_in_place(self, OUT, IN) : OUT;
    if (own->out == IN && own->with.type != own->with.out_type)
        return wt_fail(WT_BAD_ARGUMENT, "in_place needs one type");
    return WT_OK;
}

static void fill(job *self) {
    const state *own = self->state;
    combiner_fill(self, &own->with);
    extent_fill(self, &own->extent);
}

static void expect(job *self) {
    const state *own = self->state;
    job_array *out = &self->arrays[own->out];
    running total;
    running_start(&own->with, &total);
#pragma omp parallel master if (self->count > 1 << 17)
    running_walk(
        &(running_lines){self, &own->with, &own->extent, 0, own->extent.count, 1, 1, out, own->shape.exclusive},
        &total);
    if (self->arrays[OUT_TOTAL].name)
        running_store(&own->with, &total, self->arrays[OUT_TOTAL].expected);
    out->written = own->extent.count;
}

static wt_status call(const job *self, wt_handle *handle, void *const *device) {
    const state *own = self->state;
    return wt_scan(handle, &(wt_scan_args){.type = own->with.type,
                                           .in = combiner_in(&own->with, device),
                                           .count = self->count,
                                           .out = device[own->out],
                                           .op = own->with.op,
                                           .out_type = own->with.out_type,
                                           .init = combiner_scalar(&own->with, device),
                                           .out_total = device[OUT_TOTAL],
                                           .device_count = device[SLOT_DEVICE_COUNT],
                                           .exclusive = own->shape.exclusive,
                                           .fixed_order = own->shape.fixed_order,
                                           .code = own->with.code,
                                           .validity = device[SLOT_VALIDITY],
                                           .validity_first_bit = own->extent.validity_first_bit});
}

const workload scan_workload = {.name = "scan",
                                .cases = scan_cases,
                                .state_size = sizeof(state),
                                .define = define,
                                .fill = fill,
                                .expect = expect,
                                .call = call};

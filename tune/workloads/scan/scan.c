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

/* Adds the items from `first` to `end` to `sum`, and with an `out` writes their results. */
static void walk(const job *self, uint64_t first, uint64_t end, running *sum, const job_array *out) {
    const state *own = self->state;
    for (uint64_t k = first; k < end; k++) {
        if (out && own->shape.exclusive)
            running_store(&own->with, sum, job_item(out, out->expected, k));
        running_add(&own->with, sum, extent_item(self, &own->extent, k), k);
        if (out && !own->shape.exclusive)
            running_store(&own->with, sum, job_item(out, out->expected, k));
    }
}

/* One loop over the items, cut into stretches only so that the cores share it. */
static void expect(job *self) {
    enum { STRETCHES = 64 };
    const state *own = self->state;
    const uint64_t count = own->extent.count, stretches = count > 1 << 20 ? STRETCHES : 1;
    running starts[STRETCHES] = {running_start(&own->with)};
#pragma omp parallel for if (stretches > 1)
    for (uint64_t part = 1; part < stretches; part++) {
        running sum = part == 1 ? starts[0] : (running){0};
        walk(self, count * (part - 1) / stretches, count * part / stretches, &sum, NULL);
        starts[part] = sum;
    }
    for (uint64_t part = 2; part < stretches; part++) {
        running sum = starts[part - 1];
        running_join(&own->with, &sum, &starts[part]);
        starts[part] = sum;
    }
#pragma omp parallel for if (stretches > 1)
    for (uint64_t part = 0; part < stretches; part++) {
        running sum = starts[part];
        walk(self, count * part / stretches, count * (part + 1) / stretches, &sum, &self->arrays[own->out]);
        if (part == stretches - 1 && self->arrays[OUT_TOTAL].name)
            running_store(&own->with, &sum, self->arrays[OUT_TOTAL].expected);
    }
    self->arrays[own->out].written = count;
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

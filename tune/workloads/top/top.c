/* The top workload: its specs, data and calls. */
#include "tune/workloads/top/top.h"

#include "described/top/job.h"
#include "runtime/base/error.h"

enum { USUAL_LENGTH = 300, LARGE_K = 5000 };

/* Neighbours, repeats, both ends and beyond them. */
static void draw_ranks(const job *self, top_job *own, int64_t fractions) {
    const uint64_t length = own->shape.by == BY_WHOLE ? own->segments.items : own->segments.length;
    own->has_fractions = fractions;
    for (uint64_t k = 0; k < own->shape.k; k++) {
        const uint64_t random = job_random(self->seed + 5, k), any = (random >> 8) % (length + length / 16 + 1);
        if (fractions == 1) {
            own->fractions[k] = (double)(k + 1) / (double)(own->shape.k + 1);
        } else if (fractions) {
            own->fractions[k] = random % 4 ? job_uniform(self->seed + 6, k / 2) : (double)(random >> 2 & 1);
            own->ranks[k] = (int64_t)(any % 3) - 1;
        } else {
            const int64_t choices[] = {0, -1, (int64_t)any, (int64_t)any, (int64_t)any, -(int64_t)any};
            own->ranks[k] = k && random % 8 >= 6 ? own->ranks[k - 1] + (int64_t)(random & 1) : choices[random % 8 % 6];
        }
    }
}

static wt_status define(job *self) {
    top_job *own = self->state;
    top_shape *shape = &own->shape;
    *shape = top_read(self);
    shape->item = wt_element_of(job_type(self, "type", WT_F32));
    const int64_t rank_count = job_number(self, "rank_count", shape->ranks),
                  k = job_number(self, "k", shape->kept ?: LARGE_K);
    own->is_kth = rank_count;
    own->data = keys_define(self);
    own->extent = extent_define(self, 0);
    if (!shape->item.size || k < 0 || rank_count < 0 || rank_count > WT_MAX_RANKS)
        return wt_fail(WT_BAD_ARGUMENT, "type must be a built-in one, k at least 0, and rank_count at most 16");
    if (own->is_kth && (shape->indices.size || shape->no_out || shape->descending))
        return wt_fail(WT_BAD_ARGUMENT, "ranks go with none of indices, no_out and descending");

    const uint64_t usual_length = shape->row ? (uint64_t)shape->row : USUAL_LENGTH;
    const uint64_t length = (uint64_t)job_number(self, "length", (int64_t)usual_length);
    const bool has_full_rows = job_number(self, "full_rows", 0) && length && self->count > length;
    const uint64_t items = has_full_rows ? self->count - self->count % length : self->count;
    WT_TRY(keys_define_segments(self, shape->by, items, usual_length, &own->segments));
    shape->marks = wt_element_of(own->segments.marks);
    shape->segments = own->segments.count;
    shape->boundaries = shape->segments + 1;
    shape->k = (uint64_t)(own->is_kth ? rank_count : k);
    if (own->is_kth)
        draw_ranks(self, own, job_number(self, "fractions", 0));

    job_declare_elements(self, IN, "in", JOB_INPUT, shape->item, items);
    top_declare(self, shape);
    /* As an integer a NaN must keep its bits. */
    if (!shape->no_out && !wt_is_integer(shape->item.info))
        self->arrays[OUT].type = shape->item.size == 2 ? WT_U16 : shape->item.size == 4 ? WT_U32 : WT_U64;
    return WT_OK;
}

static void fill(job *self) {
    const top_job *own = self->state;
    keys_fill(self, &self->arrays[IN], own->data);
    keys_fill_offsets(self, &own->segments, &self->arrays[OFFSETS]);
    extent_fill(self, &own->extent);
}

static wt_status call(const job *self, wt_handle *handle, void *const *device) {
    const top_job *own = self->state;
#define SHARED_FIELDS                                                                                                  \
    .type = self->arrays[IN].type, .in = device[IN], .count = own->segments.items, .out = device[OUT],                 \
    .segments = keys_call_segments(&own->segments, device[OFFSETS]), .device_count = device[SLOT_DEVICE_COUNT]
    if (own->is_kth)
        return wt_kth(handle, &(wt_kth_args){SHARED_FIELDS, .ranks = own->ranks, .rank_count = own->shape.k,
                                             .fractions = own->has_fractions ? own->fractions : NULL});
    return wt_top_k(handle,
                    &(wt_top_k_args){SHARED_FIELDS, .k = own->shape.k, .out_indices = device[OUT_INDICES],
                                     .out_type = self->arrays[OUT_INDICES].type, .smallest = !own->shape.descending});
#undef SHARED_FIELDS
}

const workload top_workload = {.name = "top",
                               .cases = top_cases,
                               .state_size = sizeof(top_job),
                               .define = define,
                               .fill = fill,
                               .expect = top_expect,
                               .call = call,
                               .effort = 1.5};

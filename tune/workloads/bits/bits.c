/* The bits workload. Its spec has device_count from extent.h, keep and data from select/selection.h, and:
 *
 *   gives       count or indices
 *   indices     the bytes of an index
 *   ragged=1    the range starts and ends within bytes, and the job's items are bits. So they always are for indices;
 *               for a count they are otherwise 32-bit words */
#include "described/bits/job.h"
#include "described/select/job.h"
#include "tune/workloads/items.h"
#include "tune/workloads/select/selection.h"

#include <sys/param.h>

typedef struct state {
    job_extent extent;
    uint64_t item_bits, first_bit;
    selection_data data;
    double keep;
    int out_count; /* its slot */
} state;

static wt_status define(job *self) {
    static const char *const results[] = {"count", "indices", NULL};
    state *own = self->state;
    const bool indices = job_choice(self, "gives", results), ragged = job_number(self, "ragged", 0);
    own->extent = extent_define(self, 0);
    own->item_bits = indices || ragged ? 1 : 32;
    own->first_bit = ragged ? self->seed % 41 : 0;
    own->data = (selection_data)job_choice(self, "data", selection_data_names);
    own->keep = (double)job_number(self, "keep", 50) / 100;
    job_number(self, "wide", 0); /* it follows from the count */

    job_declare(self, IN, "in", JOB_INPUT, WT_U8, howmany(own->first_bit + self->count * own->item_bits, 8));
    if (!ragged)
        self->arrays[IN].alignment = sizeof(uint32_t);
    own->out_count = indices ? OUT_COUNT : (int)BITS_OUT;
    if (indices)
        select_declare(self, &(select_shape){.count = self->count,
                                             .test = TEST_BITS,
                                             .no_items = 1,
                                             .indices = job_number(self, "indices", 4)});
    else
        bits_declare(self, &(bits_shape){0});
    return WT_OK;
}

static void fill(job *self) {
    const state *own = self->state;
    selection_fill_bits(&self->arrays[IN], self->seed, own->data, own->keep);
    job_extent in_bits = own->extent;
    in_bits.count *= own->item_bits;
    extent_fill(self, &in_bits);
}

static void expect(job *self) {
    const state *own = self->state;
    const uint8_t *bytes = self->arrays[IN].data;
    job_array *out = &self->arrays[OUT_NUMBERS];
    const uint64_t end = own->first_bit + own->extent.count * own->item_bits;
    uint64_t set = 0;
#pragma omp parallel for reduction(+ : set) if (!out->name && end > 1 << 23)
    for (uint64_t byte = own->first_bit / 8; byte < howmany(end, 8); byte++) {
        unsigned bits = bytes[byte];
        if (8 * byte < own->first_bit)
            bits &= ~0U << own->first_bit % 8;
        if (8 * byte + 8 > end)
            bits &= (1U << end % 8) - 1;
        if (!out->name)
            set += (uint64_t)__builtin_popcount(bits);
        for (; out->name && bits; bits &= bits - 1)
            store_integer(wt_type_of(out->type), job_item(out, out->expected, set++),
                          8 * byte + (uint64_t)__builtin_ctz(bits) - own->first_bit);
    }
    out->written = set;
    *(uint64_t *)self->arrays[own->out_count].expected = set;
}

static wt_status call(const job *self, wt_handle *handle, void *const *device) {
    const state *own = self->state;
    if (!self->arrays[OUT_NUMBERS].name)
        return wt_count_bits(handle, &(wt_count_bits_args){.in = device[IN],
                                                           .count = self->count * own->item_bits,
                                                           .out = device[own->out_count],
                                                           .first_bit = own->first_bit,
                                                           .device_count = device[SLOT_DEVICE_COUNT]});
    return wt_bit_indices(handle, &(wt_bit_indices_args){.in = device[IN],
                                                         .count = self->count,
                                                         .out = device[OUT_NUMBERS],
                                                         .out_type = self->arrays[OUT_NUMBERS].type,
                                                         .out_count = device[own->out_count],
                                                         .first_bit = own->first_bit,
                                                         .device_count = device[SLOT_DEVICE_COUNT]});
}

const workload bits_workload = {.name = "bits",
                                .cases = bits_cases,
                                .state_size = sizeof(state),
                                .define = define,
                                .fill = fill,
                                .expect = expect,
                                .call = call};

/* The top workload's CPU reference. It gives what a stable sort would, without sorting all of a long segment. */
#include "tune/cli/memory.h"
#include "tune/workloads/top/top.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { LONG_SEGMENT = 1 << 20 };

typedef struct ordered {
    uint64_t order, index;
} ordered;

static int compare(const void *left, const void *right) {
    const ordered *a = left, *b = right;
    return a->order != b->order ? (a->order > b->order) - (a->order < b->order) : a->index < b->index ? -1 : 1;
}

/* Counts the next byte of the orders that start with `prefix`. A parallel region costs a short segment too much. */
static void count_bytes(const uint64_t *orders, uint64_t length, uint64_t prefix, int shift, uint64_t counts[256]) {
    if (length <= LONG_SEGMENT) {
        for (uint64_t k = 0; k < length; k++)
            if ((orders[k] ^ prefix) >> shift < 256)
                counts[orders[k] >> shift & 255]++;
        return;
    }
#pragma omp parallel for reduction(+ : counts[ : 256])
    for (uint64_t first = 0; first < length; first += LONG_SEGMENT)
        count_bytes(orders + first, MIN(length - first, LONG_SEGMENT), prefix, shift, counts);
}

/* What a stable sort puts at `place`. Its order is found a byte at a time, and it is then one of the ties. */
static ordered at_place(const uint64_t *orders, uint64_t length, size_t size, uint64_t place) {
    ordered found = {0};
    for (int shift = 8 * (int)size - 8; shift >= 0; shift -= 8) {
        uint64_t counts[256] = {0}, byte = 0;
        count_bytes(orders, length, found.order, shift, counts);
        for (; place >= counts[byte]; byte++)
            place -= counts[byte];
        found.order |= byte << shift;
    }
    while (orders[found.index] != found.order || place--)
        found.index++;
    return found;
}

/* What a min of no items gives, or a max. */
static void store_identity(const wt_type_info *type, void *to, bool of_min) {
    if (wt_is_integer(type))
        wt_store_integer(type, to, of_min ? wt_greatest(type) : wt_least(type));
    else
        wt_store_real(type, to, of_min ? INFINITY : -INFINITY);
}

typedef struct segment {
    uint64_t number, length;
    const char *items;
    const uint64_t *orders;
} segment;

static void expect_ranks(const job *self, const segment *of) {
    const top_job *own = self->state;
    const job_array *out = &self->arrays[OUT];
    const int64_t length = (int64_t)of->length;
    for (uint64_t k = 0; k < own->shape.k; k++) {
        void *to = job_item(out, out->expected, of->number * own->shape.k + k);
        int64_t place = own->ranks[k] + (own->ranks[k] < 0 ? length : 0);
        if (own->has_fractions)
            place = MAX(MIN((int64_t)(own->fractions[k] * (double)(length - 1)) + own->ranks[k], length - 1), 0);
        if (place < 0 || place >= length)
            store_identity(own->shape.item.info, to, place >= 0);
        else
            memcpy(to,
                   of->items + at_place(of->orders, of->length, out->item_size, (uint64_t)place).index * out->item_size,
                   out->item_size);
    }
}

static void expect_top(const job *self, const segment *of) {
    const top_job *own = self->state;
    const job_array *out = &self->arrays[OUT], *indices = &self->arrays[OUT_INDICES];
    const uint64_t kept = MIN(own->shape.k, of->length);
    ordered *best = zeroed(kept + 1, sizeof *best);
    const ordered last = kept ? at_place(of->orders, of->length, own->shape.item.size, kept - 1) : *best;
    for (uint64_t index = 0, listed = 0; listed < kept; index++)
        if (of->orders[index] < last.order || (of->orders[index] == last.order && index <= last.index))
            best[listed++] = (ordered){of->orders[index], index};
    qsort(best, kept, sizeof *best, compare);

    for (uint64_t k = 0, at = of->number * own->shape.k; k < own->shape.k; k++, at++) {
        const uint64_t index = k < kept ? best[k].index : UINT64_MAX;
        if (indices->name)
            memcpy(job_item(indices, indices->expected, at), &index, indices->item_size);
        if (out->name && k < kept)
            memcpy(job_item(out, out->expected, at), of->items + index * out->item_size, out->item_size);
        else if (out->name)
            store_identity(own->shape.item.info, job_item(out, out->expected, at), !own->shape.descending);
    }
    free(best);
}

void top_expect(job *self) {
    const top_job *own = self->state;
    const job_array *in = &self->arrays[IN];
    const uint64_t count = MIN(own->extent.count, in->length);
    uint64_t *bounds = keys_bounds(self, &own->segments),
             *orders = needed(job_allocate_unset((count + 1) * sizeof *orders));
#pragma omp parallel for if (count > LONG_SEGMENT)
    for (uint64_t k = 0; k < count; k++)
        orders[k] = keys_order(own->shape.item.info, job_item(in, in->data, k), own->shape.descending);

#pragma omp parallel for if (count > LONG_SEGMENT && own->segments.count > 8)
    for (uint64_t number = 0; number < own->segments.count; number++) {
        const uint64_t first = MIN(bounds[number], count), end = MIN(bounds[number + 1], count);
        const segment of = {number, end - first, job_item(in, in->data, first), orders + first};
        (own->is_kth ? expect_ranks : expect_top)(self, &of);
    }
    job_release(orders);
    job_release(bounds);
}

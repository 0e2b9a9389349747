/* The reference: a merge sort of each segment's keys with their indices. */
#include "tune/cli/memory.h"
#include "tune/workloads/sort/sorting.h"

#include <string.h>
#include <sys/param.h>

enum { SHARED_ITEMS = 1 << 16 }; /* the cores share work on more items than this, in pieces of this size */

typedef struct entry {
    uint64_t order, index;
} entry;

typedef struct run {
    const entry *entries;
    uint64_t count;
} run;

/* How many of the first `merged` entries of the two runs together are from the left one, which wins ties. */
static uint64_t from_left(run left, run right, uint64_t merged) {
    uint64_t low = merged - MIN(merged, right.count), high = MIN(merged, left.count);
    while (low < high) {
        const uint64_t middle = (low + high) / 2;
        if (left.entries[middle].order <= right.entries[merged - 1 - middle].order)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void merge(run left, run right, uint64_t first, uint64_t end, entry *to) {
    uint64_t a = from_left(left, right, first), b = first - a, k = first;
    for (; k < end && a < left.count && b < right.count; k++) {
        const bool takes_right = right.entries[b].order < left.entries[a].order;
        to[k] = *(takes_right ? &right.entries[b] : &left.entries[a]);
        a += !takes_right;
        b += takes_right;
    }
    memcpy(to + k, a < left.count ? left.entries + a : right.entries + b, (end - k) * sizeof *to);
}

/* The two arrays start with the same entries, and `to` ends sorted. */
// NOLINTNEXTLINE(misc-no-recursion): its depth is the logarithm of the count
static void merge_sort(entry *to, entry *spare, uint64_t count) {
    const uint64_t half = count / 2;
    const run left = {spare, half}, right = {spare + half, count - half};
    if (count > SHARED_ITEMS) {
#pragma omp task
        merge_sort(spare, to, half);
        merge_sort(spare + half, to + half, count - half);
#pragma omp taskwait
#pragma omp taskloop grainsize(4)
        for (uint64_t first = 0; first < count; first += SHARED_ITEMS)
            merge(left, right, first, MIN(first + SHARED_ITEMS, count), to);
    } else if (count > 1) {
        merge_sort(spare, to, half);
        merge_sort(spare + half, to + half, count - half);
        merge(left, right, 0, count, to);
    }
}

/* Those that lie outside every segment stay where they are. Indices then count from each range's start. */
static void sort_range(entry *entries, entry *spare, uint64_t first, uint64_t end, bool sorts) {
    if (sorts)
        merge_sort(entries + first, spare + first, end - first);
    for (uint64_t k = first; k < end; k++)
        entries[k].order = entries[k].index - first;
}

static void copy_item(const job *self, int to, uint64_t place, int from, uint64_t index) {
    const job_array *out = &self->arrays[to], *in = &self->arrays[from];
    if (out->name)
        memcpy(job_item(out, out->expected, place), job_item(in, in->data, index), out->item_size);
}

void sorting_expect(job *self) {
    const sorting *own = self->state;
    const uint64_t count = own->extent.count, segments = own->segments.count;
    const job_array *in = &self->arrays[IN], *indices = &self->arrays[OUT_INDICES];
    const wt_type_info *type = wt_type_of(own->type);
    entry *entries = zeroed(count + 1, sizeof *entries), *spare = zeroed(count + 1, sizeof *spare);
    uint64_t *bounds = keys_bounds(self, &own->segments);
#pragma omp parallel if (count > 1 << 20)
    {
#pragma omp for
        for (uint64_t k = 0; k < count; k++)
            entries[k] = spare[k] = (entry){keys_order(type, job_item(in, in->data, k), own->shape.descending), k};
#pragma omp for schedule(guided)
        for (uint64_t range = 0; range < segments + 2; range++)
            sort_range(entries, spare, range ? MIN(bounds[range - 1], count) : 0,
                       range <= segments ? MIN(bounds[range], count) : count, range > 0 && range <= segments);
#pragma omp for
        for (uint64_t k = 0; k < count; k++) {
            copy_item(self, own->out, k, IN, entries[k].index);
            copy_item(self, own->out_values, k, VALUES, entries[k].index);
            if (indices->name)
                memcpy(job_item(indices, indices->expected, k), &entries[k].order, indices->item_size);
        }
    }
    self->arrays[own->out].written = self->arrays[own->out_values].written = self->arrays[OUT_INDICES].written = count;
    free(bounds);
    free(spare);
    free(entries);
}

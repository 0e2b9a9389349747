/* The reference: a stable sort of each segment's keys with their indices, by merging, or if they are many by digits. */
#include "tune/cli/memory.h"
#include "tune/workloads/sort/sorting.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_MERGED = 256, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };
enum { SHARED_ITEMS = 1 << 16, MOST_PARTS = 64 }; /* the cores share a range in parts of at least so many items */

typedef struct entry {
    uint64_t order, index;
} entry;

/* The two arrays start with the same entries, and `to` ends sorted. */
// NOLINTNEXTLINE(misc-no-recursion): its depth is the logarithm of the count
static void merge_sort(entry *to, entry *spare, uint64_t count) {
    const uint64_t half = count / 2;
    if (count < 2)
        return;
    merge_sort(spare, to, half);
    merge_sort(spare + half, to + half, count - half);
    uint64_t a = 0, b = half, k = 0;
    for (; a < half && b < count; k++) {
        const bool takes_right = spare[b].order < spare[a].order;
        to[k] = spare[takes_right ? b : a];
        a += !takes_right;
        b += takes_right;
    }
    memcpy(to + k, spare + (a < half ? a : b), (count - k) * sizeof *to);
}

static void sort_by_digit(const entry *from, entry *to, uint64_t count, int shift) {
    const uint64_t parts = MIN(howmany(count, SHARED_ITEMS), MOST_PARTS);
    uint64_t (*places)[DIGITS] = zeroed(parts, sizeof *places);
#pragma omp taskloop grainsize(1) if (parts > 1)
    for (uint64_t part = 0; part < parts; part++)
        for (uint64_t k = count * part / parts, end = count * (part + 1) / parts; k < end; k++)
            places[part][(from[k].order >> shift) % DIGITS]++;
    for (uint64_t k = 0, before = 0; k < parts * DIGITS; k++) {
        const uint64_t own = places[k % parts][k / parts];
        places[k % parts][k / parts] = before;
        before += own;
    }
#pragma omp taskloop grainsize(1) if (parts > 1)
    for (uint64_t part = 0; part < parts; part++)
        for (uint64_t k = count * part / parts, end = count * (part + 1) / parts; k < end; k++)
            to[places[part][(from[k].order >> shift) % DIGITS]++] = from[k];
    free((void *)places);
}

/* From the lowest digit up, passing over bits that all the keys share. Returns the array that ends sorted. */
static entry *radix_sort(entry *from, entry *to, uint64_t count) {
    uint64_t differing = 0;
#pragma omp taskloop grainsize(SHARED_ITEMS) reduction(| : differing)
    for (uint64_t k = 0; k < count; k++)
        differing |= from[k].order ^ from[0].order;
    while (differing) {
        const int shift = __builtin_ctzll(differing);
        entry *const sorted = to;
        sort_by_digit(from, to, count, shift);
        differing &= ~((DIGITS - 1ULL) << shift);
        to = from;
        from = sorted;
    }
    return from;
}

/* Those that lie outside every segment stay where they are. Indices then count from each range's start. */
static void sort_range(entry *entries, entry *spare, uint64_t first, uint64_t end, bool sorts) {
    const entry *sorted = entries;
    if (sorts && end - first > MOST_MERGED)
        sorted = radix_sort(entries + first, spare + first, end - first) - first;
    else if (sorts)
        merge_sort(entries + first, spare + first, end - first);
#pragma omp taskloop grainsize(SHARED_ITEMS) if (end - first > SHARED_ITEMS)
    for (uint64_t k = first; k < end; k++)
        entries[k] = (entry){sorted[k].index - first, sorted[k].index};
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
    entry *entries = needed(job_allocate((count + 1) * sizeof *entries)),
          *spare = needed(job_allocate((count + 1) * sizeof *spare));
    uint64_t *bounds = keys_bounds(self, &own->segments);
#pragma omp parallel if (count > SHARED_ITEMS)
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

/* The reference: a stable sort of each segment's keys with their indices, from the highest digit down. */
#include "tune/cli/memory.h"
#include "tune/workloads/sort/sorting.h"

#include <string.h>
#include <sys/param.h>

enum { MOST_INSERTED = 16, MOST_DIGIT_BITS = 11, ITEMS_AHEAD = 32 };
enum { SHARED_ITEMS = 1 << 16, MOST_PARTS = 64 }; /* the cores share a range in parts of at least so many items */

typedef struct entry {
    uint64_t order, index;
} entry;

/* The two may be one array. */
static void sort_by_insertion(const entry *from, entry *to, uint64_t count) {
    for (uint64_t k = 0; k < count; k++) {
        const entry next = from[k];
        uint64_t place = k;
        for (; place && to[place - 1].order > next.order; place--)
            to[place] = to[place - 1];
        to[place] = next;
    }
}

/* A range of entries on its way to another array, by one digit. */
typedef struct pass {
    const entry *from;
    entry *to;
    uint64_t count, parts, digits;
    int shift;
} pass;

typedef enum { FIND_DIFFERING, COUNT_DIGITS, MOVE } pass_stage;

/* `own` is the part's differing bits, or its counts, or its places. */
static void work_on_part(const pass *self, pass_stage stage, uint64_t part, uint64_t *restrict own) {
    const entry *each = self->from + self->count * part / self->parts,
                *end = self->from + self->count * (part + 1) / self->parts;
    for (; stage == FIND_DIFFERING && each < end; each++)
        *own |= each->order ^ self->from->order;
    for (; stage == COUNT_DIGITS && each < end; each++)
        own[each->order >> self->shift & (self->digits - 1)]++;
    for (; each < end; each++)
        self->to[own[each->order >> self->shift & (self->digits - 1)]++] = *each;
}

static void work_on_parts(const pass *self, pass_stage stage, uint64_t *places) {
    if (self->parts == 1) { /* tasks would cost a short range more than its sort */
        work_on_part(self, stage, 0, places);
        return;
    }
#pragma omp taskloop grainsize(1)
    for (uint64_t part = 0; part < self->parts; part++)
        work_on_part(self, stage, part, places + part * self->digits);
}

/* Moves the entries by the highest bits that differ, and leaves each digit's end in `ends`. Returns whether any do. */
static bool split(pass *self, uint64_t *ends) {
    uint64_t *places = self->parts > 1 ? zeroed(self->parts * self->digits, sizeof *places) : ends, differing = 0;
    *places = 0;
    work_on_parts(self, FIND_DIFFERING, places);
    for (uint64_t part = 0; part < self->parts; part++)
        differing |= places[part * self->digits];
    if (differing) {
        self->shift = MAX(__builtin_clzll(self->digits) + 1 - __builtin_clzll(differing), 0);
        memset(places, 0, self->parts * self->digits * sizeof *places);
        work_on_parts(self, COUNT_DIGITS, places);
        for (uint64_t digit = 0, before = 0; digit < self->digits; digit++)
            for (uint64_t *place = places + digit; place < places + self->parts * self->digits; place += self->digits) {
                before += *place;
                *place = before - *place;
            }
        work_on_parts(self, MOVE, places);
    }
    if (self->parts > 1) {
        memcpy(ends, places + (self->parts - 1) * self->digits, self->digits * sizeof *ends);
        free(places);
    }
    return differing;
}

/* Sorts `from` into `sorted`, which is `from` or `spare`. */
// NOLINTNEXTLINE(misc-no-recursion): each level takes some bits of the key
static void sort_entries(entry *from, entry *spare, entry *sorted, uint64_t count) {
    const int bits = MIN(64 - __builtin_clzll(count | 1), count > SHARED_ITEMS ? 8 : MOST_DIGIT_BITS);
    pass step = {from, spare, count, MAX(MIN(count / SHARED_ITEMS, MOST_PARTS), 1), 1ULL << bits, 0};
    uint64_t ends[1 << MOST_DIGIT_BITS];
    if (count <= MOST_INSERTED || !split(&step, ends)) {
        if (count <= MOST_INSERTED || from != sorted)
            sort_by_insertion(from, sorted, count);
        return;
    }
    /* Short neighbours are left to one insertion sort, which moves no entry beyond its digit's. */
    uint64_t done = 0;
    for (uint64_t digit = 0, first = 0; digit < step.digits; first = ends[digit++]) {
        const uint64_t length = ends[digit] - first;
        if (length <= MOST_INSERTED)
            continue;
        sort_by_insertion(spare + done, sorted + done, first - done);
        done = ends[digit];
        if (step.parts == 1)
            sort_entries(spare + first, from + first, sorted + first, length);
        else
#pragma omp task
            sort_entries(spare + first, from + first, sorted + first, length);
    }
    sort_by_insertion(spare + done, sorted + done, count - done);
    if (step.parts > 1) {
#pragma omp taskwait
    }
}

static void move_item(const job *self, int to, uint64_t place, int from, uint64_t index, uint64_t later_index) {
    const job_array *out = &self->arrays[to], *in = &self->arrays[from];
    if (!out->name)
        return;
    __builtin_prefetch(job_item(in, in->data, later_index));
    copy_item(job_item(out, out->expected, place), job_item(in, in->data, index), out->item_size);
}

/* Indices count from `start`, that of their range. */
static void write_sorted(const job *self, const entry *sorted, uint64_t start, uint64_t first, uint64_t end) {
    const sorting *own = self->state;
    const job_array *indices = &self->arrays[OUT_INDICES];
    for (uint64_t k = first; k < end; k++) {
        const uint64_t index = sorted[k].index, later = sorted[MIN(k + ITEMS_AHEAD, end - 1)].index;
        move_item(self, own->out, k, IN, index, later);
        move_item(self, own->out_values, k, VALUES, index, later);
        if (indices->name)
            store_bits(job_item(indices, indices->expected, k), index - start, indices->item_size);
    }
}

/* Those that lie outside every segment stay where they are. */
static void expect_range(const job *self, entry *entries, entry *spare, uint64_t first, uint64_t end, bool sorts) {
    if (sorts)
        sort_entries(entries + first, spare + first, entries + first, end - first);
    if (end - first <= SHARED_ITEMS) {
        write_sorted(self, entries, first, first, end);
        return;
    }
#pragma omp taskloop
    for (uint64_t k = first; k < end; k += SHARED_ITEMS)
        write_sorted(self, entries, first, k, MIN(k + SHARED_ITEMS, end));
}

void sorting_expect(job *self) {
    const sorting *own = self->state;
    const uint64_t count = own->extent.count, segments = own->segments.count;
    const job_array *in = &self->arrays[IN];
    const wt_type_info *type = wt_type_of(own->type);
    entry *entries = needed(job_allocate_unset((2 * count + 1) * sizeof *entries));
    uint64_t *bounds = keys_bounds(self, &own->segments);
#pragma omp parallel if (count > SHARED_ITEMS)
    {
#pragma omp for
        for (uint64_t k = 0; k < count; k++)
            entries[k] = (entry){keys_order(type, job_item(in, in->data, k), own->shape.descending), k};
#pragma omp for schedule(guided)
        for (uint64_t range = 0; range < segments + 2; range++)
            expect_range(self, entries, entries + count, range ? MIN(bounds[range - 1], count) : 0,
                         range <= segments ? MIN(bounds[range], count) : count, range > 0 && range <= segments);
    }
    self->arrays[own->out].written = self->arrays[own->out_values].written = self->arrays[OUT_INDICES].written = count;
    job_release(bounds);
    job_release(entries);
}

/* The CPU reference of select, partition and unique: one loop over the items, cut into stretches only so that the cores
 * share it. */
#include "tune/cli/memory.h"
#include "tune/workloads/items.h"
#include "tune/workloads/select/selection.h"

#include <sys/param.h>

enum { STRETCHES = 64, SECTOR_BYTES = 32 };

#define COMPARE(comparison, a, b)                                                                                      \
    ((comparison) == WT_LESS            ? (a) < (b)                                                                    \
     : (comparison) == WT_LESS_EQUAL    ? (a) <= (b)                                                                   \
     : (comparison) == WT_EQUAL         ? (a) == (b)                                                                   \
     : (comparison) == WT_NOT_EQUAL     ? (a) != (b)                                                                   \
     : (comparison) == WT_GREATER_EQUAL ? (a) >= (b)                                                                   \
                                        : (a) > (b))

static bool compare_reals(wt_compare comparison, double a, double b) {
    return COMPARE(comparison, a, b);
}

static bool compare_integers(wt_compare comparison, wt_wide a, wt_wide b) {
    return COMPARE(comparison, a, b);
}

static bool compare(const wt_type_info *type, wt_compare comparison, const void *a, const void *b) {
    if (type->kind == WT_FLOAT)
        return compare_reals(comparison, load_real(type, a), load_real(type, b));
    return compare_integers(comparison, load_integer(type, a), load_integer(type, b));
}

/* The last byte of a row's item in the column that has a name, or -1 if none has. */
static int named_byte(const job *self, uint64_t index) {
    const job_column *column = ((const selection *)self->state)->columns.at;
    const job_array *in = &self->arrays[column->in];
    return column->name ? ((const uint8_t *)job_item(in, in->data, index))[in->item_size - 1] : -1;
}

static bool is_kept(const job *self, uint64_t index) {
    const selection *own = self->state;
    const uint8_t *item = extent_item(self, &own->extent, index), *marks = self->arrays[MARKS].data;
    const size_t size = self->arrays[IN].item_size;
    if (!item)
        return false;
    switch (own->shape.test) {
    case TEST_COMPARE:
        return compare(wt_type_of(own->type), own->compare, item, &own->value);
    case TEST_FLAGS:
        return marks[index];
    case TEST_MASK:
        return marks[(own->shape.first_bit + index) / 8] >> (own->shape.first_bit + index) % 8 & 1;
    case TEST_WHERE:
        return ((own->no_in ? (uint8_t)(37 * index) : item[size - 1]) < own->limit) != (index % 97 == 3) &&
               named_byte(self, index) % 8;
    default:
        if (index == 0)
            return true;
        return own->equal ? item[-1] != item[size - 1] : !compare(wt_type_of(own->type), WT_EQUAL, item - size, item);
    }
}

typedef enum { KEPT, REJECTED, SECOND, PARTS } part;

static part part_of(const job *self, uint64_t index) {
    const selection *own = self->state;
    const bool kept = is_kept(self, index);
    if (!own->where_second || kept)
        return (part)!kept;
    const job_array *in = &self->arrays[IN];
    const uint64_t number = own->columns.at->name ? (uint64_t)named_byte(self, index)
                            : own->no_in          ? index
                                                  : ((const uint8_t *)job_item(in, in->data, index))[in->item_size - 1];
    return number % 2 ? SECOND : REJECTED;
}

/* Stretches share no byte of a mask. */
static uint64_t stretch_start(uint64_t count, uint64_t stretch) {
    return MIN(count, roundup(count * stretch / STRETCHES, 8));
}

/* The output of `in`, for the column -1, or of a further column. NULL if there is none. */
static job_array *output_of(job *self, int column, part which) {
    const selection *own = self->state;
    const int of_in[PARTS] = {own->out, OUT_REJECTED, own->out_second};
    const int slot = (column < 0 ? of_in : own->columns.at[column].out)[which];
    return slot || (column < 0 && which == KEPT) ? &self->arrays[slot] : NULL;
}

enum { BATCH = 1024 };

/* Some rows that go to one part. */
typedef struct batch {
    uint64_t count, indices[BATCH];
} batch;

/* They go to the places from `first` on, rising or falling by `step`. */
static void move_items(const job_array *to, uint64_t first, int step, const job_array *from, const batch *rows) {
    const size_t size = to ? to->item_size : 0;
    for (uint64_t k = 0; to && to->role & JOB_OUTPUT && k < rows->count; k++)
        copy_item((char *)to->expected + (first + k * (uint64_t)step) * size,
                  (char *)from->data + rows->indices[k] * size, size);
}

static void move_rows(job *self, part which, uint64_t first, int step, const batch *rows) {
    const job_columns *columns = &((const selection *)self->state)->columns;
    for (int column = -1; column < (int)columns->count; column++)
        move_items(output_of(self, column, which), first, step, &self->arrays[column < 0 ? IN : columns->at[column].in],
                   rows);
}

static void write_kept(const job *self, uint64_t place, uint64_t index) {
    const selection *own = self->state;
    const job_array *numbers = &self->arrays[OUT_NUMBERS];
    if (self->arrays[OUT_MASK].name)
        ((uint8_t *)self->arrays[OUT_MASK].expected)[index / 8] |= 1 << index % 8;
    if (!numbers->name)
        return;
    uint64_t next = index + 1;
    while (own->shape.test == TEST_UNIQUE && next < own->extent.count && !is_kept(self, next))
        next++;
    store_integer(wt_type_of(numbers->type), job_item(numbers, numbers->expected, place),
                  own->shape.test == TEST_UNIQUE ? next - index : index);
}

__attribute__((flatten)) static void judge_stretch(const job *self, uint64_t stretch, uint8_t *restrict parts,
                                                   uint64_t counts[PARTS]) {
    const uint64_t count = ((const selection *)self->state)->extent.count, first = stretch_start(count, stretch),
                   end = stretch_start(count, stretch + 1);
    uint64_t kept = 0, second = 0;
    for (uint64_t k = first; k < end; k++) {
        parts[k] = part_of(self, k);
        kept += parts[k] == KEPT;
        second += parts[k] == SECOND;
    }
    counts[KEPT] = kept;
    counts[SECOND] = second;
    counts[REJECTED] = end - first - kept - second;
}

static void write_batch(job *self, part which, uint64_t place, const batch *rows) {
    const selection *own = self->state;
    if (which == REJECTED && own->shape.rejects == REJECTS_BACK)
        move_rows(self, KEPT, own->extent.count - 1 - place, -1, rows);
    else
        move_rows(self, which, place, 1, rows);
    if (which == KEPT && own->shape.test == TEST_UNIQUE)
        move_items(&self->arrays[own->out_values], place, 1, &self->arrays[VALUES], rows);
    for (uint64_t k = 0; which == KEPT && (own->shape.out_mask || self->arrays[OUT_NUMBERS].name) && k < rows->count;
         k++)
        write_kept(self, place + k, rows->indices[k]);
}

/* `next` holds the first place in each part. */
static void write_stretch(job *self, uint64_t stretch, const uint8_t *parts, uint64_t next[PARTS]) {
    const selection *own = self->state;
    const uint64_t count = own->extent.count, end = stretch_start(count, stretch + 1);
    const part last = own->where_second ? SECOND : own->shape.rejects ? REJECTED : KEPT;
    batch rows = {0};
    for (uint64_t first = stretch_start(count, stretch); first < end; first += BATCH)
        for (part which = KEPT; which <= last; which++) {
            uint64_t listed = 0;
            for (uint64_t k = first; k < MIN(first + BATCH, end); k++) {
                rows.indices[listed] = k;
                listed += parts[k] == which;
            }
            rows.count = listed;
            write_batch(self, which, next[which], &rows);
            next[which] += listed;
        }
}

void selection_expect(job *self) {
    const selection *own = self->state;
    const uint64_t count = own->extent.count;
    uint64_t before[STRETCHES + 1][PARTS] = {0};
    uint8_t *parts = needed(job_allocate_unset(count + 1));
#pragma omp parallel for schedule(dynamic) if (count > 1 << 17)
    for (uint64_t stretch = 0; stretch < STRETCHES; stretch++)
        judge_stretch(self, stretch, parts, before[stretch + 1]);
    for (size_t stretch = 0; stretch < STRETCHES; stretch++)
        for (part which = KEPT; which < PARTS; which++)
            before[stretch + 1][which] += before[stretch][which];
#pragma omp parallel for schedule(dynamic) if (count > 1 << 17)
    for (uint64_t stretch = 0; stretch < STRETCHES; stretch++)
        write_stretch(self, stretch, parts, before[stretch]);
    job_release(parts);

    const uint64_t *totals = before[STRETCHES], kept = totals[KEPT];
    for (int column = -1; column < (int)own->columns.count; column++)
        for (part which = KEPT; which < PARTS; which++) {
            job_array *out = output_of(self, column, which);
            if (out)
                out->written = own->shape.rejects == REJECTS_BACK ? count : totals[which];
        }
    if (self->arrays[own->out_count].name)
        *(uint64_t *)self->arrays[own->out_count].expected = kept;
    if (own->out_second_count)
        *(uint64_t *)self->arrays[own->out_second_count].expected = totals[SECOND];
    self->arrays[OUT_NUMBERS].written = kept;
    self->arrays[OUT_MASK].written = howmany(count, 8);
    if (own->shape.test == TEST_UNIQUE)
        self->arrays[own->out_values].written = kept;
}

/* The bytes of an array in the sectors that hold a kept item. Memory moves no less than a sector. */
static uint64_t kept_sector_bytes(const job *self, const job_array *array) {
    const uint64_t count = ((const selection *)self->state)->extent.count, size = array->item_size;
    uint64_t sectors = 0;
#pragma omp parallel for reduction(+ : sectors) if (count > 1 << 20)
    for (uint64_t byte = 0; byte < count * size; byte += SECTOR_BYTES) {
        bool needed = false;
        for (uint64_t k = byte / size; !needed && k < count && k * size < byte + SECTOR_BYTES; k++)
            needed = is_kept(self, k);
        sectors += needed;
    }
    return MIN(sectors * SECTOR_BYTES, count * size);
}

uint64_t selection_bytes_read(const job *self) {
    const selection *own = self->state;
    const job_array *in = &self->arrays[IN];
    uint64_t bytes = self->arrays[MARKS].length + self->arrays[SLOT_VALIDITY].length;
    if (!self->arrays[MARKS].name || own->shape.rejects)
        bytes += own->extent.count * in->item_size;
    else if (self->arrays[own->out].name)
        bytes += kept_sector_bytes(self, in);
    for (const job_column *column = own->columns.at; column < own->columns.at + own->columns.count; column++)
        bytes += column->name || own->shape.rejects ? own->extent.count * column->element.size
                                                    : kept_sector_bytes(self, &self->arrays[column->in]);
    return bytes + kept_sector_bytes(self, &self->arrays[VALUES]);
}

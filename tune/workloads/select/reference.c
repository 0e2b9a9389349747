/* The CPU reference of select, partition and unique: one loop over the items, cut into stretches only so that the cores
 * share it. */
#include "tune/workloads/select/selection.h"

#include <string.h>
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
        return compare_reals(comparison, wt_load_real(type, a), wt_load_real(type, b));
    return compare_integers(comparison, wt_load_integer(type, a), wt_load_integer(type, b));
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
        return ((own->no_in ? (uint8_t)(37 * index) : item[size - 1]) < own->limit) != (index % 97 == 3);
    default:
        if (index == 0)
            return true;
        return own->equal ? item[-1] != item[size - 1] : !compare(wt_type_of(own->type), WT_EQUAL, item - size, item);
    }
}

/* Stretches share no byte of a mask. */
static uint64_t stretch_start(uint64_t count, uint64_t stretch) {
    return MIN(count, roundup(count * stretch / STRETCHES, 8));
}

static void move_item(const job_array *to, uint64_t place, const job_array *from, uint64_t index) {
    if (to->role & JOB_OUTPUT)
        memcpy(job_item(to, to->expected, place), job_item(from, from->data, index), to->item_size);
}

static void write_kept(const job *self, uint64_t place, uint64_t index) {
    const selection *own = self->state;
    const job_array *numbers = &self->arrays[OUT_NUMBERS];
    move_item(&self->arrays[own->out], place, &self->arrays[IN], index);
    if (own->shape.test == TEST_UNIQUE)
        move_item(&self->arrays[own->out_values], place, &self->arrays[VALUES], index);
    if (self->arrays[OUT_MASK].name)
        ((uint8_t *)self->arrays[OUT_MASK].expected)[index / 8] |= 1 << index % 8;
    if (!numbers->name)
        return;
    uint64_t next = index + 1;
    while (own->shape.test == TEST_UNIQUE && next < own->extent.count && !is_kept(self, next))
        next++;
    wt_store_integer(wt_type_of(numbers->type), job_item(numbers, numbers->expected, place),
                     own->shape.test == TEST_UNIQUE ? next - index : index);
}

static void write_stretch(const job *self, uint64_t stretch, uint64_t kept) {
    const selection *own = self->state;
    const uint64_t count = own->extent.count, end = stretch_start(count, stretch + 1);
    for (uint64_t k = stretch_start(count, stretch); k < end; k++)
        if (is_kept(self, k))
            write_kept(self, kept++, k);
        else if (own->shape.rejects == REJECTS_BACK)
            move_item(&self->arrays[own->out], count - 1 - (k - kept), &self->arrays[IN], k);
        else if (own->shape.rejects == REJECTS_APART)
            move_item(&self->arrays[OUT_REJECTED], k - kept, &self->arrays[IN], k);
}

void selection_expect(job *self) {
    const selection *own = self->state;
    const uint64_t count = own->extent.count;
    uint64_t before[STRETCHES + 1] = {0};
#pragma omp parallel for if (count > 1 << 20)
    for (uint64_t stretch = 0; stretch < STRETCHES; stretch++) {
        uint64_t kept = 0;
        for (uint64_t k = stretch_start(count, stretch), end = stretch_start(count, stretch + 1); k < end; k++)
            kept += is_kept(self, k);
        before[stretch + 1] = kept;
    }
    for (size_t stretch = 0; stretch < STRETCHES; stretch++)
        before[stretch + 1] += before[stretch];
#pragma omp parallel for if (count > 1 << 20)
    for (uint64_t stretch = 0; stretch < STRETCHES; stretch++)
        write_stretch(self, stretch, before[stretch]);

    const uint64_t kept = before[STRETCHES];
    if (self->arrays[own->out_count].name)
        *(uint64_t *)self->arrays[own->out_count].expected = kept;
    self->arrays[own->out].written = own->shape.rejects == REJECTS_BACK ? count : kept;
    self->arrays[OUT_NUMBERS].written = kept;
    self->arrays[OUT_REJECTED].written = count - kept;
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
    return bytes + kept_sector_bytes(self, &self->arrays[VALUES]);
}

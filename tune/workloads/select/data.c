/* The inputs of a select job. */
#include "tune/workloads/items.h"
#include "tune/workloads/select/selection.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

const char *const selection_data_names[] = {"random", "edges", "bursts", NULL};

/* Bit patterns at which orders turn: the limits of signed and unsigned integers, zeros, infinities and NaNs, each with
 * its neighbours. */
static uint64_t edge_bits(const wt_type_info *type, uint64_t random) {
    const uint64_t sign = 1ULL << (8 * type->size - 1),
                   infinity = (sign - 1) >> type->fraction_bits << type->fraction_bits;
    const uint64_t turns[] = {0, sign, infinity, sign | infinity, sign / 3};
    return turns[random % 5] + random / 5 % 3 - 1;
}

/* The number that a share `below` of the type's random items lies below. Floats are spread over [-1, 1). */
static void store_quantile(const wt_type_info *type, void *to, double below) {
    if (type->kind == WT_FLOAT) {
        store_real(type, to, 2 * below - 1);
        return;
    }
    const uint64_t fraction = below >= 1 ? UINT64_MAX : (uint64_t)(MAX(0, below) * 0x1p64);
    store_integer(type, to, wt_least(type) + (fraction >> (64 - 8 * type->size)));
}

void selection_choose_value(const job *self, selection *own) {
    const wt_type_info *type = wt_type_of(own->type);
    own->limit = (uint32_t)MAX(0, lround(256 * own->keep));
    if (own->compare && own->data == ITEMS_EDGES)
        own->value = edge_bits(type, job_random(self->seed, UINT64_MAX - 1));
    else if (own->compare)
        store_quantile(type, &own->value, own->compare >= WT_GREATER_EQUAL ? 1 - own->keep : own->keep);
}

static void make_item(const job *self, void *to, uint64_t index) {
    const selection *own = self->state;
    const wt_type_info *type = wt_type_of(own->type);
    const size_t size = self->arrays[IN].item_size;
    uint64_t random = job_random(self->seed, own->data == ITEMS_BURSTS && own->compare ? index / 3001 : index);
    if (type->kind == WT_OPAQUE)
        for (size_t byte = 0; byte < size; byte++)
            ((uint8_t *)to)[byte] = (uint8_t)job_random(random, byte);
    else if (own->data == ITEMS_EDGES)
        store_integer(type, to, edge_bits(type, random));
    else if (type->kind == WT_FLOAT)
        store_quantile(type, to, (double)random * 0x1p-64);
    else
        store_integer(type, to, random);
}

/* Runs of 1 to 2 * run - 1 items, so that their ends fall anywhere in a vector. */
static void fill_runs(const job *self, uint64_t run) {
    enum { STRETCH = 1 << 18 };
    const job_array *in = &self->arrays[IN];
#pragma omp parallel for if (self->count > STRETCH)
    for (uint64_t start = 0; start < self->count; start += STRETCH)
        for (uint64_t k = start, first = k, end = k; k < MIN(start + STRETCH, self->count); k++) {
            if (k == end) {
                first = k;
                end += 1 + job_random(~self->seed, k) % (2 * run - 1);
            }
            make_item(self, job_item(in, in->data, k), first);
        }
}

void selection_fill_bits(const job_array *bits, uint64_t seed, selection_data data, double keep) {
#pragma omp parallel for if (bits->length > 1 << 17)
    for (uint64_t byte = 0; byte < bits->length; byte++) {
        unsigned drawn = 0;
        if (keep == 0.5 && data != ITEMS_BURSTS)
            drawn = (unsigned)job_random(seed, byte);
        else
            for (unsigned bit = 0; bit < 8; bit++)
                drawn |= (unsigned)selection_draw(seed, data, keep, 8 * byte + bit) << bit;
        ((uint8_t *)bits->data)[byte] = (uint8_t)drawn;
    }
}

/* A set flag is any byte but 0. */
static void fill_flags(const job *self, const selection *own) {
#pragma omp parallel for if (self->count > 1 << 17)
    for (uint64_t k = 0; k < self->count; k++) {
        const uint8_t set = own->data == ITEMS_EDGES ? 1U << job_random(self->seed + 1, k) % 8 : 1 + k % 255;
        ((uint8_t *)self->arrays[MARKS].data)[k] = selection_draw(~self->seed, own->data, own->keep, k) ? set : 0;
    }
}

void selection_fill(job *self) {
    const selection *own = self->state;
    const job_array *in = &self->arrays[IN], *values = &self->arrays[VALUES];
    if (own->shape.test == TEST_UNIQUE) {
        fill_runs(self, own->run);
    } else {
        const uint64_t drawn = MIN(self->count, JOB_PERIOD);
#pragma omp parallel for if (drawn > 1 << 17)
        for (uint64_t k = 0; k < drawn; k++)
            make_item(self, job_item(in, in->data, k), k);
        job_repeat(in, drawn, self->count);
    }
    if (own->shape.test == TEST_FLAGS)
        fill_flags(self, own);
    if (own->shape.test == TEST_MASK)
        selection_fill_bits(&self->arrays[MARKS], self->seed + 2, own->data, own->keep);
#pragma omp parallel for if (values->length > 1 << 17)
    for (uint64_t k = 0; k < values->length; k++)
        store_integer(wt_type_of(values->type), job_item(values, values->data, k), job_random(self->seed + 3, k));
    if (self->arrays[VALUE].name)
        memcpy(self->arrays[VALUE].data, &own->value, in->item_size);
    columns_fill(self, &own->columns);
    extent_fill(self, &own->extent);
}

/* The columns of an aggregate job. Each row follows from the seed and its index alone. */
#include "tune/workloads/aggregate/query.h"
#include "tune/workloads/items.h"

#include <math.h>
#include <sys/param.h>

static void put_real(const job_array *array, uint64_t row, double value) {
    const wt_type_info *type = wt_type_of(array->type);
    if (type->kind == WT_FLOAT)
        store_real(type, job_item(array, array->data, row), value);
    else
        store_number(type, job_item(array, array->data, row), value);
}

static void put_bits(const job_array *array, uint64_t row, uint64_t bits) {
    store_bits(job_item(array, array->data, row), bits, array->item_size);
}

/* As dbgen draws them: an order's day, its shipping and its receipt, and the flags by the day 1995-06-17. */
static void fill_line_item(const job *self, int columns, uint64_t row) {
    enum { FIRST_DAY = 8035, ORDER_DAYS = 2406, TODAY = 9298 };
    const uint64_t a = job_random(self->seed, 2 * row), b = job_random(self->seed, 2 * row + 1);
    const uint64_t shipped = FIRST_DAY + (a & 0xffffff) % ORDER_DAYS + 1 + (a >> 24 & 0xffff) % 121;
    const uint64_t quantity = 1 + (b & 0xffff) % 50, cents = 90000 + (b >> 16 & 0xffffff) % 120000;
    put_bits(&self->arrays[SHIP_DATE], row, shipped);
    put_real(&self->arrays[DISCOUNT], row, (double)((b >> 40) % 11) / 100);
    put_real(&self->arrays[QUANTITY], row, (double)quantity);
    put_real(&self->arrays[PRICE], row, (double)(quantity * cents) / 100);
    if (columns <= TAX)
        return;
    put_real(&self->arrays[TAX], row, (double)((b >> 48) % 9) / 100);
    ((uint8_t *)self->arrays[RETURN_FLAG].data)[row] = shipped + 1 + (a >> 48) % 30 > TODAY ? 1 : a >> 40 & 2;
    ((uint8_t *)self->arrays[LINE_STATUS].data)[row] = shipped > TODAY;
}

/* Where the row lies among the groups, from 0 up to their number. */
static double draw_key(const job *self, const query *own, double log_groups, uint64_t row) {
    const double u = job_uniform(self->seed, row), groups = (double)own->groups;
    switch (own->keys) {
    case KEYS_ZIPF:
        return fmin(exp(u * log_groups) - 1, groups - 0.5);
    case KEYS_EQUAL:
        return groups * 0.7;
    case KEYS_RISING:
        return groups * (double)row / (double)self->count;
    case KEYS_STRAY:
        return (groups + 2) * (1.5 * u - 0.25);
    default:
        return groups * u;
    }
}

/* `share` is how far the row is through the table. */
static double draw_real(const query *own, wt_type type, uint64_t group, double share, uint64_t random) {
    const double u = (double)(random >> 40) * 0x1p-24;
    if (own->values == VALUES_SIGNED)
        return 2 * u - 1;
    const uint64_t of_group = job_random(type, group);
    if (own->values != VALUES_SCALED && of_group % 4 == 0 && random % 61 == 0)
        return of_group % 16 == 0                   ? NAN
               : of_group % 16 == 4                 ? INFINITY
               : of_group % 16 == 8 || random & 256 ? -INFINITY
                                                    : INFINITY;
    if (own->values == VALUES_SPREAD)
        return ldexp((of_group >> 63 ? -1 : 1) * (1 + (double)(random >> 11) * 0x1p-53),
                     -1 - (int)(random % 20) - (int)(16 * (1 - share)));
    const int least = type == WT_F64   ? -1060
                      : type == WT_F16 ? -14
                                       : -135,
              most = type == WT_F64   ? 990
                     : type == WT_F16 ? -6
                                      : 95;
    const int exponent = least + (int)(of_group >> 32 & 0xffff) % (most - least) - (int)(random >> 8 & 0xff) % 24;
    return ldexp((of_group >> 63 ? -1 : 1) * (1 + (double)(random >> 11) * 0x1p-53), exponent);
}

static void fill_row(const job *self, const query *own, double log_groups, uint64_t row) {
    const double place = own->groups ? draw_key(self, own, log_groups, row) : 0;
    const job_array *keys = &self->arrays[0];
    uint64_t group = self->seed;
    if (own->kind == QUERY_WEIGHTED) {
        put_real(keys, row, place * 100 / (double)own->groups);
        group = own->values == VALUES_SIGNED ? 0 : axis_bin(&own->bins, &own->range, job_item(keys, keys->data, row));
    } else if (own->groups) {
        group = (uint64_t)(int64_t)floor(place) & UINT64_MAX >> (64 - 8 * keys->item_size); /* a narrow key wraps */
        put_bits(keys, row, group);
    }
    for (int k = own->groups > 0; k < own->column_count; k++) {
        const job_array *array = &self->arrays[k];
        const uint64_t random = job_random(self->seed + 1 + (uint64_t)k, row);
        if (wt_is_integer(wt_type_of(array->type)))
            put_bits(array, row, random);
        else
            put_real(array, row, draw_real(own, array->type, group, (double)row / (double)self->count, random));
    }
}

/* Edges are at the squares of even steps. */
static void fill_bins(const job *self, query *own) {
    const job_array *edges = &self->arrays[SLOT_EDGES], *sums = &self->arrays[SLOT_RESULTS];
    for (uint64_t k = 0; k < edges->length; k++)
        put_real(edges, k, 100 * pow((double)k / (double)(edges->length - 1), 2));
    own->bins.edges = own->has_edges ? edges->data : NULL;
    own->range = axis_range_of(&own->bins);
    for (uint64_t bin = 0; own->accumulate && bin < sums->length; bin++)
        put_real(sums, bin,
                 wt_is_integer(wt_type_of(sums->type)) ? 7 : draw_real(own, own->columns[1].type, bin, 0, bin));
}

void query_fill(job *self) {
    query *own = self->state;
    if (own->kind == QUERY_WEIGHTED)
        fill_bins(self, own);
    const double log_groups = log((double)own->groups + 1);
    /* The rows repeat where a period has plenty for each group. */
    const bool repeats = own->groups <= JOB_PERIOD / 10 && own->keys != KEYS_RISING && own->values == VALUES_SIGNED;
    const uint64_t drawn = repeats ? MIN(self->count, JOB_PERIOD) : self->count;
#pragma omp parallel for if (drawn > 1 << 16)
    for (uint64_t row = 0; row < drawn; row++)
        if (own->kind == QUERY_Q1 || own->kind == QUERY_Q6)
            fill_line_item(self, own->column_count, row);
        else
            fill_row(self, own, log_groups, row);
    extent_fill(self, &own->extent);
    for (int k = 0; k < own->column_count; k++) {
        job_repeat(&self->arrays[k], drawn, self->count);
        const job_array *bitmap = &self->arrays[bitmap_slot(k)];
        for (uint64_t byte = 0; own->columns[k].nullable && byte < bitmap->length; byte++) {
            const uint64_t random = job_random(~self->seed - (uint64_t)k, byte);
            ((uint8_t *)bitmap->data)[byte] = (uint8_t)(random | random >> 8 | random >> 16);
        }
    }
}

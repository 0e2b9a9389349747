/* The CPU reference of an aggregate job: a loop over the rows, with floats in double. */
#include "tune/workloads/aggregate/query.h"
#include "tune/workloads/items.h"

#include <assert.h>
#include <math.h>
#include <sys/param.h>

/* Each thread has its own totals for the first groups, which are the commonest. It shares those of the others. */
enum { OWN_GROUPS = 1 << 17 };

typedef union number {
    double real;
    uint64_t bits; /* of an integer, extended to 64 bits */
} number;

static bool is_null(const job *self, int column, uint64_t row) {
    const uint64_t bit = first_bit_of(self, column) + row;
    return ((const query *)self->state)->columns[column].nullable &&
           !(((const uint8_t *)self->arrays[bitmap_slot(column)].data)[bit / 8] >> bit % 8 & 1);
}

static wt_wide integer_at(const job *self, int column, uint64_t row) {
    const job_array *array = &self->arrays[column];
    return load_integer(wt_type_of(array->type), job_item(array, array->data, row));
}

static double real_at(const job *self, int column, uint64_t row) {
    const job_array *array = &self->arrays[column];
    const wt_type_info *type = wt_type_of(array->type);
    if (type->kind == WT_FLOAT)
        return load_real(type, job_item(array, array->data, row));
    const wt_wide whole = integer_at(self, column, row);
    return type->kind == WT_SIGNED ? (double)(int64_t)whole : (double)(uint64_t)whole;
}

/* -1 for a row that is dropped. */
static int64_t group_of(const job *self, const query *own, uint64_t row) {
    for (const query_term *term = own->terms; term < own->terms + own->term_count; term++) {
        const double x = real_at(self, term->column, row);
        const bool passes = term->compare == WT_LESS         ? x < term->bound
                            : term->compare == WT_LESS_EQUAL ? x <= term->bound
                                                             : x >= term->bound;
        if (!passes || is_null(self, term->column, row))
            return -1;
    }
    if (!own->groups)
        return 0;
    const wt_wide key =
        own->kind == QUERY_WEIGHTED ? axis_bin(&own->bins, &own->range, job_item(self->arrays, self->arrays->data, row))
        : own->kind == QUERY_Q1     ? 2 * integer_at(self, RETURN_FLAG, row) + integer_at(self, LINE_STATUS, row)
                                    : integer_at(self, 0, row);
    return key < 0 || key >= own->groups || is_null(self, 0, row) ? -1 : (int64_t)key;
}

static number number_at(const job *self, int slot, uint64_t row, wt_type as) {
    return wt_is_integer(wt_type_of(as)) ? (number){.bits = (uint64_t)integer_at(self, slot, row)}
                                         : (number){real_at(self, slot, row)};
}

static number value_of(const job *self, const query_aggregate *each, uint64_t row) {
    if (each->op == WT_COUNT)
        return (number){.bits = 1};
    if (each->form == FORM_COLUMN)
        return number_at(self, each->column, row, each->type);
    const double price = real_at(self, PRICE, row), discount = real_at(self, DISCOUNT, row);
    if (each->form == FORM_REVENUE)
        return (number){price * discount};
    return (number){price * (1 - discount) * (each->form == FORM_CHARGED ? 1 + real_at(self, TAX, row) : 1)};
}

static number identity_of(const query_aggregate *each) {
    const wt_type_info *type = wt_type_of(each->type);
    if (each->op != WT_MIN && each->op != WT_MAX)
        return (number){.bits = 0};
    if (wt_is_integer(type))
        return (number){.bits = (uint64_t)(each->op == WT_MIN ? wt_greatest(type) : wt_least(type))};
    return (number){each->op == WT_MIN ? INFINITY : -INFINITY};
}

static number combine(const query_aggregate *each, number a, number b) {
    const wt_kind kind = wt_type_of(each->type)->kind;
    if (each->op != WT_MIN && each->op != WT_MAX)
        return kind == WT_FLOAT ? (number){a.real + b.real}
                                : (number){.bits = each->op == WT_CUSTOM ? a.bits ^ b.bits : a.bits + b.bits};
    if (kind == WT_FLOAT && (isnan(a.real) || isnan(b.real)))
        return (number){NAN};
    const bool rises = kind == WT_FLOAT    ? a.real < b.real || (a.real == b.real && signbit(a.real))
                       : kind == WT_SIGNED ? (int64_t)a.bits < (int64_t)b.bits
                                           : a.bits < b.bits;
    return rises == (each->op == WT_MIN) ? a : b;
}

static void combine_shared(const query_aggregate *each, number *total, number more) {
    number seen = {.bits = __atomic_load_n(&total->bits, __ATOMIC_RELAXED)};
    while (!__atomic_compare_exchange_n(&total->bits, &seen.bits, combine(each, seen, more).bits, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
}

/* Group g's total of aggregate k is at g * aggregate_count + k. */
static number *make_totals(const query *own, uint64_t groups) {
    const uint64_t width = (uint64_t)own->aggregate_count;
    number *totals = job_allocate(groups * width * sizeof *totals);
    assert(totals);
    for (uint64_t k = 0; k < width; k++) {
        const number identity = identity_of(&own->aggregates[k]);
        for (uint64_t group = 0; identity.bits && group < groups; group++)
            totals[group * width + k] = identity;
    }
    return totals;
}

/* How many rows from the start are whole periods that equal the first. */
static uint64_t repeated_rows(const job *self, const query *own) {
    uint64_t periods = own->extent.count / JOB_PERIOD;
    for (int k = 0; k < own->column_count; k++)
        periods = own->columns[k].nullable ? 0 : job_equal_periods(&self->arrays[k], periods);
    return periods * JOB_PERIOD;
}

/* What so many equal values come to. */
static number repeated(const query_aggregate *each, number one, uint64_t times) {
    if (times == 1 || each->op == WT_MIN || each->op == WT_MAX)
        return one;
    if (!wt_is_integer(wt_type_of(each->type)))
        return (number){one.real * (double)times};
    return (number){.bits = one.bits * (each->op == WT_CUSTOM ? times % 2 : times)};
}

/* Of the first `repeats` rows, one period stands for all. */
__attribute__((flatten)) static void add_rows(const job *self, const query *own, uint64_t repeats, number *totals) {
    const uint64_t width = (uint64_t)own->aggregate_count, own_groups = MIN(own->groups ?: 1, OWN_GROUPS);
    const uint64_t skipped = repeats ? repeats - JOB_PERIOD : 0;
    number *near = make_totals(own, own_groups);
#pragma omp for nowait
    for (uint64_t row = skipped; row < own->extent.count; row++) {
        const int64_t group = group_of(self, own, row);
        for (uint64_t k = 0; group >= 0 && k < width; k++) {
            const query_aggregate *each = &own->aggregates[k];
            const uint64_t place = (uint64_t)group * width + k;
            if (each->form == FORM_COLUMN && is_null(self, each->column, row))
                continue;
            const number value = repeated(each, value_of(self, each, row), row < repeats ? repeats / JOB_PERIOD : 1);
            if (group < OWN_GROUPS)
                near[place] = combine(each, near[place], value);
            else
                combine_shared(each, &totals[place], value);
        }
    }
    for (uint64_t place = 0; place < own_groups * width; place++)
        if (near[place].bits != identity_of(&own->aggregates[place % width]).bits)
            combine_shared(&own->aggregates[place % width], &totals[place], near[place]);
    job_release(near);
}

void query_expect(job *self) {
    const query *own = self->state;
    const uint64_t groups = own->groups ?: 1, width = (uint64_t)own->aggregate_count;
    number *totals = make_totals(own, groups);
    const uint64_t repeats = repeated_rows(self, own);
#pragma omp parallel if (self->count > 1 << 18)
    add_rows(self, own, repeats, totals);
    for (uint64_t k = 0; k < width; k++) {
        const job_array *out = &self->arrays[SLOT_RESULTS + k];
        const wt_type_info *type = wt_type_of(out->type);
#pragma omp parallel for if (groups > 1 << 16)
        for (uint64_t group = 0; group < groups; group++) {
            number total = totals[group * width + k];
            if (own->accumulate)
                total = combine(own->aggregates, total, number_at(self, SLOT_RESULTS, group, out->type));
            if (wt_is_integer(type))
                store_integer(type, job_item(out, out->expected, group), total.bits);
            else
                store_real(type, job_item(out, out->expected, group), total.real);
        }
    }
    job_release(totals);
}

#include "tune/workloads/histogram/axis.h"

#include "tune/workloads/items.h"

#include <math.h>
#include <string.h>

long double load_number(const wt_type_info *type, const void *from) {
    if (!wt_is_integer(type))
        return load_real(type, from);
    const wt_wide value = load_integer(type, from);
    return value < 0 ? (long double)(int64_t)value : (long double)(uint64_t)value;
}

void store_number(const wt_type_info *type, void *to, long double value) {
    if (!wt_is_integer(type)) {
        wt_store_real(type, to, value);
        return;
    }
    const double near = (double)value;
    if (near == value && near >= 0 && near < (double)(uint64_t)wt_greatest(type) &&
        near < 0x1p53) { /* most are, and these are quick */
        store_integer(type, to, (int64_t)near);
        return;
    }
    const wt_wide least = wt_least(type), greatest = wt_greatest(type);
    const wt_wide whole = value < -0x1p64L ? least : value > 0x1p64L ? greatest : (wt_wide)floorl(value);
    wt_store_integer(type, to, whole < least ? least : whole > greatest ? greatest : whole);
}

static bool is_whole(long double bound) {
    return fabsl(bound) <= 0x1p64L && floorl(bound) == bound;
}

static bool has_exact_edges(const axis *self) {
    return !self->edges && wt_is_integer(self->sample) && is_whole(self->lower) && is_whole(self->upper);
}

static long double rounded_edge(const axis *self, uint64_t index) {
    if (self->edges)
        return load_number(self->edge, (const char *)self->edges + index * self->edge->size);
    const double lower = (double)self->lower, upper = (double)self->upper;
    return index == self->bins ? upper : lower + (double)index * ((upper - lower) / (double)self->bins);
}

long double axis_edge(const axis *self, uint64_t index) {
    if (!has_exact_edges(self))
        return rounded_edge(self, index);
    const wt_wide lower = (wt_wide)self->lower, width = (wt_wide)self->upper - lower;
    const wt_wide first = lower + (width * index + self->bins - 1) / self->bins;
    return (long double)first;
}

axis_range axis_range_of(const axis *self) {
    if (has_exact_edges(self))
        return (axis_range){.exact = true, .first = (wt_wide)self->lower, .end = (wt_wide)self->upper};
    return (axis_range){.lower = rounded_edge(self, 0), .upper = rounded_edge(self, self->bins)};
}

uint64_t axis_bin(const axis *self, const axis_range *range, const void *sample) {
    if (range->exact) {
        const wt_wide whole = load_integer(self->sample, sample);
        if (whole < range->first || whole >= range->end)
            return self->closed_last && whole == range->end ? self->bins - 1 : self->bins;
        return (uint64_t)((whole - range->first) * self->bins / (range->end - range->first));
    }
    const long double x = load_number(self->sample, sample);
    if (!(x >= range->lower && x < range->upper))
        return self->closed_last && x == range->upper ? self->bins - 1 : self->bins;

    /* Even bins are mostly where a proportion puts them, which spares the search. */
    const double guess = (double)(x - range->lower) / (double)(range->upper - range->lower) * (double)self->bins;
    uint64_t low = guess < (double)self->bins ? (uint64_t)guess : 0, high = self->bins;
    if (x >= rounded_edge(self, low) && x < rounded_edge(self, low + 1))
        return low;
    low = 0;
    while (high - low > 1) {
        const uint64_t middle = low + (high - low) / 2;
        if (x >= rounded_edge(self, middle))
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* Neighbouring values of every type have neighbouring bits. A step past zero or a limit gives some other value. */
void axis_near_edge(const axis *self, uint64_t index, int steps, void *sample) {
    uint64_t bits = 0;
    store_number(self->sample, &bits, axis_edge(self, index));
    const bool is_zero = self->sample->kind == WT_FLOAT && bits << (65 - 8 * self->sample->size) == 0;
    bits = is_zero && steps < 0 ? (1ULL << (8 * self->sample->size - 1)) + (uint64_t)-steps : bits + (uint64_t)steps;
    memcpy(sample, &bits, self->sample->size);
}

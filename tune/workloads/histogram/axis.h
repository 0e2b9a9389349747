/* One channel's bins, as the contract defines them: the CPU reference, which searches and divides and never estimates.
 * Long double holds every sample, bound and edge exactly. */
#pragma once

#include "runtime/base/types.h"

typedef struct axis {
    const wt_type_info *sample;
    uint64_t bins;
    long double lower, upper;
    const wt_type_info *edge; /* with explicit edges: their type, */
    const void *edges;        /* and bins + 1 of them on the host */
    bool closed_last;
} axis;

long double load_number(const wt_type_info *type, const void *from);

/* Rounds down to an integer type, within its limits, or to the nearest float. */
void store_number(const wt_type_info *type, void *to, long double value);

/* Edge `index`, from 0 to `bins`. An exact fraction is rounded up to the first integer in its bin. */
long double axis_edge(const axis *, uint64_t index);

/* The outer edges, which are slow to work out for each sample. */
typedef struct axis_range {
    bool exact; /* samples and bounds are whole numbers, and the bounds are `first` and `end` */
    wt_wide first, end;
    long double lower, upper;
} axis_range;

axis_range axis_range_of(const axis *);

/* The sample's bin, or `bins` if it is dropped. */
uint64_t axis_bin(const axis *, const axis_range *, const void *sample);

/* Stores a sample on edge `index`, as near as its type allows, and then moves it by so many of that type's steps. */
void axis_near_edge(const axis *, uint64_t index, int steps, void *sample);

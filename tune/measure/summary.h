/* What a set of samples comes to. */
#pragma once

#include <stddef.h>

typedef struct sample_summary {
    double median;
    double spread; /* half the distance between the quartiles, in the samples' unit */
} sample_summary;

/* Sorts the samples, of which there must be at least one. */
sample_summary summarise_samples(double *samples, size_t count);

/* The standard error of the median of so many normal samples, in the unit of their spread. */
double median_error(double spread, size_t count);

/* The median and the quartiles of samples. */
#include "tune/measure/summary.h"

#include <math.h>
#include <stdlib.h>

static int by_value(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double quantile(const double *sorted, size_t count, double fraction) {
    const double place = fraction * (double)(count - 1);
    const size_t below = (size_t)place;
    if (below + 1 == count)
        return sorted[below];
    return sorted[below] + (place - (double)below) * (sorted[below + 1] - sorted[below]);
}

sample_summary summarise_samples(double *samples, size_t count) {
    qsort(samples, count, sizeof *samples, by_value);
    return (sample_summary){.median = quantile(samples, count, 0.5),
                            .spread = (quantile(samples, count, 0.75) - quantile(samples, count, 0.25)) / 2};
}

double median_error(double spread, size_t count) {
    return count ? 1.86 * spread / sqrt((double)count) : 0;
}

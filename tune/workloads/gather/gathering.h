/* A gather job, whose arrays[0] is its indices. Beside the fields of columns.h and `device_count`, its spec has:
 *
 *   type       of the indices
 *   from       the columns' length, as a percentage of the count; or else as the problem's `longer` or `shorter` says
 *   order      random, rising, or constant
 *   strays=1   an eighth of the indices are negative or out of range
 *   wrap=1, missing=1 */
#pragma once

#include "described/gather/shape.h"
#include "tune/workloads/columns.h"
#include "tune/workloads/extent.h"

typedef struct gathering {
    job_extent extent;
    job_columns columns;
    gather_shape shape;
    enum { ORDER_RANDOM, ORDER_RISING, ORDER_CONSTANT } order;
    bool strays;
} gathering;

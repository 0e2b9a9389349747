/* A job of wt_reduce_arrays, whose arrays are the pieces of its arrays[0]. Beside the fields of combiner.h, its spec
 * has:
 *
 *   arrays       how many there are; by default as many as the problem's `room`
 *   sizes        mixed: over twenty doublings, as a model's tensors are, with some empty; even; or giant: one has most
 *   apart=1      a few items lie between each array and the next, so that arrays start anywhere in a vector
 *   small=1      each is cut short to what one block takes
 *   squares=1    the map of a norm
 *   each, total  the results */
#pragma once

#include "described/arrays/shape.h"
#include "tune/workloads/combiner.h"

enum { LISTING_MAX_ARRAYS = 10000 };

typedef struct listing {
    combiner with;
    arrays_shape shape;
    bool squares;
    struct listed_piece {
        uint64_t first, count;
    } pieces[LISTING_MAX_ARRAYS];
} listing;

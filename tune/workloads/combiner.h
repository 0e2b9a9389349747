/* What the workloads of the families with an operator share: their spec's fields, their data and the CPU reference.
 *
 *   op, type, out   as in a problem
 *   own             with op=custom: one of own_operator_names
 *   bytes           with own=blob: its size; and with a map, out_bytes may be the result's
 *   commutes        with op=custom, and no `own` but blob
 *   map=1           a map that uses the item, its index and params; of the structs, only for blobs
 *   no_in=1         with a map: it uses no item, and the call has no `in`
 *   init            none, host or device
 *   data            mixed: random, but such that every grouping gives the same bits and a lost item shows
 *                   real: floats in (0, 1), held to a tolerance; bits: any bits, NaNs too, for min and max
 *                   constant; rising; zeros: of both signs, among ones that lose a min or a max
 *                   far: floats whose mean is 10^6 times their deviation
 *   ddof            of a variance */
#pragma once

#include "tune/workloads/extent.h"
#include "tune/workloads/own_operators.h"

#include <stdalign.h>

typedef enum { DATA_MIXED, DATA_REAL, DATA_BITS, DATA_CONSTANT, DATA_RISING, DATA_ZEROS, DATA_FAR } combiner_data;
typedef enum { INIT_NONE, INIT_HOST, INIT_DEVICE } combiner_init;

typedef struct combiner {
    wt_op op;
    wt_type type, out_type;
    const wt_type_info *item, *result;
    size_t item_size, result_size, alignment;
    wt_code code;
    const own_operator *own; /* or NULL */
    combiner_data data;
    combiner_init init;
    bool no_in;
    double ddof;
    alignas(16) unsigned char init_value[WT_MAX_STRUCT_SIZE];
} combiner;

/* With init=device, combiner_define declares this slot. */
enum { SLOT_INIT = SLOT_VALIDITY - 1 };

wt_status combiner_define(job *, combiner *);

static inline wt_element combiner_item(const combiner *with) {
    const wt_element item = {with->item, with->item_size};
    return item;
}

static inline wt_element combiner_result(const combiner *with) {
    const wt_element result = {with->result, with->result_size};
    return result;
}

/* Declares arrays[0]. */
void combiner_declare_items(job *, const combiner *, uint64_t length);

/* Gives a declared array of results the alignment and the tolerance that they need. */
void combiner_holds_results(const combiner *, job_array *);

/* Writes the job's `count` items to arrays[0], and its `init`. */
void combiner_fill(const job *, const combiner *);

/* The call's `in`, given the job's arrays on the device. */
static inline const void *combiner_in(const combiner *with, void *const *device) {
    return with->no_in ? NULL : device[0];
}

/* The call's `init`, given the job's arrays on the device. */
wt_scalar combiner_scalar(const combiner *, void *const *device);

typedef union running_number {
    wt_wide integer;
    double real;
} running_number;

/* The reference's running value. Zeroed, it holds no item. */
typedef struct running {
    bool present;
    uint64_t index; /* of the best item so far */
    union {
        wt_wide integer;
        double real;
        struct running_moments {
            double base, sum, squares, count; /* the sums are of the items less `base` */
        } moments;
        running_number extremes[2]; /* of WT_MINMAX */
        unsigned char bytes[WT_MAX_STRUCT_SIZE];
    } value;
} running;

/* Sets it to the initial value, or to no item. */
void running_start(const combiner *, running *);

/* An `item` that is NULL is passed over. */
void running_add(const combiner *, running *, const void *item, uint64_t index);

/* Appends the items that `later` holds. */
void running_join(const combiner *, running *, const running *later);

/* Writes it as the operator's one or two results; with no item, the identity. */
void running_store(const combiner *, const running *, void *result);

/* Lines of a job's items that lie side by side. Item k of line j is at first + k * step + j. */
typedef struct running_lines {
    const job *owner;
    const combiner *with;
    const job_extent *extent;
    uint64_t first, length, step, count;
    const job_array *out; /* of a scan, whose results are then written; else NULL */
    bool exclusive;
} running_lines;

/* Adds each line's items to its own of `sums`. Long lines are cut into stretches, only so that the threads of the
 * enclosing parallel region share them. */
void running_walk(const running_lines *, running *sums);

/* The map of map=1 is x * (i % 3) + COMBINER_BIAS, in the output's type. */
enum { COMBINER_BIAS = 1 };

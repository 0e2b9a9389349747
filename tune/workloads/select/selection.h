/* A select, partition or unique job. Beside the fields of extent.h, its spec has:
 *
 *   type, bytes      the items, and the size of a struct
 *   test             compare, flags, mask, where or unique
 *   keep             the percentage that the test keeps, about; for unique, `run` is the mean length of a run
 *   compare          less, less_equal, equal, not_equal, greater_equal or greater; with value=device, on the device
 *   equal=1          unique with a user's equality, which looks at an item's last byte alone
 *   data             random; edges: a few values at the type's limits, NaNs and zeros too; bursts: whole stretches
 *                    are kept or dropped
 *   rejects          back or apart, for a partition
 *   no_items, out_mask, in_place
 *   no_in=1          with no_items: `where` uses the index alone, and the call has no `in`
 *   out_count        apart, none, or in the word of device_count
 *   indices, lengths, values    the bytes of each element of these outputs */
#pragma once

#include "described/select/shape.h"
#include "tune/workloads/columns.h"
#include "tune/workloads/extent.h"

enum { VALUE = SLOTS }; /* the slot of a value on the device */

typedef enum { ITEMS_RANDOM, ITEMS_EDGES, ITEMS_BURSTS } selection_data;

typedef struct selection {
    job_extent extent;
    wt_type type;
    select_shape shape;
    selection_data data;
    wt_compare compare;
    double keep; /* from 0 to 1 */
    uint64_t run;
    uint64_t value; /* the bits of the value to compare with */
    uint32_t limit; /* the params of `where` */
    bool no_in;
    int out, out_values, out_count; /* their slots: the inputs' when in place */
    wt_code code;
    const char *where, *equal;

    /* What the table workload adds. */
    job_columns columns;
    const char *where_second;
    int out_second, out_second_count; /* slots, or 0 */
} selection;

#define SELECTION_WHERE "(last_byte(x) < p.limit) != (i % 97 == 3)"
#define SELECTION_INDEX_WHERE "(uint8_t(37 * i) < p.limit) != (i % 97 == 3)"
#define SELECTION_EQUAL "last_byte(a) == last_byte(b)"

/* In a table whose first further column has this name, `where` keeps fewer rows, and `where_second` reads no other. */
#define SELECTION_NAME "unit price; // $(1)"
#define SELECTION_NAMED_TOO " && last_byte(`" SELECTION_NAME "`) % 8"
#define SELECTION_NAMED_SECOND "last_byte(`" SELECTION_NAME "`) % 2"
#define SELECTION_SECOND "last_byte(x) % 2"
#define SELECTION_INDEX_SECOND "i % 2"

/* select.c. With `has_code`, the job declares last_byte and `p` even if its own test needs neither. */
wt_status selection_define(job *, bool has_code);
wt_status selection_call(const job *, wt_handle *, void *const *device);

/* data.c: chooses `value` and `limit`; and writes the inputs. */
void selection_choose_value(const job *, selection *);
void selection_fill(job *);

/* reference.c */
void selection_expect(job *);
uint64_t selection_bytes_read(const job *);

/* Whether the item at `index` should be kept, for data of this kind. The bits workload draws its bits so, too. */
static inline bool selection_draw(uint64_t seed, selection_data data, double keep, uint64_t index) {
    return job_uniform(seed, data == ITEMS_BURSTS ? index / 3001 : index) < keep;
}

/* Fills an array of bytes with such bits. */
void selection_fill_bits(const job_array *, uint64_t seed, selection_data data, double keep);

extern const char *const selection_data_names[];

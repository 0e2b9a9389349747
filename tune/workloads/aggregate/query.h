/* An aggregate job's state: its query as data, which the call, the CPU reference and the benchmark's CUB calls read. */
#pragma once

#include "tune/workloads/extent.h"
#include "tune/workloads/histogram/axis.h"

enum { QUERY_COLUMNS = 7, QUERY_NULLABLE = 6, QUERY_TERMS = 5, QUERY_AGGREGATES = 8, QUERY_TEXT_SIZE = 128 };

/* The job's arrays: each column, each result, and each bitmap but the first column's, which is at SLOT_VALIDITY. */
enum {
    SLOT_RESULTS = QUERY_COLUMNS,
    SLOT_BITMAPS = SLOT_RESULTS + QUERY_AGGREGATES - 1,
    SLOT_EDGES = SLOT_VALIDITY - 1
};

typedef enum { QUERY_PLAIN, QUERY_Q1, QUERY_Q6, QUERY_MIXED, QUERY_WEIGHTED } query_kind;
typedef enum { KEYS_UNIFORM, KEYS_ZIPF, KEYS_EQUAL, KEYS_RISING, KEYS_STRAY } key_kind;
typedef enum { VALUES_SIGNED, VALUES_SCALED, VALUES_SPECIAL, VALUES_SPREAD } value_kind;

/* The columns of TPC-H's lineitem. Q6 has the first four. */
enum { SHIP_DATE, DISCOUNT, QUANTITY, PRICE, TAX, RETURN_FLAG, LINE_STATUS };
enum { Q1_LAST_DAY = 10471, Q6_FIRST_DAY = 8766, Q6_END_DAY = 9131 }; /* since 1970 */

typedef struct query_column {
    const char *name, *spelled; /* `spelled` is how an expression has it */
    wt_type type;
    bool nullable;
} query_column;

typedef struct query_term {
    int column;
    wt_compare compare;
    double bound;
} query_term;

typedef enum { FORM_COLUMN, FORM_NONE, FORM_REVENUE, FORM_DISCOUNTED, FORM_CHARGED } value_form;

typedef struct query_aggregate {
    wt_op op; /* WT_CUSTOM is an exclusive or of integers, and a sum of floats */
    wt_type type;
    value_form form;
    int column;
    char value[QUERY_TEXT_SIZE];
} query_aggregate;

typedef struct query {
    query_kind kind;
    key_kind keys;
    value_kind values;
    uint64_t groups; /* 0 for no group; the key is otherwise the first column, or in Q1 the two flags */
    job_extent extent;
    int column_count, term_count, aggregate_count;
    query_column columns[QUERY_COLUMNS];
    query_term terms[QUERY_TERMS];
    query_aggregate aggregates[QUERY_AGGREGATES];
    char where[4 * QUERY_TEXT_SIZE];
    axis bins; /* of a weighted histogram, whose samples are the first column; `edge` is the type of SLOT_EDGES */
    axis_range range;
    bool has_edges, accumulate;
} query;

static inline int bitmap_slot(int column) {
    return column ? SLOT_BITMAPS + column : SLOT_VALIDITY;
}

static inline uint64_t first_bit_of(const job *self, int column) {
    return (self->seed + 5 * (uint64_t)column) % 19;
}

void query_fill(job *);
void query_expect(job *);

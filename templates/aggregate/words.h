/* The words that end the arguments of wt_aggregate. */
#ifndef WT_AGGREGATE_WORDS_H
#define WT_AGGREGATE_WORDS_H

/* A kernel declares only those that it uses, so a launch copies no more. */
#ifndef AGGREGATE_WORDS
#define AGGREGATE_WORDS (3 * WT_MAX_COLUMNS + WT_MAX_AGGREGATIONS)
#endif

typedef union table_word {
    const void *in;
    void *out;
    u64 first_bit;
} table_word;

#endif

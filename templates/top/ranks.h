/* The places that wt_kth asks for. */
#ifndef WT_TOP_RANKS_H
#define WT_TOP_RANKS_H

typedef struct ranks_args {
    u64 has_fractions;
    i64 whole[16]; /* WT_MAX_RANKS */
    double fractions[16];
} ranks_args;

#endif

/* The places that wt_kth asks for. */
#ifndef WT_TOP_RANKS_H
#define WT_TOP_RANKS_H

/* A kernel declares only as many as it needs, so a launch copies no more. The host has room for WT_MAX_RANKS. */
#ifndef RANK_ROOM
#define RANK_ROOM 16
#endif

typedef struct ranks_args {
    u64 has_fractions;
    struct {
        i64 whole;
        double fraction;
    } of[RANK_ROOM];
} ranks_args;

#endif

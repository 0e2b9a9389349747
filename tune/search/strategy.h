/* Which policy to try next. It sees only a scoreboard, so `tune` and `tune replay` run the same search.
 *
 * Proposals may be asked for ahead of their results, as they must be if kernels are to compile while others run. */
#pragma once

#include "tune/search/board.h"

typedef enum {
    STRATEGY_LOCAL, /* local search with restarts */
    STRATEGY_RANDOM /* the baseline that it must beat */
} strategy_kind;

typedef struct strategy strategy;

/* The board must outlive it. */
strategy *strategy_create(const scoreboard *, strategy_kind, uint64_t seed);
void strategy_destroy(strategy *);

/* Has a policy tried before any of the strategy's own choosing. NO_POLICY is passed over. */
void strategy_start_from(strategy *, int policy);

/* A policy that was not proposed before and has yet to be timed; NO_POLICY once there is none. */
int strategy_propose(strategy *);

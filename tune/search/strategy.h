/* Which policy to try next. It sees only a scoreboard, so `tune` and `tune replay` run the same search.
 *
 * Proposals may be asked for ahead of their results, as they must be if kernels are to compile while others run.
 *
 * A proposal weighs a few hundred points, however large the space. In an unlisted variant (see space.h) it checks only
 * those that would be chosen if they were members, and only the chosen one becomes a point. If none is a member it
 * sweeps the variant in a shuffled order, and gives the variant up at its end or after STRATEGY_PATIENCE refusals in a
 * row. */
#pragma once

#include "tune/search/board.h"

enum { STRATEGY_PATIENCE = 1 << 20 };

typedef enum {
    STRATEGY_LOCAL, /* a model chooses among the best policies' neighbours and random members */
    STRATEGY_RANDOM /* the baseline that it must beat */
} strategy_kind;

typedef struct strategy strategy;

/* The board must outlive it. It learns from what the board holds at the first proposal, and from its own proposals. */
strategy *strategy_create(scoreboard *, strategy_kind, uint64_t seed);
void strategy_destroy(strategy *);

/* Has a policy tried before any of the strategy's own choosing. NO_POLICY is passed over. */
void strategy_start_from(strategy *, int policy);

/* Says that the starts are likely to be near the best, so that proposals stay near them until a size has results. */
void strategy_trust_starts(strategy *);

/* A policy that has yet to be timed; NO_POLICY once there is none. One comes a second time only if it is then unbound.
 * It may be a new point, so an array that is indexed by policy must then grow to the space's `count`, and pointers to
 * points and entries are no longer valid. */
int strategy_propose(strategy *);

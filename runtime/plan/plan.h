/* A plan: loaded kernels and the steps that launch them. The process makes one for each problem, and keeps those that
 * are held and the latest of the rest. */
#pragma once

#include "runtime/plan/module.h"

enum { WT_KEPT_PLANS = 4096 };

typedef struct wt_plan {
    wt_entry *entry;
    const wt_module *module;
    wt_schedule *schedule;
    bool is_on_share; /* its context has only some of the GPU's SMs, as a green one does */
    struct wt_hashed_fields serves;
    char description[]; /* the policy and where it came from */
} wt_plan;

/* All of a handle that decides its plans. */
typedef struct wt_settings {
    wt_store store;
    bool untuned;
    char forced[WT_RECORD_SIZE]; /* a policy, or "" */
    wt_hash hash;                /* of the above: wt_hash_settings keeps it right */
} wt_settings;

void wt_hash_settings(wt_settings *settings);

/* For a problem that the process has seen, this is a table look-up. The plan and its kernel last until
 * wt_release_plan. */
wt_status wt_hold_plan(const wt_settings *settings, const wt_context *context, wt_signature *signature,
                       const wt_plan **plan);

/* Calls no CUDA function. `plan` may be NULL. */
static inline void wt_release_plan(const wt_plan *plan) {
    if (plan)
        wt_let_go(plan->entry);
}

/* The graph that `stream` is capturing holds the plan too, as long as it lasts. */
wt_status wt_share_plan_with_graph(const wt_plan *plan, CUstream stream);

/* Later calls choose their policies afresh, so that they see what was tuned since. */
void wt_forget_choices(void);

/* In place of WT_KEPT_PLANS, for the tests. */
void wt_limit_plans(size_t most);

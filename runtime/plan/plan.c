#include "runtime/plan/plan.h"

#include "runtime/base/trace.h"
#include "runtime/plan/choice.h"
#include "runtime/plan/replay.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct wanted {
    const wt_settings *settings;
    const wt_context *context;
    wt_signature *signature;
} wanted;

typedef struct planner {
    wanted asked;
    wt_problem problem;
    wt_device device;
    wt_choice choice;
    const char *kernel_origin;
    wt_plan *plan;
} planner;

enum { DESCRIPTION_SIZE = sizeof(wt_choice) + 16, RECENT_BITS = 12 };

static wt_table plans = {.lock = PTHREAD_MUTEX_INITIALIZER};
static size_t kept_plans = WT_KEPT_PLANS;
static _Atomic uint64_t era; /* a part of every plan's key */

void wt_forget_choices(void) {
    era++;
}

void wt_limit_plans(size_t most) {
    kept_plans = most;
}

void wt_hash_settings(wt_settings *settings) {
    const char *const parts[] = {settings->store.database, settings->store.policy_path, settings->forced};
    settings->hash = (wt_hash){settings->untuned, settings->store.read_only};
    for (size_t k = 0; k < sizeof parts / sizeof *parts; k++)
        settings->hash = wt_hash_more(settings->hash, parts[k]);
}

static wt_status try_policy(void *context, const char *policy) {
    planner *self = context;
    wt_kernel kernel;
    wt_plan *plan = self->plan;
    WT_TRY(wt_generate_steps(&self->problem, &self->device, policy, &kernel, &plan->schedule));
    wt_status status = wt_hold_kernel(&self->asked.settings->store, self->asked.context, &self->device, &kernel,
                                      &plan->module, &self->kernel_origin);
    free(kernel.source);
    if (status == WT_OK && (status = wt_prepare_steps(plan->schedule, plan->module->handle, &self->device)) != WT_OK)
        wt_release_kernel(plan->module);
    if (status != WT_OK)
        free(plan->schedule);
    return status;
}

static wt_status choose_and_load(planner *self) {
    const wt_settings *settings = self->asked.settings;
    WT_TRY(wt_current_device(&self->device));
    int all_sms;
    WT_TRY(wt_count_all_sms(&all_sms));
    self->plan->is_on_share = self->device.sm_count < all_sms;
    if (*settings->forced) {
        memcpy(self->choice.policy, settings->forced, sizeof settings->forced);
        strcpy(self->choice.reason, "the caller");
        return try_policy(self, settings->forced);
    }
    const wt_store *store = settings->untuned ? NULL : &settings->store;
    WT_TRY(wt_choose(store, &self->device, &self->problem, try_policy, self, &self->choice));
    if (store && !self->choice.tuned_here)
        wt_note_problem(store, &self->device, &self->problem);
    return WT_OK;
}

static void evict_plans(const wt_context *current) {
    for (wt_plan *old; (old = wt_evict(&plans, kept_plans, NULL, NULL));) {
        wt_retire_replays(old->schedule, current);
        wt_release_kernel(old->module);
        free(old->schedule);
        free(old);
    }
}

static wt_status make_plan(void *context, wt_entry *entry, void **made) {
    planner self = {.asked = *(const wanted *)context, .plan = calloc(1, sizeof(wt_plan) + DESCRIPTION_SIZE)};
    if (!self.plan)
        return wt_out_of_memory();
    self.plan->entry = entry;
    memcpy(&self.plan->serves, &self.asked.signature->hashed, wt_hashed_size(self.asked.signature));
    wt_signature_problem(self.asked.signature, &self.problem);

    CUstreamCaptureMode mode;
    wt_status status = wt_relax_capture(&mode);
    if (status == WT_OK) {
        wt_begin_range("first call");
        evict_plans(self.asked.context);
        status = choose_and_load(&self);
        wt_end_range();
        wt_restore_capture(mode);
    }
    if (status != WT_OK) {
        free(self.plan);
        return status;
    }

    snprintf(self.plan->description, DESCRIPTION_SIZE, "%s (from %s)", self.choice.policy, self.choice.reason);
    wt_log("%s %s, up to 2^%d items: %s; kernel from %s", self.problem.family, self.problem.text,
           self.problem.size_class, self.plan->description, self.kernel_origin);
    self.asked.signature->is_new = true;
    *made = self.plan;
    return WT_OK;
}

/* Out of line, so that it costs a warm call nothing. */
__attribute__((cold, noinline)) static wt_status hold_by_hash(wanted asked, const wt_plan **plan) {
    void *found;
    const wt_hash key = wt_hash_bytes(&asked.signature->hashed, wt_hashed_size(asked.signature));
    WT_TRY(wt_hold(&plans, key, make_plan, &asked, &found));
    *plan = found;
    return WT_OK;
}

wt_status wt_hold_plan(const wt_settings *settings, const wt_context *context, wt_signature *signature,
                       const wt_plan **plan) {
    struct wt_hashed_fields *fields = &signature->hashed;
    if (WT_RARELY(*settings->forced))
        fields->size_class = WT_GREATEST_SIZE_CLASS; /* one plan serves every size */
    const wt_hash code = WT_RARELY(signature->has_code) ? wt_hash_code(signature) : (wt_hash){0};
    fields->scope = (wt_hash){(settings->hash.low ^ code.low) + atomic_load_explicit(&era, memory_order_relaxed),
                              settings->hash.high ^ code.high};
    fields->context = context->id;

    /* A full hash would be a fifth of a warm call, so the last plan with the same sketch is tried first. */
    static _Atomic(wt_entry *) recent[1 << RECENT_BITS];
    const uint64_t sketch = (signature->sketch << 5) + (uint64_t)fields->size_class + fields->scope.low + context->id;
    _Atomic(wt_entry *) *place = &recent[sketch * 0x9e3779b97f4a7c15 >> (64 - RECENT_BITS)];
    wt_entry *entry = *place;
    if (entry) {
        *plan = wt_hold_again(&plans, entry);
        if (*plan && memcmp(&(*plan)->serves, fields, wt_hashed_size(signature)) == 0)
            return WT_OK;
        wt_let_go(entry);
    }
    WT_TRY(hold_by_hash((wanted){settings, context, signature}, plan));
    *place = (*plan)->entry;
    return WT_OK;
}

static void let_go(void *entry) {
    wt_let_go(entry);
}

WT_SELDOM wt_status wt_share_plan_with_graph(const wt_plan *plan, CUstream stream) {
    wt_hold_again(&plans, plan->entry);
    return wt_give_to_graph(stream, plan->entry, let_go);
}

#include "runtime/plan/plan.h"

#include "runtime/base/once.h"
#include "runtime/base/trace.h"
#include "runtime/plan/choice.h"
#include "runtime/plan/launch.h"
#include "runtime/plan/module.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct wanted {
    const wt_settings *settings;
    const wt_context *context;
    const wt_signature *signature;
} wanted;

typedef struct planner {
    wanted asked;
    wt_problem problem;
    wt_device device;
    wt_choice choice;
    const char *kernel_origin;
    wt_plan *plan;
} planner;

enum { DESCRIPTION_SIZE = sizeof(wt_choice) + 16 };

void wt_hash_settings(wt_settings *settings) {
    const char *const parts[] = {settings->store.database, settings->store.policy_path, settings->forced};
    settings->hash = (wt_hash){settings->untuned, settings->store.read_only};
    for (size_t k = 0; k < sizeof parts / sizeof *parts; k++)
        settings->hash = wt_hash_more(settings->hash, parts[k]);
}

static wt_status try_policy(void *context, const char *policy) {
    planner *self = context;
    wt_kernel kernel;
    WT_TRY(wt_generate(&self->problem, &self->device, policy, &kernel));
    self->plan->geometry = kernel.geometry;
    const wt_status status = wt_load_kernel(&self->asked.settings->store, self->asked.context, &self->device,
                                            self->problem.family, &kernel, &self->plan->function, &self->kernel_origin);
    free(kernel.source);
    WT_TRY(status);
    return wt_fit_grid(self->plan, &self->device);
}

static wt_status choose_and_load(planner *self) {
    const wt_settings *settings = self->asked.settings;
    WT_TRY(wt_current_device(&self->device));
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

static wt_status make_plan(void *context, void **made) {
    planner self = {.asked = *(const wanted *)context, .plan = calloc(1, sizeof(wt_plan) + DESCRIPTION_SIZE)};
    if (!self.plan)
        return wt_out_of_memory();
    wt_signature_problem(self.asked.signature, &self.problem);

    CUstreamCaptureMode mode;
    wt_status status = wt_relax_capture(&mode);
    if (status == WT_OK) {
        wt_begin_range("first call");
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
    *made = self.plan;
    return WT_OK;
}

wt_status wt_find_plan(const wt_settings *settings, const wt_context *context, wt_signature *signature,
                       const wt_plan **plan) {
    static wt_once_table plans;
    if (*settings->forced)
        signature->hashed.size_class = WT_GREATEST_SIZE_CLASS; /* one plan serves every size */
    wanted asked = {settings, context, signature};
    void *found;
    WT_TRY(wt_once(&plans, wt_signature_key(signature, settings->hash, context->id), make_plan, &asked, &found));
    *plan = found;
    return WT_OK;
}

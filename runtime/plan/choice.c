#include "runtime/plan/choice.h"

#include "runtime/base/error.h"
#include "runtime/plan/family.h"

#include <stdio.h>
#include <string.h>

typedef struct chooser {
    const wt_device *device;
    const wt_problem *problem;
    wt_policy_trial *trial;
    void *context;
    wt_choice *choice;
    wt_status status;
    bool gave_up;
} chooser;

/* A policy from before an edit of its folder is only a guess, and the new code may not even compile with it. */
static bool is_bad_guess(const chooser *self, const wt_stored_policy *stored) {
    const wt_family *family = wt_family_of(self->problem);
    return family && !strstr(stored->problem, family->edition) &&
           (self->status == WT_BAD_ARGUMENT || self->status == WT_COMPILE_FAILED);
}

/* One bad guess ends the guessing, or a mistake in the folder would be met again for each of its past editions. */
static bool consider(void *context, const wt_stored_policy *stored) {
    chooser *self = context;
    const wt_problem to_fit = wt_problem_to_fit(stored, *self->problem);
    self->status = wt_complete_policy(&to_fit, self->device, stored->policy, self->choice->policy);
    if (self->status == WT_OK && self->trial)
        self->status = self->trial(self->context, self->choice->policy);
    self->gave_up = is_bad_guess(self, stored);
    if (self->status == WT_BAD_ARGUMENT || self->gave_up) {
        wt_log("passing over a policy from %s: %s", stored->origin, wt_message());
        return self->gave_up;
    }
    snprintf(self->choice->reason, sizeof self->choice->reason, "%s, tuned for %s at 2^%d items", stored->origin,
             stored->problem, stored->size_class);
    self->choice->tuned_here = stored->tuned_here;
    return true;
}

wt_status wt_choose(const wt_store *store, const wt_device *device, const wt_problem *problem, wt_policy_trial *trial,
                    void *context, wt_choice *choice) {
    chooser self = {device, problem, trial, context, choice, WT_OK, false};
    if (store && wt_visit_policies(store, device, problem, consider, &self) && !self.gave_up)
        return self.status;

    *choice = (wt_choice){0};
    snprintf(choice->reason, sizeof choice->reason, "the default rule, since %s",
             store ? "no stored policy fits" : "tuning is turned off");
    /* A share of a GPU may have no room for a default's clusters. The defaults for larger sizes come to one without,
     * and are in any bundle. */
    for (wt_problem larger = *problem;; larger.size_class++) {
        WT_TRY(wt_default_policy(&larger, device, choice->policy));
        const wt_status status = trial ? trial(context, choice->policy) : WT_OK;
        if (status != WT_BAD_ARGUMENT || larger.size_class >= WT_GREATEST_SIZE_CLASS || wt_family_of(problem))
            return status;
        wt_log("passing over the default policy %s: %s", choice->policy, wt_message());
    }
}

wt_status wt_compile_and_keep(const wt_store *store, const wt_kernel *kernel, int arch, wt_image *image) {
    WT_TRY(wt_compile(kernel->source, arch, image));
    wt_keep_image(store, kernel->hash, image);
    return WT_OK;
}

wt_status wt_obtain_image(const wt_store *store, const wt_kernel *kernel, int arch, wt_image *image,
                          const char **origin) {
    *origin = wt_find_image(store, kernel->hash, image);
    if (*origin)
        return WT_OK;
    *origin = "NVRTC";
    return wt_compile_and_keep(store, kernel, arch, image);
}

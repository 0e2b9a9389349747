/* What the stages of a search share: requests for the worker, each policy's kernel, and the trials to be stored. */
#include "tune/search/search.h"

#include "tune/cli/memory.h"

#include <string.h>

worker_request search_request(const search *self, worker_task task, size_set sizes) {
    return (worker_request){.task = task, .subject = self->subject, .sizes = sizes};
}

void request_policy(const search *self, worker_request *request, int policy) {
    snprintf(request->policies[request->policy_count++], WT_RECORD_SIZE, "%s", self->space.points[policy].text);
}

wt_problem search_problem(const search *self, int size) {
    wt_problem problem = self->problem;
    problem.size_class = size;
    return problem;
}

void search_grow(search *self) {
    for (; self->kernel_count < self->space.count; self->kernel_count++) {
        self->kernels = make_room(self->kernels, (size_t)self->kernel_count, sizeof *self->kernels);
        self->kernels[self->kernel_count] = (kernel_facts){0};
    }
}

int search_find(search *self, const char *policy) {
    const int found = board_discover_text(&self->board, policy);
    search_grow(self);
    return found;
}

int first_wanted_size(const search *self, int policy) {
    const size_set wanted = board_wanted(&self->board, policy),
                   suited = self->space.points[policy].sizes & self->board.sizes;
    return size_after(wanted ? wanted : suited ? suited : self->board.sizes, 0);
}

wt_status search_generate(search *self, int policy, wt_kernel *kernel) {
    WT_TRY(wt_generate(&self->problem, &self->owner->device, self->space.points[policy].text, kernel));
    self->kernels[policy].hash = kernel->hash;
    self->kernels[policy].geometry = kernel->geometry;
    return WT_OK;
}

static trial_record *new_trial(search *self, int policy, int size) {
    self->unsaved = make_room(self->unsaved, self->unsaved_count, sizeof *self->unsaved);
    trial_record *trial = &self->unsaved[self->unsaved_count++];
    *trial = (trial_record){.key = self->subject.key, .kernel = self->kernels[policy].hash};
    trial->key.size_class = size;
    snprintf(trial->policy, sizeof trial->policy, "%s", self->space.points[policy].text);
    return trial;
}

void search_record(search *self, int policy, int size, timing time) {
    board_record(&self->board, policy, size, time);
    trial_record *trial = new_trial(self, policy, size);
    trial->cold_us = time.cold;
    trial->stream_us = time.stream;
    trial->samples = time.samples;
    trial->noise = time.noise;
}

void search_fail(search *self, int policy, int size, trial_outcome outcome, const char *reason) {
    /* A compiler's log starts with a heading, and its first error says more. */
    const char *error_line = outcome == TRIAL_COMPILE_FAILED ? strstr(reason, "error") : NULL;
    while (error_line && error_line > reason && error_line[-1] != '\n')
        error_line--;
    board_fail(&self->board, policy, outcome, error_line ? error_line : reason);
    if (is_mishap(self->board.entries[policy].reason))
        return;
    trial_record *trial = new_trial(self, policy, size);
    trial->outcome = outcome;
    snprintf(trial->reason, sizeof trial->reason, "%s", self->board.entries[policy].reason);
}

wt_status search_save(search *self) {
    self->saved_at = tuner_now(self->owner);
    if (!self->unsaved_count || self->owner->settings->wanted.recorded) /* its trials hold for its data alone */
        return WT_OK;
    WT_TRY(records_begin(self->owner->database));
    wt_status status = WT_OK;
    for (size_t k = 0; k < self->unsaved_count && status == WT_OK; k++)
        status = records_put_trial(self->owner->database, &self->owner->device, &self->unsaved[k]);
    self->unsaved_count = 0;
    return records_end(self->owner->database, status);
}

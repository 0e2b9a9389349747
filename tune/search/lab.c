/* Holds the worker's context, handles and timing jobs. */
#include "tune/search/lab.h"

#include "runtime/calls/internal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

wt_status lab_open(laboratory *lab) {
    WT_TRY(wt_store_init(&lab->store, &lab->options));
    if (lab->settings.portable)
        wt_limit_instructions(PORTABLE_ARCH);
    WT_TRY(use_gpu(lab->settings.gpu));
    return wt_current_device(&lab->device);
}

static void unload(laboratory *lab, int size) {
    for (int k = 0; k < TARGET_MAX_CASES; k++) {
        job_destroy(lab->jobs[size][k]);
        lab->jobs[size][k] = NULL;
    }
}

void lab_unload(laboratory *lab) {
    for (int size = 0; size < SIZE_LIMIT; size++)
        unload(lab, size);
}

wt_status lab_turn_to(laboratory *lab, target *subject) {
    if (strcmp(lab->subject.key.family, subject->key.family) == 0 &&
        strcmp(lab->subject.key.problem, subject->key.problem) == 0 &&
        strcmp(*lab->subject.specs, *subject->specs) == 0) {
        lab->subject.sizes = subject->sizes;
        target_release(subject);
    } else {
        lab_unload(lab);
        for (check_job *check = lab->checks; check < lab->checks + MAX_CHECK_JOBS; check++) {
            job_destroy(check->work);
            *check = (check_job){0};
        }
        memset(lab->traffic, 0, sizeof lab->traffic);
        target_release(&lab->subject);
        lab->subject = *subject;
    }
    const wt_problem problem = target_problem(&lab->subject);
    const wt_family *folder = target_workload(&lab->subject) ? target_workload(&lab->subject)->folder : NULL;
    if (!target_workload(&lab->subject) || (folder && folder != wt_family_of(&problem)))
        return wt_fail(WT_BAD_ARGUMENT, "the files of %s changed while it was being tuned", problem.family);
    WT_TRY(job_keep_locked_memory());
    return lab->clock ? WT_OK : timer_open(&lab->store, &lab->clock);
}

wt_status lab_make_job(laboratory *lab, int case_index, bool offset, uint64_t count, job **made) {
    WT_TRY(target_job(&lab->subject, case_index, offset, count, made));
    const wt_status status = lab->settings.input.path ? input_fill(&lab->settings.input, *made) : WT_OK;
    if (status != WT_OK) {
        job_destroy(*made);
        *made = NULL;
    }
    return status;
}

static bool hash_of(const laboratory *lab, const wt_problem *problem, const char *policy, wt_hash *hash) {
    wt_kernel kernel;
    if (wt_generate(problem, &lab->device, policy, &kernel) != WT_OK)
        return false;
    free(kernel.source);
    *hash = kernel.hash;
    return true;
}

/* A folder's kernels never depend on its sizes. */
bool lab_runs_own_kernel(const laboratory *lab, const job *work, const char *policy) {
    const wt_problem own = target_problem(&lab->subject);
    wt_problem other;
    wt_hash own_hash, other_hash;
    if (work->family->folder || job_problem(work, &other) != WT_OK || strcmp(other.text, own.text) == 0)
        return true;
    return hash_of(lab, &other, policy, &other_hash) && hash_of(lab, &own, policy, &own_hash) &&
           wt_hash_equal(own_hash, other_hash);
}

wt_status lab_load(laboratory *lab, int size) {
    wt_status status = WT_OK;
    for (int k = 0; k < lab->subject.case_count && status == WT_OK; k++) {
        job **work = &lab->jobs[size][k];
        if (!*work && (status = lab_make_job(lab, k, false, 1ULL << size, work)) == WT_OK)
            status = job_upload(*work, timer_copies(lab->clock, job_footprint(*work)));
    }
    if (status != WT_OK)
        unload(lab, size);
    return status;
}

wt_status lab_force(laboratory *lab, int k, const char *policy) {
    if (!lab->handles[k]) {
        wt_options options = lab->options;
        options.stream = timer_stream(lab->clock);
        WT_TRY(wt_create(&lab->handles[k], &options));
    }
    return wt_pin_policy(lab->handles[k], policy);
}

static void set_alarm(double seconds) {
    const struct itimerval alarm = {.it_value = {(time_t)seconds, (suseconds_t)(fmod(seconds, 1) * 1e6)}};
    setitimer(ITIMER_REAL, &alarm, NULL);
}

void lab_start_trial(laboratory *lab) {
    lab->on_trial = true;
    set_alarm(lab->settings.timeout);
}

wt_status lab_end_trial(laboratory *lab, wt_status status) {
    lab->on_trial = status != WT_OK;
    set_alarm(0);
    return status;
}

void lab_drop_handles(laboratory *lab) {
    for (int k = 0; k < MAX_FINALISTS; k++) {
        wt_destroy(lab->handles[k]);
        lab->handles[k] = NULL;
    }
}

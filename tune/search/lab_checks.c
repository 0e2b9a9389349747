/* Holds candidates to the reference. The jobs are kept, since most candidates break at the same counts. */
#include "tune/search/lab.h"

#include "runtime/calls/internal.h"

#include <sys/param.h>

enum {
    AWKWARD_LIMIT = 1 << 18,
    LONG_COUNT = 1500007, /* enough for a block to go round more than once */
    LONG_FROM_SIZE = 20,
    MOST_FIXED_BYTES = 16 << 20,  /* a case that has more for one item, such as millions of groups, gets few checks */
    MOST_AWKWARD_BYTES = 64 << 20 /* a family may have no size that makes its jobs small */
};

static bool is_check_of(const check_job *check, int case_index, uint64_t count, bool offset) {
    return check->work && check->work->count == count && check->case_index == case_index && check->offset == offset;
}

/* The kept job, or else an empty slot, for which the job that has waited longest makes way. */
static check_job *find_check(laboratory *lab, int case_index, uint64_t count, bool offset) {
    check_job *oldest = lab->checks;
    for (check_job *check = lab->checks; check < lab->checks + MAX_CHECK_JOBS; check++) {
        if (is_check_of(check, case_index, count, offset))
            return check;
        if (check->last_use < oldest->last_use)
            oldest = check;
    }
    job_destroy(oldest->work);
    *oldest = (check_job){.case_index = case_index, .offset = offset};
    return oldest;
}

/* The reference runs first, so that the watchdog times the candidate alone. */
static wt_status run_check(laboratory *lab, job *work, bool offset) {
    WT_TRY(job_take_reference(work, lab->handles[0]));
    lab_start_trial(lab);
    wt_status status = lab_end_trial(lab, job_run(work, lab->handles[0]));
    if (status == WT_OK)
        status = lab_end_trial(lab, job_verify(work));
    if (status != WT_OK)
        wt_set_message("with %s%s: %s", job_size_text(work, (char[WT_RECORD_SIZE]){0}), offset ? " off alignment" : "",
                       wt_message());
    return status;
}

static wt_status define_check(laboratory *lab, uint64_t count, bool offset, check_job **defined) {
    const int case_index = (int)((count + offset) % (uint64_t)lab->subject.case_count);
    check_job *check = *defined = find_check(lab, case_index, count, offset);
    check->last_use = ++lab->uses;
    return check->work
               ? WT_OK
               : target_job(&lab->subject, case_index, SHAPE_AWKWARD | offset * SHAPE_OFFSET, count, &check->work);
}

static wt_status check_at(laboratory *lab, const char *policy, uint64_t count, bool offset, bool *ran) {
    check_job *check;
    WT_TRY(define_check(lab, count, offset, &check));
    if ((check->work->own_size_class && job_footprint(check->work) > MOST_AWKWARD_BYTES) ||
        !lab_runs_own_kernel(lab, check->work, policy))
        return WT_OK;
    *ran = true;
    wt_status status = job_copies(check->work) ? WT_OK : job_upload(check->work, 1);
    if (status == WT_OK)
        status = run_check(lab, check->work, offset);
    /* A stray write may have spoilt its inputs. */
    if (status != WT_OK) {
        job_destroy(check->work);
        *check = (check_job){0};
    }
    return status;
}

wt_status lab_check(laboratory *lab, const char *policy, const wt_geometry *geometry, bool *thorough) {
    *thorough = true;
    const int largest = size_before(lab->subject.sizes, SIZE_LIMIT);
    if (target_workload(&lab->subject)->recording)
        return lab_verify(lab, policy, largest);
    uint64_t counts[JOB_MAX_COUNTS];
    const size_t count = job_awkward_counts(geometry, MIN(4ULL << largest, AWKWARD_LIMIT), counts);
    WT_TRY(lab_force(lab, 0, policy));
    check_job *least;
    WT_TRY(define_check(lab, 1, false, &least));
    const bool is_heavy = !least->work->own_size_class && job_footprint(least->work) > MOST_FIXED_BYTES;
    size_t checked = 0;
    for (size_t k = is_heavy ? count - 1 : 0; k < count; k++) {
        bool ran = false;
        WT_TRY(check_at(lab, policy, counts[k], false, &ran));
        WT_TRY(check_at(lab, policy, counts[k], true, &ran));
        checked += ran;
    }
    *thorough = 2 * checked > count;
    bool ran = largest < LONG_FROM_SIZE;
    for (int offset = 1; offset >= 0 && !ran; offset--)
        WT_TRY(check_at(lab, policy, LONG_COUNT, offset, &ran));
    return WT_OK;
}

/* A right sum of the user's floats may round, cancel or overflow otherwise than the reference does. */
static bool may_round_users_data(const laboratory *lab, const job *work) {
    for (const job_array *array = work->arrays; array < work->arrays + JOB_MAX_ARRAYS; array++)
        if (lab->settings.input.path && array->role & JOB_OUTPUT && wt_type_of(array->type)->kind == WT_FLOAT)
            return true;
    return false;
}

/* The timing job makes way, and the next lab_load brings it back. */
static wt_status verify_on_generated_data(laboratory *lab, int case_index, int size) {
    job *work;
    job_destroy(lab->jobs[size][case_index]);
    lab->jobs[size][case_index] = NULL;
    WT_TRY(target_job(&lab->subject, case_index, false, 1ULL << size, &work));
    wt_status status = job_upload(work, 1);
    if (status == WT_OK)
        status = run_check(lab, work, false);
    job_destroy(work);
    return status;
}

wt_status lab_verify(laboratory *lab, const char *policy, int size) {
    WT_TRY(lab_load(lab, size));
    WT_TRY(lab_force(lab, 0, policy));
    wt_status status = WT_OK;
    for (int k = 0; k < lab->subject.case_count && status == WT_OK; k++)
        status = may_round_users_data(lab, lab->jobs[size][k]) ? verify_on_generated_data(lab, k, size)
                                                               : run_check(lab, lab->jobs[size][k], false);
    if (status == JOB_WRONG)
        lab_unload(lab); /* a stray write may have spoilt the inputs */
    return status;
}

/* On a new handle, whose scratch is then this policy's alone. One that grew to it would also keep what it outgrew. */
wt_status lab_can_afford(laboratory *lab, const char *policy, int size, bool *affords) {
    WT_TRY(lab_load(lab, size));
    wt_destroy(lab->handles[1]);
    lab->handles[1] = NULL;
    WT_TRY(lab_force(lab, 1, policy));
    const job *work = lab->jobs[size][0];
    lab_start_trial(lab);
    const wt_status status = job_call(work, lab->handles[1], 0);
    const bool refused = status == WT_BAD_ARGUMENT || status == WT_OUT_OF_MEMORY;
    WT_TRY(lab_end_trial(lab, status == WT_OK || refused ? WT_CUDA(CtxSynchronize) : status));
    *affords = !refused && 2 * wt_scratch_bytes(lab->handles[1]) <=
                               scratch_allowance(work->arrays[0].length * work->arrays[0].item_size);
    return WT_OK;
}

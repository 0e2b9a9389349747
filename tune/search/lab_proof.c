/* Holds challengers to the default on fresh samples, since the best of a race was partly the luckiest. The jobs that
 * are loaded already come first, and another is made only while some challenger is left. */
#include "tune/search/lab.h"

#include "tune/search/verdict.h"

#include <math.h>

typedef struct proof {
    laboratory *lab;
    int count; /* of the policies that are left, with the default as the first */
    const char *policies[MAX_FINALISTS];
    bool gained[MAX_FINALISTS]; /* on some case, at the count that is being tried */
    lab_result *results[MAX_FINALISTS];
} proof;

/* Odd, and an eighth of the way up the class. */
static uint64_t ragged_count(int size) {
    return (9ULL << (size - 4)) + 13;
}

/* Adds one case's part to a mean over the cases. */
static void add_case(timing *mean, timing time, double weight) {
    mean->cold *= pow(time.cold, weight);
    mean->stream *= pow(time.stream, weight);
    mean->noise += time.noise * weight;
    mean->doubt += time.doubt * weight;
    mean->samples = time.samples;
}

/* Drops the challengers that lose on this job, and after a count's last case those that have gained on none of its
 * cases. The job's times have `weight` in the results. */
static wt_status try_job(proof *self, job *work, double weight, bool is_last_case) {
    timing timings[MAX_FINALISTS];
    WT_TRY(lab_duel(self->lab, self->policies, self->count, work, timings));
    int kept = 0;
    for (int k = 0; k < self->count; k++) {
        const gain_verdict verdict = judge_gain(timings[k], timings[0]);
        const bool gained = self->gained[k] || verdict == GAIN_PROVEN;
        if (k && (verdict == GAIN_LOST || (is_last_case && !gained)))
            continue;
        if (weight)
            add_case(&self->results[k]->time, timings[k], weight);
        self->policies[kept] = self->policies[k];
        self->gained[kept] = gained && !is_last_case;
        self->results[kept++] = self->results[k];
    }
    self->count = kept;
    return WT_OK;
}

/* The loaded jobs make way if they must, and the next lab_load brings them back. */
static wt_status upload(laboratory *lab, job *work) {
    const size_t copies = timer_copies(lab->clock, job_footprint(work));
    const wt_status status = job_upload(work, copies);
    if (status != WT_OUT_OF_MEMORY)
        return status;
    lab_unload(lab);
    return job_upload(work, copies);
}

static bool runs_own_kernels(const proof *self, const job *work) {
    for (int k = 0; k < self->count; k++)
        if (!lab_runs_own_kernel(self->lab, work, self->policies[k]))
            return false;
    return true;
}

/* Calls of another problem will not get these kernels, so such a job gives way to an aligned one, or to none. */
static wt_status try_new_job(proof *self, int case_index, bool offset, uint64_t count) {
    wt_status status = WT_OK;
    bool done = self->count == 1;
    for (int moved = offset; moved >= 0 && !done; moved--) {
        job *work;
        WT_TRY(lab_make_job(self->lab, case_index, moved, count, &work));
        done = runs_own_kernels(self, work);
        if (done && (status = upload(self->lab, work)) == WT_OK)
            status = try_job(self, work, 0, case_index == self->lab->subject.case_count - 1);
        job_destroy(work);
    }
    return status;
}

wt_status lab_prove(laboratory *lab, const char (*policies)[WT_RECORD_SIZE], int count, int size, lab_result *results) {
    proof self = {.lab = lab, .count = count};
    for (int k = 0; k < count; k++) {
        results[k] = (lab_result){.time = {.cold = 1, .stream = 1, .raced = true}};
        self.policies[k] = policies[k];
        self.results[k] = &results[k];
    }
    const int own_cases = lab->subject.case_count;
    const int cases = own_cases + (lab->settings.input.path ? 0 : target_bursty_cases(&lab->subject));
    WT_TRY(lab_load(lab, size));
    for (int k = 0; k < own_cases && self.count > 1; k++)
        WT_TRY(try_job(&self, lab->jobs[size][k], 1.0 / own_cases, k == own_cases - 1));
    for (int k = 0; k < cases; k++)
        WT_TRY(try_new_job(&self, k, true, ragged_count(size)));
    for (int k = own_cases; k < cases; k++)
        WT_TRY(try_new_job(&self, k, false, 1ULL << size));
    for (int k = 1; k < self.count; k++)
        self.results[k]->promising = true;
    return WT_OK;
}

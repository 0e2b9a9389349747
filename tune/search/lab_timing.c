/* Times policies on the target's jobs, and the floor on their bytes. */
#include "tune/search/lab.h"

#include "runtime/calls/internal.h"
#include "tune/measure/floor.h"
#include "tune/measure/summary.h"
#include "tune/search/verdict.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    MAX_SUBJECTS = MAX_FINALISTS * TARGET_MAX_CASES,
    FIRST_SAMPLES = 2,
    SECOND_SAMPLES = 5,
    COLD_ROUND = 12, /* so many cold samples take about as long as a stream sample */
    MAX_ROUNDS = 12,
    LEAST_DUEL_ROUNDS = 3, /* fewer stream samples would show no spread */
    MOST_DUEL_ROUNDS = 8,
    MAX_SAMPLES = COLD_ROUND * MAX_ROUNDS,
    STEADY_SIZE = 26,
    EXACT_TRAFFIC_SIZE = 20,
    SMALL_TRAFFIC_SIZE = 17,
    MAX_KNOWN_FLOORS = 512
};

/* How far behind the best cold time a candidate may be, and still get more cold samples, or a stream sample. */
static const double WORTH_SAMPLING = 1.25, WORTH_STREAMING = 1.1;

typedef struct forced_call {
    laboratory *lab;
    job *work;
    wt_handle *handle;
} forced_call;

/* Subject s is policy s / cases on case s % cases. */
typedef struct contest {
    laboratory *lab;
    int size, cases, subject_count;
    forced_call calls[MAX_SUBJECTS];
    timed subjects[MAX_SUBJECTS];
    double samples[TIMER_MODE_COUNT][MAX_SUBJECTS][MAX_SAMPLES];
    size_t taken[TIMER_MODE_COUNT];
} contest;

static wt_status make_call(void *context, CUstream stream, size_t copy) {
    (void)stream;
    const forced_call *call = context;
    return job_call(call->work, call->handle, copy);
}

/* Each sample has the whole timeout, or else a slow kernel's many samples would count as a hang. */
static void restart_watchdog(void *context) {
    lab_start_trial(((forced_call *)context)->lab);
}

/* Makes each call once, which loads its kernel, grows its scratch and makes the graph of the steps that this size has.
 */
static wt_status enter(contest *self, laboratory *lab, const char *const *policies, int count, job *const *jobs,
                       int cases) {
    self->lab = lab;
    self->size = wt_size_class(jobs[0]->count);
    self->cases = cases;
    self->subject_count = count * self->cases;
    self->taken[TIMER_COLD] = self->taken[TIMER_STREAM] = 0;
    for (int k = 0; k < count; k++)
        WT_TRY(lab_force(lab, k, policies[k]));
    for (int s = 0; s < self->subject_count; s++) {
        self->calls[s] = (forced_call){lab, jobs[s % self->cases], lab->handles[s / self->cases]};
        self->subjects[s] = (timed){make_call, &self->calls[s], job_copies(self->calls[s].work), restart_watchdog};
        lab_start_trial(lab);
        wt_make_graphs(self->calls[s].handle, true);
        const wt_status status = make_call(&self->calls[s], NULL, 0);
        wt_make_graphs(self->calls[s].handle, false);
        WT_TRY(lab_end_trial(lab, status));
    }
    return WT_OK;
}

static wt_status sample(contest *self, timer_mode mode, size_t count) {
    double microseconds[MAX_SUBJECTS * COLD_ROUND];
    WT_TRY(lab_end_trial(self->lab, timer_measure(self->lab->clock, mode, self->subjects, (size_t)self->subject_count,
                                                  count, microseconds)));
    for (int s = 0; s < self->subject_count; s++)
        memcpy(&self->samples[mode][s][self->taken[mode]], &microseconds[(size_t)s * count], count * sizeof(double));
    self->taken[mode] += count;
    return WT_OK;
}

/* The geometric mean over subjects, with its spread as a fraction. Noise only adds time, so of two samples the less is
 * the better guess. */
static sample_summary over_subjects(contest *self, timer_mode mode, int first, int count) {
    sample_summary mean = {self->taken[mode] != 0, 0};
    for (int s = first; s < first + count && self->taken[mode]; s++) {
        double *samples = self->samples[mode][s];
        const sample_summary one = summarise_samples(samples, self->taken[mode]);
        const double time = fmax(self->taken[mode] <= 2 ? samples[0] : one.median, 1e-3);
        mean.median *= pow(time, 1.0 / count);
        mean.spread += one.spread / time / count;
    }
    return mean;
}

static timing timing_over(contest *self, int first, int count) {
    const sample_summary cold = over_subjects(self, TIMER_COLD, first, count),
                         stream = over_subjects(self, TIMER_STREAM, first, count);
    const double doubt = hypot(median_error(cold.spread, self->taken[TIMER_COLD]),
                               median_error(stream.spread, self->taken[TIMER_STREAM]));
    return (timing){cold.median,
                    stream.median,
                    cold.spread,
                    doubt / 2,
                    (int)self->taken[TIMER_COLD],
                    self->subject_count > self->cases};
}

static timing timing_of(contest *self, int policy) {
    return timing_over(self, policy * self->cases, self->cases);
}

/* Long calls vary little, so they get fewer cold samples. */
static wt_status sample_round(contest *self) {
    WT_TRY(sample(self, TIMER_COLD, self->size < STEADY_SIZE ? COLD_ROUND : COLD_ROUND / 4));
    return sample(self, TIMER_STREAM, 1);
}

static bool is_within(contest *self, double best_cold, double margin) {
    return !best_cold || timing_of(self, 0).cold <= best_cold * margin;
}

wt_status lab_screen(laboratory *lab, const char *policy, int size, double best_cold, timing *time) {
    contest self;
    WT_TRY(lab_load(lab, size));
    WT_TRY(enter(&self, lab, &policy, 1, lab->jobs[size], lab->subject.case_count));
    WT_TRY(sample(&self, TIMER_COLD, FIRST_SAMPLES));
    if (is_within(&self, best_cold, WORTH_SAMPLING))
        WT_TRY(sample(&self, TIMER_COLD, SECOND_SAMPLES));
    if (is_within(&self, best_cold, WORTH_STREAMING))
        WT_TRY(sample_round(&self));
    *time = timing_of(&self, 0);
    return WT_OK;
}

/* A race has few samples of each case, so it asks only that none is lost. */
static bool is_promising(contest *self, int policy) {
    for (int k = 0; k < self->cases; k++)
        if (gain_of(timing_over(self, policy * self->cases + k, 1), timing_over(self, k, 1)) <= 1)
            return false;
    return judge_gain(timing_of(self, policy), timing_of(self, 0)) >= GAIN_IN_DOUBT;
}

wt_status lab_race(laboratory *lab, const char (*policies)[WT_RECORD_SIZE], int count, int size, double seconds,
                   lab_result *results) {
    const char *texts[MAX_FINALISTS];
    for (int k = 0; k < count; k++)
        texts[k] = policies[k];
    contest self;
    WT_TRY(lab_load(lab, size));
    WT_TRY(enter(&self, lab, texts, count, lab->jobs[size], lab->subject.case_count));
    const double start = timer_now_microseconds();
    for (int round = 1; round <= MAX_ROUNDS; round++) {
        WT_TRY(sample_round(&self));
        if ((timer_now_microseconds() - start) * (round + 1) / round > seconds * 1e6)
            break;
    }
    for (int k = 0; k < count; k++)
        results[k] = (lab_result){timing_of(&self, k), is_promising(&self, k)};
    return WT_OK;
}

wt_status lab_duel(laboratory *lab, const char *const *policies, int count, job *work, timing *timings) {
    contest self;
    WT_TRY(enter(&self, lab, policies, count, &work, 1));
    bool in_doubt = false;
    for (int round = 0; round < (in_doubt ? MOST_DUEL_ROUNDS : LEAST_DUEL_ROUNDS); round++) {
        WT_TRY(sample_round(&self));
        in_doubt = false;
        for (int k = 0; k < count; k++) {
            timings[k] = timing_of(&self, k);
            in_doubt |= judge_gain(timings[k], timings[0]) == GAIN_IN_DOUBT;
        }
    }
    return WT_OK;
}

/* A loaded job that was verified has run its reference already. */
static wt_status exact_traffic(laboratory *lab, int case_index, int size, uint64_t bytes[2]) {
    uint64_t *kept = lab->traffic[size][case_index].bytes;
    if (!lab->traffic[size][case_index].known) {
        job *loaded = lab->jobs[size][case_index], *made = NULL;
        if (!loaded)
            WT_TRY(lab_make_job(lab, case_index, false, 1ULL << size, &made));
        const wt_status status = job_traffic(loaded ? loaded : made, &kept[0], &kept[1]);
        job_destroy(made);
        WT_TRY(status);
        lab->traffic[size][case_index].known = true;
    }
    memcpy(bytes, kept, 2 * sizeof *kept);
    return WT_OK;
}

/* The bytes read and written. A CPU reference is slow at large sizes, so there they are drawn out from two small ones.
 */
static wt_status traffic(laboratory *lab, int case_index, int size, uint64_t bytes[2]) {
    if (!target_workload(&lab->subject)->expect)
        return exact_traffic(lab, case_index, size, bytes);
    WT_TRY(exact_traffic(lab, case_index, MIN(size, EXACT_TRAFFIC_SIZE), bytes));
    if (size <= EXACT_TRAFFIC_SIZE)
        return WT_OK;
    uint64_t small[2];
    WT_TRY(exact_traffic(lab, case_index, SMALL_TRAFFIC_SIZE, small));
    const uint64_t step = (1ULL << (EXACT_TRAFFIC_SIZE - SMALL_TRAFFIC_SIZE)) - 1;
    const uint64_t further = (1ULL << (size - SMALL_TRAFFIC_SIZE)) - 1 - step;
    for (int k = 0; k < 2; k++)
        bytes[k] += (bytes[k] - MIN(small[k], bytes[k])) * further / step;
    return WT_OK;
}

/* Fitting the floor takes a while, and many cases move nearly the same bytes. */
static wt_status floor_of(laboratory *lab, const uint64_t bytes[2], const double **microseconds) {
    static struct known_floor {
        double read, written, microseconds[TIMER_MODE_COUNT];
    } known[MAX_KNOWN_FLOORS];
    static size_t known_count;
    struct known_floor floor = {(double)bytes[0], (double)bytes[1], {0}};
    for (size_t k = 0; k < MIN(known_count, MAX_KNOWN_FLOORS); k++) {
        *microseconds = known[k].microseconds;
        if (fabs(known[k].read - floor.read) + fabs(known[k].written - floor.written) <= 64 + 0.002 * floor.read)
            return WT_OK;
    }
    if (!lab->floor)
        WT_TRY(floor_create(lab->clock, &lab->store, &lab->floor));
    for (timer_mode mode = 0; mode < TIMER_MODE_COUNT; mode++) {
        const size_t count = mode == TIMER_COLD ? 2 * COLD_ROUND - 1 : 3;
        double samples[2 * COLD_ROUND];
        timed fastest;
        WT_TRY(floor_fit(lab->floor, mode, bytes[0], bytes[1], &fastest));
        WT_TRY(timer_measure(lab->clock, mode, &fastest, 1, count, samples));
        floor.microseconds[mode] = summarise_samples(samples, count).median;
    }
    known[known_count % MAX_KNOWN_FLOORS] = floor;
    *microseconds = known[known_count++ % MAX_KNOWN_FLOORS].microseconds;
    return WT_OK;
}

wt_status lab_floor(laboratory *lab, int size, uint64_t *mean_bytes, timing *floor) {
    const int cases = lab->subject.case_count;
    timing mean = {.cold = 1, .stream = 1};
    double moved = 1;
    for (int k = 0; k < cases; k++) {
        uint64_t bytes[2];
        WT_TRY(traffic(lab, k, size, bytes));
        moved *= pow((double)(bytes[0] + bytes[1]), 1.0 / cases);
        if (floor) {
            const double *microseconds;
            WT_TRY(floor_of(lab, bytes, &microseconds));
            mean.cold *= pow(microseconds[TIMER_COLD], 1.0 / cases);
            mean.stream *= pow(microseconds[TIMER_STREAM], 1.0 / cases);
            *floor = mean;
        }
    }
    *mean_bytes = (uint64_t)llround(moved);
    return WT_OK;
}

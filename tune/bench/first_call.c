/* Both ends of measuring a first call: the parent's, and the hidden command that the fresh process runs. */
#include "tune/bench/first_call.h"

#include "tune/cli/child.h"
#include "tune/cli/command.h"
#include "tune/cli/pool.h"
#include "tune/measure/timer.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct question {
    char family[WT_RECORD_SIZE], spec[2 * WT_RECORD_SIZE];
    uint64_t count;
    gpu_choice gpu;
} question;

typedef struct answer {
    first_call_cost cost;
    int64_t status;
    char message[WT_MESSAGE_SIZE];
} answer;

/* The process answers once it is ready, and again after its call. */
static wt_status receive_answer(const child *fresh, first_call_cost *cost) {
    answer given;
    if (!channel_receive(fresh->channel, &given, sizeof given))
        return wt_fail(WT_INTERNAL_ERROR, "the process that makes the first call died");
    *cost = given.cost;
    return given.status == WT_OK ? WT_OK : wt_fail(given.status, "%s", given.message);
}

static wt_status call_in_turn(const question *asked, const wt_options *options, child *fresh, first_call_cost *costs) {
    for (int k = 0; k < FIRST_CALLS; k++) {
        WT_TRY(child_start(FIRST_CALL_COMMAND, &options[k], &fresh[k]));
        channel_send(fresh[k].channel, asked, sizeof *asked);
    }
    for (int k = 0; k < FIRST_CALLS; k++)
        WT_TRY(receive_answer(&fresh[k], &costs[k]));
    /* Those that compile spend their time on one core each, so with cores to spare they do it together. */
    const int early = usable_cores() >= 2 * FIRST_CALLS ? FIRST_CALLS : 0;
    for (int k = 0; k < early; k += 2)
        channel_send(fresh[k].channel, "", 1);
    for (int parity = 0; parity < 2; parity++)
        for (int k = parity; k < FIRST_CALLS; k += 2) {
            if (parity || !early)
                channel_send(fresh[k].channel, "", 1);
            WT_TRY(receive_answer(&fresh[k], &costs[k]));
        }
    return WT_OK;
}

wt_status measure_first_calls(const workload *family, const char *spec, uint64_t count, gpu_choice gpu,
                              const wt_options options[FIRST_CALLS], first_call_cost costs[FIRST_CALLS]) {
    question asked = {.count = count, .gpu = gpu};
    snprintf(asked.family, sizeof asked.family, "%s", family->name);
    snprintf(asked.spec, sizeof asked.spec, "%s", spec);
    child fresh[FIRST_CALLS] = {0};
    const wt_status status = call_in_turn(&asked, options, fresh, costs);
    for (int k = 0; k < FIRST_CALLS && fresh[k].process; k++)
        shutdown(fresh[k].channel, SHUT_WR);
    for (int k = 0; k < FIRST_CALLS; k++)
        child_stop(&fresh[k]);
    return status;
}

static wt_status resident_bytes(double *bytes) {
    FILE *sizes = fopen("/proc/self/statm", "re");
    char line[256], *after_total = NULL;
    const bool read = sizes && fgets(line, sizeof line, sizes);
    if (sizes)
        fclose(sizes);
    if (!read)
        return wt_fail(WT_INTERNAL_ERROR, "cannot read /proc/self/statm");
    strtod(line, &after_total);
    *bytes = strtod(after_total, NULL) * (double)sysconf(_SC_PAGESIZE);
    return WT_OK;
}

static wt_status make_first_call(job *work, const wt_options *options, wt_handle **handle, first_call_cost *cost) {
    double before = 0, after = 0;
    WT_TRY(resident_bytes(&before));
    const double start = timer_now_microseconds();
    WT_TRY(wt_create(handle, options));
    WT_TRY(job_call(work, *handle, 0));
    cost->microseconds = timer_now_microseconds() - start;
    WT_TRY(resident_bytes(&after));
    cost->host_bytes = after - before;
    return job_verify(work);
}

static wt_status get_ready(const question *asked, job **work) {
    WT_TRY(use_gpu(asked->gpu));
    WT_TRY(job_create(workload_named(asked->family), asked->spec, asked->count, 1, work));
    WT_TRY(job_upload(*work, 1));
    return job_reset(*work);
}

/* Returns whether the parent says to go on. The wait also keeps this process's end from disturbing the next one's call.
 */
static bool answer_and_wait(int channel, answer *given) {
    snprintf(given->message, sizeof given->message, "%s", wt_message());
    return channel_send(channel, given, sizeof *given) && channel_receive(channel, &(char){0}, 1);
}

static int serve_first_call(int argc, char **argv) {
    wt_options options;
    const int channel = child_begin(argc, argv, &options);
    question asked;
    if (!channel_receive(channel, &asked, sizeof asked))
        return EXIT_FAILED;

    job *work = NULL;
    wt_handle *handle = NULL;
    answer given = {.status = get_ready(&asked, &work)};
    if (answer_and_wait(channel, &given)) {
        given.status = make_first_call(work, &options, &handle, &given.cost);
        answer_and_wait(channel, &given);
    }
    wt_destroy(handle);
    job_destroy(work);
    return EXIT_SUCCESS;
}
COMMAND(FIRST_CALL_COMMAND, NULL, serve_first_call);

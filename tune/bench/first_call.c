/* Both ends of measuring a first call: the parent's, and the hidden command that the fresh process runs. */
#include "tune/bench/first_call.h"

#include "tune/cli/child.h"
#include "tune/cli/command.h"
#include "tune/measure/timer.h"

#include <stdio.h>
#include <stdlib.h>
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

wt_status measure_first_call(const workload *family, const char *spec, uint64_t count, gpu_choice gpu,
                             const wt_options *options, first_call_cost *cost) {
    question asked = {.count = count, .gpu = gpu};
    snprintf(asked.family, sizeof asked.family, "%s", family->name);
    snprintf(asked.spec, sizeof asked.spec, "%s", spec);
    child fresh;
    WT_TRY(child_start(FIRST_CALL_COMMAND, options, &fresh));
    answer given;
    const bool answered =
        channel_send(fresh.channel, &asked, sizeof asked) && channel_receive(fresh.channel, &given, sizeof given);
    child_stop(&fresh);
    if (!answered)
        return wt_fail(WT_INTERNAL_ERROR, "the process that makes the first call died");
    *cost = given.cost;
    return given.status == WT_OK ? WT_OK : wt_fail(given.status, "%s", given.message);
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
    WT_TRY(job_upload(work, 1));
    WT_TRY(job_reset(work));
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

static int serve_first_call(int argc, char **argv) {
    wt_options options;
    const int channel = child_begin(argc, argv, &options);
    question asked;
    if (!channel_receive(channel, &asked, sizeof asked))
        return EXIT_FAILED;

    answer given = {.status = use_gpu(asked.gpu)};
    job *work = NULL;
    wt_handle *handle = NULL;
    if (given.status == WT_OK)
        given.status = job_create(workload_named(asked.family), asked.spec, asked.count, 1, &work);
    if (given.status == WT_OK)
        given.status = make_first_call(work, &options, &handle, &given.cost);
    snprintf(given.message, sizeof given.message, "%s", wt_message());
    wt_destroy(handle);
    job_destroy(work);
    return channel_send(channel, &given, sizeof given) ? EXIT_SUCCESS : EXIT_FAILED;
}
COMMAND(FIRST_CALL_COMMAND, NULL, serve_first_call);

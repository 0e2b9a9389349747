/* All of a run's waiting is done here, where signals and the end of the budget can cut it short. */
#include "tune/search/search.h"

#include <signal.h>

enum { WAKE_MILLISECONDS = 50 };

/* The stages aim at the budget. This is for one that cannot, such as a kernel that never ends. */
static const double OVERDRAFT = 1.06;

static volatile sig_atomic_t interrupted;

static void note_signal(int number) {
    (void)number;
    interrupted = true;
}

/* A second Ctrl-C ends the program at once. */
void tuner_catch_signals(void) {
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESETHAND | SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

double tuner_now(const tuner *self) {
    return (timer_now_microseconds() - self->start_microseconds) * 1e-6;
}

wt_status tuner_wait(tuner *self, readiness wanted, bool block, readiness *ready) {
    struct pollfd watched[1 + POOL_MAX_SIZE] = {{wanted.worker ? self->gpu.process.channel : -1, POLLIN, 0}};
    const int count = 1 + (wanted.pool ? pool_watch(self->pool, watched + 1) : 0);
    poll(watched, (nfds_t)count, block ? WAKE_MILLISECONDS : 0);
    *ready = (readiness){.worker = watched[0].revents};
    for (int k = 1; k < count; k++)
        ready->pool |= watched[k].revents != 0;
    if (interrupted)
        return wt_fail(RUN_INTERRUPTED, "interrupted; the next run goes on from what was measured");
    if (tuner_now(self) > self->budget * OVERDRAFT)
        return wt_fail(RUN_OUT_OF_TIME, "the budget ran out");
    return WT_OK;
}

wt_status tuner_receive(tuner *self, worker_reply *reply) {
    for (readiness ready = {0}; !ready.worker;)
        WT_TRY(tuner_wait(self, (readiness){.worker = true}, true, &ready));
    worker_receive(&self->gpu, reply);
    return reply->status == WT_OK ? WT_OK : wt_fail(reply->status, "%s", reply->message);
}

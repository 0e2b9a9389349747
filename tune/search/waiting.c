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

wt_status tuner_wait(tuner *self, bool for_worker, bool *replied) {
    search *hungry = queue_to_fill(self);
    struct pollfd watched[1 + POOL_MAX_SIZE] = {{for_worker ? self->gpu.process.channel : -1, POLLIN, 0}};
    const int ready = poll(watched, 1 + (nfds_t)pool_watch(self->pool, watched + 1), hungry ? 0 : WAKE_MILLISECONDS);
    *replied = watched[0].revents;
    if (interrupted)
        return wt_fail(RUN_INTERRUPTED, "interrupted; the next run goes on from what was measured");
    if (tuner_now(self) > self->budget * OVERDRAFT)
        return wt_fail(RUN_OUT_OF_TIME, "the budget ran out");
    return *replied ? WT_OK : ready > 0 ? queue_collect(self) : hungry ? queue_propose(hungry) : WT_OK;
}

wt_status tuner_receive(tuner *self, worker_reply *reply) {
    for (bool replied = false; !replied;)
        WT_TRY(tuner_wait(self, true, &replied));
    worker_receive(&self->gpu, reply);
    return reply->status == WT_OK ? WT_OK : wt_fail(reply->status, "%s", reply->message);
}

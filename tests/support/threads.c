#include "tests/support/programs.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct worker {
    pthread_t thread;
    pthread_barrier_t *start;
    thread_work *work;
    size_t index;
    void *context;
    wt_status status;
    char message[WT_MESSAGE_SIZE];
} worker;

static void *run_worker(void *context) {
    worker *self = context;
    pthread_barrier_wait(self->start);
    self->status = self->work(self->index, self->context);
    snprintf(self->message, sizeof self->message, "%s", wt_message());
    return NULL;
}

void run_threads(size_t count, thread_work *work, void *context) {
    worker workers[count];
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, (unsigned)count);
    for (size_t k = 0; k < count; k++) {
        workers[k] = (worker){.start = &start, .work = work, .index = k, .context = context};
        if (pthread_create(&workers[k].thread, NULL, run_worker, &workers[k]) != 0)
            abort();
    }
    for (size_t k = 0; k < count; k++)
        pthread_join(workers[k].thread, NULL);
    pthread_barrier_destroy(&start);
    for (size_t k = 0; k < count; k++)
        if (workers[k].status != WT_OK)
            fail_msg("thread %zu got status %d: %s", k, workers[k].status, workers[k].message);
}

/* Both ends of the compile pool: the parent's, and the hidden command that each process runs. */
#include "tune/cli/pool.h"

#include "tune/cli/child.h"
#include "tune/cli/command.h"

#include <omp.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* A compile that takes longer ends its process. */
enum { COMPILE_SECONDS = 300 };

/* Followed by the source. */
typedef struct request {
    wt_hash hash;
    int64_t arch;
} request;

/* Followed by the image. */
typedef struct reply {
    int64_t status;
    size_t size;
    char message[WT_MESSAGE_SIZE];
} reply;

typedef struct compiler {
    child process;
    bool busy;
    void *tag;
} compiler;

struct compile_pool {
    wt_options options;
    int size, pending;
    compiler compilers[POOL_MAX_SIZE];
};

int usable_cores(void) {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : POOL_MAX_SIZE;
}

void keep_cores_free(int count) {
    omp_set_num_threads(MAX(MIN(omp_get_max_threads(), usable_cores() - count), 1));
}

wt_status pool_create(const wt_options *options, int size, compile_pool **made) {
    compile_pool *pool = *made = calloc(1, sizeof *pool);
    if (!pool)
        return wt_out_of_memory();
    pool->options = *options;
    pool->size = MIN(size > 0 ? size : usable_cores(), POOL_MAX_SIZE);
    return WT_OK;
}

void pool_destroy(compile_pool *pool) {
    for (int k = 0; pool && k < pool->size; k++)
        child_stop(&pool->compilers[k].process);
    free(pool);
}

bool pool_has_room(const compile_pool *pool) {
    return pool->pending < pool->size;
}

int pool_pending(const compile_pool *pool) {
    return pool->pending;
}

wt_status pool_submit(compile_pool *pool, const wt_kernel *kernel, int arch, void *tag) {
    compiler *idle = pool->compilers;
    while (idle->busy)
        idle++;
    if (!idle->process.process)
        WT_TRY(child_start("-compiler", &pool->options, &idle->process));
    const request asked = {kernel->hash, arch};
    /* A process that has died shows in pool_collect. */
    if (channel_send(idle->process.channel, &asked, sizeof asked))
        channel_send_text(idle->process.channel, kernel->source);
    idle->busy = true;
    idle->tag = tag;
    pool->pending++;
    return WT_OK;
}

void pool_cancel(compile_pool *pool, const void *tag) {
    for (compiler *each = pool->compilers; each < pool->compilers + pool->size; each++) {
        if (!each->busy || each->tag != tag)
            continue;
        child_stop(&each->process);
        each->busy = false;
        pool->pending--;
    }
}

int pool_watch(const compile_pool *pool, struct pollfd watched[POOL_MAX_SIZE]) {
    for (int k = 0; k < pool->size; k++)
        watched[k] = (struct pollfd){pool->compilers[k].busy ? pool->compilers[k].process.channel : -1, POLLIN, 0};
    return pool->size;
}

static compiler *await_compiler(compile_pool *pool) {
    struct pollfd watched[POOL_MAX_SIZE];
    const int count = pool_watch(pool, watched);
    for (;;) {
        poll(watched, (nfds_t)count, -1);
        for (int k = 0; k < count; k++)
            if (watched[k].revents)
                return &pool->compilers[k];
    }
}

compiled_kernel pool_collect(compile_pool *pool) {
    compiler *done = await_compiler(pool);
    done->busy = false;
    pool->pending--;
    reply answer;
    void *bytes = NULL;
    if (channel_receive(done->process.channel, &answer, sizeof answer)) {
        if (answer.status != WT_OK)
            return (compiled_kernel){.tag = done->tag, .status = wt_fail(answer.status, "%s", answer.message)};
        bytes = malloc(answer.size);
        if (bytes && channel_receive(done->process.channel, bytes, answer.size))
            return (compiled_kernel){done->tag, WT_OK, {bytes, answer.size}};
    }
    free(bytes);
    child_stop(&done->process);
    return (compiled_kernel){.tag = done->tag,
                             .status = wt_fail(WT_COMPILE_FAILED, "the compiler's process died, or never ended")};
}

static bool serve_one(int channel, const wt_store *store) {
    request asked;
    if (!channel_receive(channel, &asked, sizeof asked))
        return false;
    wt_kernel kernel = {.hash = asked.hash};
    wt_image image = {0};
    bool served = channel_receive_text(channel, &kernel.source);
    if (served) {
        const char *origin;
        alarm(COMPILE_SECONDS);
        reply answer = {.status = wt_obtain_image(store, &kernel, (int)asked.arch, &image, &origin)};
        alarm(0);
        answer.size = answer.status == WT_OK ? image.size : 0;
        snprintf(answer.message, sizeof answer.message, "%s", wt_message());
        served = channel_send(channel, &answer, sizeof answer) && channel_send(channel, image.bytes, answer.size);
    }
    free(image.bytes);
    free(kernel.source);
    return served;
}

static int serve(int argc, char **argv) {
    wt_options options;
    const int channel = child_begin(argc, argv, &options);
    /* The process that times kernels must not wait for a core. */
    (void)!nice(5);
    wt_store store;
    const wt_status status = wt_store_init(&store, &options);
    if (status != WT_OK)
        return exit_code(status);
    while (serve_one(channel, &store))
        continue;
    wt_store_release(&store);
    return EXIT_SUCCESS;
}
COMMAND("-compiler", NULL, serve);

/* Starts a grid's blocks in a random order, a few at a time, and runs them at uneven speeds under a watchdog. */
#include "state.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

enum { MAX_RESIDENT = 8192, USUAL_MAX_THREADS = 10240, TOP_SPEED = 8 };

static block_state *blocks;
static unsigned resident_count, *cluster_order, cluster_count, clusters_started;
static engine_outcome ending;
static const char *ending_reason;
static unsigned long long seed_in_use;

void engine_seed(unsigned long long seed) {
    running.random = seed_in_use = seed;
}

static uint3 coordinates(unsigned index, uint3 size) {
    if (index < size.x)
        return (uint3){index, 0, 0};
    return (uint3){index % size.x, index / size.x % size.y, index / size.x / size.y};
}

static void start_warp(warp_state *warp, unsigned first, unsigned lanes) {
    memset(warp, 0, offsetof(warp_state, threads));
    warp->alive = warp->ready = UINT32_MAX >> (32 - lanes);
    for (unsigned lane = 0; lane < lanes; lane++)
        warp->threads[lane] = (thread_state){.index = coordinates(first + lane, running.launch->block)};
}

static void start_next_cluster(block_state *first) {
    const engine_launch *launch = running.launch;
    const unsigned threads = volume(launch->block), cluster = cluster_order[clusters_started++];
    for (unsigned rank = 0; rank < launch->cluster; rank++) {
        block_state *block = first + rank;
        memset(block, 0, offsetof(block_state, warps));
        block->index = coordinates(cluster * launch->cluster + rank, launch->grid);
        block->rank = rank;
        block->alive = threads;
        block->speed = random_below(4) ? TOP_SPEED : 1;
        block->cluster = first;
        block->ready_warps = UINT32_MAX >> (32 - running.warp_count);
        for (unsigned warp = 0; warp < running.warp_count; warp++)
            start_warp(&block->warps[warp], 32 * warp, MIN(32, threads - 32 * warp));
        prepare_shared(block);
    }
    first->cluster_alive = threads * launch->cluster;
}

static bool can_run(const block_state *block) {
    return block->ready_warps | block->napping_warps;
}

static block_state *choose_block(void) {
    for (;;) {
        const unsigned first = random_below(resident_count);
        unsigned step = 0;
        while (step < resident_count && !can_run(&blocks[(first + step) % resident_count]))
            step++;
        if (step == resident_count)
            return NULL;
        block_state *block = &blocks[(first + step) % resident_count];
        if (random_below(TOP_SPEED) < block->speed)
            return block;
    }
}

static void wake_nappers(block_state *block) {
    for (; block->napping_warps; block->napping_warps &= block->napping_warps - 1) {
        warp_state *warp = &block->warps[__builtin_ctz(block->napping_warps)];
        wake_lanes(block, warp, warp->napping);
        warp->napping = 0;
    }
}

void switch_block(void) {
    if (running.block && running.block->alive && !can_run(running.block))
        end_kernel(ENGINE_STUCK, "all threads of a block wait, at different barriers or warp operations");
    if (running.block && !running.block->alive && !running.block->cluster->cluster_alive &&
        clusters_started < cluster_count) {
        start_next_cluster(running.block->cluster);
        running.block = NULL;
    }
    block_state *next = choose_block();
    if (!next)
        end_kernel(ENGINE_DONE, "it ended");
    wake_nappers(next);
    if (next != running.block)
        swap_static_shared(running.block, next);
    next->started = true;
    running.block = next;
    standin.block = next->index;
    standin_dynamic_shared = next->dynamic;
}

void end_kernel(engine_outcome outcome, const char *reason) {
    ending_reason = reason;
    ending = outcome;
    leave_fibers();
}

void standin_fault(const char *reason) {
    end_kernel(ENGINE_FAULT, reason);
}

unsigned long long standin_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (unsigned long long)now.tv_sec * 1000000000 + (unsigned long long)now.tv_nsec;
}

/* The engine takes no lock and allocates nothing while fibers run, so they can be left from anywhere. */
static void on_watchdog(int signal) {
    (void)signal;
    if (!ending_reason && running.block)
        end_kernel(ENGINE_STUCK, "it ran past STANDIN_WATCHDOG; does it wait for a block that has not started?");
}

static timer_t start_watchdog(double seconds) {
    timer_t timer = NULL;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGRTMAX, ._sigev_un._tid = gettid()};
    const struct timespec limit = {(time_t)seconds, (long)((seconds - (double)(time_t)seconds) * 1e9)};
    sigaction(SIGRTMAX, &(struct sigaction){.sa_handler = on_watchdog, .sa_flags = SA_NODEFER | SA_RESTART}, NULL);
    timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer);
    timer_settime(timer, 0, &(struct itimerspec){.it_value = limit}, NULL);
    return timer;
}

/* No launch may count on any number. One exposes waits that cannot end; 40 outruns a warp's window. */
static unsigned choose_resident_clusters(const engine_launch *launch) {
    static const unsigned choices[] = {1, 2, 3, 5, 8, 8, 8, 40};
    const unsigned room = MAX(1, USUAL_MAX_THREADS / (volume(launch->block) * launch->cluster));
    const unsigned choice = choices[random_below(sizeof choices / sizeof *choices)];
    return MIN(MIN(choice, room), cluster_count);
}

static void shuffle_clusters(void) {
    cluster_order = calloc(cluster_count, sizeof *cluster_order);
    for (unsigned i = 0; i < cluster_count; i++) {
        const unsigned other = random_below(i + 1);
        cluster_order[i] = cluster_order[other];
        cluster_order[other] = i;
    }
}

engine_outcome engine_run(const engine_launch *launch, double watchdog_seconds) {
    if (!blocks)
        blocks = reserve(MAX_RESIDENT * sizeof *blocks);
    running.launch = launch;
    running.warp_count = (volume(launch->block) + 31) / 32;
    standin = (standin_registers){.block_size = launch->block,
                                  .grid_size = launch->grid,
                                  .cluster_size = launch->cluster,
                                  .dynamic_bytes = launch->dynamic_bytes};
    cluster_count = volume(launch->grid) / launch->cluster;
    clusters_started = 0;
    shuffle_clusters();
    resident_count = choose_resident_clusters(launch) * launch->cluster;
    for (unsigned first = 0; first < resident_count; first += launch->cluster)
        start_next_cluster(&blocks[first]);

    ending_reason = NULL;
    timer_t watchdog = start_watchdog(watchdog_seconds);
    run_fibers();
    running.block = NULL;
    timer_delete(watchdog);
    free(cluster_order);
    if (ending != ENGINE_DONE)
        fprintf(stderr, "stand-in: kernel %s stopped in block %u, thread %u (STANDIN_SEED=%llu): %s\n", launch->name,
                standin.block.x, standin.thread.x, seed_in_use, ending_reason);
    return ending;
}

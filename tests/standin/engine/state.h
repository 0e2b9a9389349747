/* The running kernel's threads, warps and blocks, as the engine's own files share them. */
#ifndef STANDIN_ENGINE_STATE_H
#define STANDIN_ENGINE_STATE_H

#include "engine.h"
#include <stdint.h>

#pragma GCC visibility push(hidden)

enum { MAX_BARRIERS = 16, MAX_COPIES = 4096, ASYNC_RING = 64, STACK_BYTES = 128 << 10 };

typedef struct {
    void *stack_pointer; /* NULL until the thread first runs */
    uint3 index;
    unsigned cluster_phase, bulk_groups, async_groups, async_started, async_landed;
} thread_state;

/* The masks have a bit per lane. A live lane that is neither ready nor napping waits for a barrier or a meeting. */
typedef struct {
    uint32_t alive, ready, napping;
    uint64_t meetings_used, meetings_open;
    uint32_t at_barrier[MAX_BARRIERS];
    thread_state threads[32];
    standin_meeting meetings[33];
} warp_state;

typedef struct {
    unsigned arrived, votes, result;
} barrier_state;

typedef struct {
    void *to, *barrier; /* a store has no barrier */
    const void *from;
    const thread_state *owner;
    unsigned bytes, group;
} bulk_copy;

typedef struct {
    void *to;
    const void *from;
    unsigned group;
} async_load;

typedef struct block_state {
    uint3 index;
    unsigned rank, alive, speed, chances;
    bool started;
    uint32_t ready_warps, napping_warps;
    barrier_state barriers[MAX_BARRIERS];
    struct block_state *cluster; /* its first block, which keeps the three counts below; the others follow it */
    unsigned cluster_alive, cluster_arrived, cluster_phase;
    unsigned copy_count;
    warp_state warps[32];
    unsigned unpoisoned_bytes; /* of the dynamic part, plus one; it outlasts the block */
    bulk_copy copies[MAX_COPIES];
    async_load async_loads[ASYNC_RING][1024];                     /* a ring for each thread */
    _Alignas(1024) unsigned char saved_static[ENGINE_MAX_SHARED]; /* while another block runs */
    unsigned char guard[1024], dynamic[ENGINE_MAX_SHARED + 1024];
} block_state;

typedef struct {
    const engine_launch *launch;
    unsigned warp_count;
    block_state *block;
    warp_state *warp;
    thread_state *thread;
    uint64_t random;
} engine_state;
extern engine_state running;

static inline uint32_t random_below(uint32_t limit) {
    running.random = running.random * 6364136223846793005ULL + 1442695040888963407ULL;
    return (uint32_t)((running.random >> 32) * limit >> 32);
}

static inline unsigned volume(uint3 size) {
    return size.x * size.y * size.z;
}

static inline void wake_lanes(block_state *block, warp_state *warp, uint32_t lanes) {
    warp->ready |= lanes;
    if (lanes)
        block->ready_warps |= 1U << (warp - block->warps);
}

/* grid.c */
void switch_block(void); /* to one that has a ready thread; ends the kernel if none can have one */
_Noreturn void end_kernel(engine_outcome outcome, const char *reason);

/* fibers.c */
void run_fibers(void);
_Noreturn void leave_fibers(void);
void wait_until_woken(void);

/* sync.c */
void release_waiters_of_ended_thread(void);

/* shared.c */
void prepare_shared(block_state *block);
void swap_static_shared(block_state *from, const block_state *to);
int junk_byte(void);
void set_poison(const void *address, size_t bytes, bool poisoned);
void *reserve(size_t bytes);

#pragma GCC visibility pop
#endif

#include "runtime/plan/replay.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { SET_BITS = 8, WAYS = 4 };

/* A chain of kernels, with the grid and the parameters that each has now. */
typedef struct chain {
    struct chain *next;  /* among the retired */
    const wt_plan *plan; /* held */
    CUgraph graph;       /* the driver knows the nodes by it */
    CUgraphExec executable;
    CUgraphNode nodes[WT_MAX_STEPS];
    unsigned char settings[];
} chain;

/* A graph's launches run one after another, so each stream has its own. */
typedef struct key {
    const wt_plan *plan;
    uint64_t stream_id;
    uint64_t steps; /* a bit for each; a step with an empty grid is left out */
} key;

typedef struct slot {
    key serves;
    uint64_t used_at; /* its set's clock */
    int calls;
    chain *chain;
} slot;

typedef struct set {
    _Alignas(64) atomic_flag busy;
    uint64_t clock;
    slot slots[WAYS];
} set;

static set sets[1 << SET_BITS];

/* A graph is destroyed only while its context is current, since any other context may have gone. */
static pthread_mutex_t retired_lock = PTHREAD_MUTEX_INITIALIZER;
static chain *retired;

#define FOR_EACH_STEP(index, steps)                                                                                    \
    for (size_t rest_ = (steps), index; rest_ && ((index) = (size_t)__builtin_ctzll(rest_), true); rest_ &= rest_ - 1)

static void destroy(chain *ended) {
    if (ended->executable)
        wt_cuda.GraphExecDestroy(ended->executable);
    if (ended->graph)
        wt_cuda.GraphDestroy(ended->graph);
    wt_release_plan(ended->plan);
    free(ended);
}

WT_SELDOM static void vacate(slot *own) {
    if (own->chain) {
        pthread_mutex_lock(&retired_lock);
        own->chain->next = retired;
        retired = own->chain;
        pthread_mutex_unlock(&retired_lock);
    }
    *own = (slot){0};
}

static void destroy_retired(const wt_context *context) {
    pthread_mutex_lock(&retired_lock);
    for (chain **link = &retired, *each; (each = *link);) {
        if (each->plan->module->context == context->id) {
            *link = each->next;
            destroy(each);
        } else {
            link = &each->next;
        }
    }
    pthread_mutex_unlock(&retired_lock);
}

/* Copies `now` over `*kept`, moves past it, and says whether it differed. */
static bool renew(unsigned char **kept, const void *now, size_t bytes) {
    const bool differs = memcmp(*kept, now, bytes) != 0;
    if (differs)
        memcpy(*kept, now, bytes);
    *kept += bytes;
    return differs;
}

static bool renew_settings(unsigned char **kept, const wt_step *step, const wt_bound_step *bound) {
    bool differs = renew(kept, bound->grid, sizeof bound->grid);
    for (size_t k = 0; k < step->parameter_count; k++)
        differs |= renew(kept, bound->parameters[k], step->parameters[k].bytes);
    return differs;
}

static size_t settings_bytes(const wt_step *step) {
    size_t bytes = sizeof((wt_bound_step *)0)->grid;
    for (size_t k = 0; k < step->parameter_count; k++)
        bytes += step->parameters[k].bytes;
    return bytes;
}

static CUDA_KERNEL_NODE_PARAMS node_of(const wt_step *step, wt_bound_step *bound) {
    return (CUDA_KERNEL_NODE_PARAMS){.func = step->function,
                                     .gridDimX = bound->grid[0],
                                     .gridDimY = bound->grid[1],
                                     .gridDimZ = bound->grid[2],
                                     .blockDimX = step->config.blockDimX,
                                     .blockDimY = step->config.blockDimY,
                                     .blockDimZ = step->config.blockDimZ,
                                     .sharedMemBytes = step->config.sharedMemBytes,
                                     .kernelParams = bound->parameters};
}

/* No node is a dependent launch, which in a graph can stall the driver. That attribute is a step's last. */
static wt_status fill_graph(chain *made, uint64_t steps, const wt_launch *launch) {
    WT_TRY(WT_CUDA(GraphCreate, &made->graph, 0));
    unsigned char *kept = made->settings;
    const CUgraphNode *before = NULL;
    FOR_EACH_STEP(index, steps) {
        const wt_step *step = &made->plan->schedule->steps[index];
        wt_bound_step bound;
        wt_bind_step(made->plan->schedule, index, launch, &bound);
        renew_settings(&kept, step, &bound);
        const CUDA_KERNEL_NODE_PARAMS node = node_of(step, &bound);
        WT_TRY(WT_CUDA(GraphAddKernelNode, &made->nodes[index], made->graph, before, before != NULL, &node));
        for (size_t k = 0; k + step->dependent < step->config.numAttrs; k++)
            WT_TRY(WT_CUDA(GraphKernelNodeSetAttribute, made->nodes[index], step->attributes[k].id,
                           &step->attributes[k].value));
        before = &made->nodes[index];
    }
    return WT_CUDA(GraphInstantiateWithFlags, &made->executable, made->graph, 0);
}

/* NULL if there is no memory for it. Plain launches then serve. */
WT_SELDOM static chain *make_chain(const key *wanted, const wt_launch *launch, const wt_context *context) {
    size_t bytes = sizeof(chain);
    FOR_EACH_STEP(index, wanted->steps) {
        bytes += settings_bytes(&wanted->plan->schedule->steps[index]);
    }
    CUstreamCaptureMode mode;
    if (wt_relax_capture(&mode) != WT_OK)
        return NULL;
    destroy_retired(context);
    chain *made = calloc(1, bytes);
    if (made) {
        made->plan = wt_hold_plan_again(wanted->plan);
        if (fill_graph(made, wanted->steps, launch) != WT_OK) {
            destroy(made);
            made = NULL;
        }
    }
    wt_restore_capture(mode);
    return made;
}

/* A change to a node holds for later launches alone, so earlier ones may still be pending. */
static wt_status launch_chain(chain *self, uint64_t steps, const wt_launch *launch, CUstream stream) {
    const wt_schedule *schedule = self->plan->schedule;
    unsigned char *kept = self->settings;
    FOR_EACH_STEP(index, steps) {
        wt_bound_step bound;
        wt_bind_step(schedule, index, launch, &bound);
        if (renew_settings(&kept, &schedule->steps[index], &bound)) {
            const CUDA_KERNEL_NODE_PARAMS node = node_of(&schedule->steps[index], &bound);
            WT_TRY(WT_CUDA(GraphExecKernelNodeSetParams, self->executable, self->nodes[index], &node));
        }
    }
    return WT_CUDA(GraphLaunch, self->executable, stream);
}

/* A new key takes the place of the one that was used longest ago. */
static slot *find_slot(set *in, const key *wanted) {
    slot *oldest = in->slots;
    for (slot *each = in->slots; each < in->slots + WAYS; each++) {
        if (memcmp(&each->serves, wanted, sizeof *wanted) == 0)
            return each;
        oldest = each->used_at < oldest->used_at ? each : oldest;
    }
    vacate(oldest);
    oldest->serves = *wanted;
    return oldest;
}

wt_status wt_replay(const wt_plan *plan, size_t first, size_t end, const wt_launch *launch, const wt_context *context,
                    CUstream stream, bool *launched) {
    key wanted = {plan, context->stream_id, 0};
    for (size_t index = first; index < end; index++)
        wanted.steps |= (uint64_t)wt_step_has_blocks(plan->schedule, index, launch) << index;
    const uint64_t hash = ((uintptr_t)plan / 16 + wanted.stream_id + (wanted.steps << 32)) * 0x9e3779b97f4a7c15;
    set *in = &sets[hash >> (64 - SET_BITS)];

    /* Another thread may be held up in the driver, behind work of its own. */
    *launched = false;
    if (!wanted.steps || atomic_flag_test_and_set_explicit(&in->busy, memory_order_acquire))
        return WT_OK;
    slot *own = find_slot(in, &wanted);
    own->used_at = ++in->clock;
    if (WT_RARELY(!own->chain) && own->calls < WT_FIRST_REPLAYED_CALL && ++own->calls == WT_FIRST_REPLAYED_CALL)
        own->chain = make_chain(&wanted, launch, context);
    *launched = own->chain;
    const wt_status status = own->chain ? launch_chain(own->chain, wanted.steps, launch, stream) : WT_OK;
    if (WT_RARELY(status != WT_OK)) /* its settings may not be the graph's */
        vacate(own);
    atomic_flag_clear_explicit(&in->busy, memory_order_release);
    return status;
}

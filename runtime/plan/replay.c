#include "runtime/plan/replay.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct graph {
    CUgraph nodes; /* the driver knows the executable's nodes by this one's */
    CUgraphExec executable;
} graph;

/* A graph's launches run one after another, so each stream has its own. */
typedef struct wt_replay_graph {
    struct wt_replay_graph *next; /* of its schedule */
    struct wt_replay_graph *next_of_all;
    uint64_t context_id, stream_id;
    uint64_t steps;             /* a bit for each that it launches */
    bool is_retired, has_graph; /* under `lock` */
    atomic_ulong used_at;       /* what `graphs_made` was */

    atomic_flag busy; /* guards the rest */
    graph graph;
    CUgraphNode nodes[WT_MAX_STEPS];
    size_t settings_bytes;
    unsigned char settings[]; /* the grid and the parameters that each node has now */
} replay;

#define FOR_EACH_STEP(index, steps)                                                                                    \
    for (size_t rest_ = (steps), index; rest_ && ((index) = (size_t)__builtin_ctzll(rest_), true); rest_ &= rest_ - 1)

/* For the lists. No driver call is made under it, since that could hold up other GPUs' calls. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static replay *all;
static atomic_ulong graphs_made;

static bool take(replay *wanted) {
    return !atomic_flag_test_and_set_explicit(&wanted->busy, memory_order_acquire);
}

static void put_back(replay *taken) {
    atomic_flag_clear_explicit(&taken->busy, memory_order_release);
}

/* Launches that are pending still run. */
static void destroy(graph ended) {
    if (ended.executable)
        wt_cuda.GraphExecDestroy(ended.executable);
    if (ended.nodes)
        wt_cuda.GraphDestroy(ended.nodes);
}

/* The caller holds `lock`, and has taken the replay. */
static graph detach(replay *self) {
    const graph detached = self->graph;
    self->graph = (graph){0};
    self->has_graph = false;
    return detached;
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
static wt_status fill_graph(replay *made, const wt_schedule *schedule, const wt_launch *launch) {
    WT_TRY(WT_CUDA(GraphCreate, &made->graph.nodes, 0));
    unsigned char *kept = made->settings;
    const CUgraphNode *before = NULL;
    FOR_EACH_STEP(index, made->steps) {
        const wt_step *step = &schedule->steps[index];
        wt_bound_step bound;
        wt_bind_step(schedule, index, launch, &bound);
        renew_settings(&kept, step, &bound);
        const CUDA_KERNEL_NODE_PARAMS node = node_of(step, &bound);
        WT_TRY(WT_CUDA(GraphAddKernelNode, &made->nodes[index], made->graph.nodes, before, before != NULL, &node));
        for (size_t k = 0; k + step->dependent < step->config.numAttrs; k++)
            WT_TRY(WT_CUDA(GraphKernelNodeSetAttribute, made->nodes[index], step->attributes[k].id,
                           &step->attributes[k].value));
        before = &made->nodes[index];
    }
    return WT_CUDA(GraphInstantiateWithFlags, &made->graph.executable, made->graph.nodes, 0);
}

/* A step with an empty grid is left out. */
static uint64_t steps_of(const wt_schedule *schedule, size_t first, size_t end, const wt_launch *launch) {
    uint64_t steps = 0;
    for (size_t index = first; index < end; index++)
        steps |= (uint64_t)wt_step_has_blocks(schedule, index, launch) << index;
    return steps;
}

static replay *newest(const wt_schedule *schedule) {
    return __atomic_load_n(&schedule->replays, __ATOMIC_ACQUIRE);
}

static replay *find(const wt_schedule *schedule, uint64_t steps, const wt_context *context) {
    replay *each = newest(schedule);
    while (each && (each->steps != steps || each->stream_id != context->stream_id))
        each = each->next;
    return each;
}

/* NULL if the schedule has too many, or the host has no memory. */
static replay *add(wt_schedule *schedule, uint64_t steps, const wt_context *context) {
    size_t others = 0, bytes = 0;
    for (const replay *each = newest(schedule); each; each = each->next)
        others++;
    FOR_EACH_STEP(index, steps) {
        bytes += settings_bytes(&schedule->steps[index]);
    }
    replay *made = others < WT_MAX_REPLAYS ? calloc(1, sizeof *made + bytes) : NULL;
    if (made) {
        *made = (replay){newest(schedule), all, context->id, context->stream_id, steps, .settings_bytes = bytes};
        all = made;
        __atomic_store_n(&schedule->replays, made, __ATOMIC_RELEASE);
    }
    return made;
}

/* A full context loses the graph that was used longest ago. */
static bool make_room(const wt_context *context, graph *lost) {
    size_t count = 0;
    replay *oldest = NULL;
    for (replay *each = all; each; each = each->next_of_all)
        if (each->has_graph && each->context_id == context->id) {
            count++;
            oldest = oldest && oldest->used_at < each->used_at ? oldest : each;
        }
    if (count < WT_KEPT_GRAPHS)
        return true;
    if (!take(oldest))
        return false;
    *lost = detach(oldest);
    put_back(oldest);
    return true;
}

WT_SELDOM void wt_make_replay(wt_schedule *schedule, size_t first, size_t end, const wt_launch *launch,
                              const wt_context *context) {
    const uint64_t steps = steps_of(schedule, first, end, launch);
    CUstreamCaptureMode mode;
    if (!steps || wt_relax_capture(&mode) != WT_OK)
        return;
    graph lost = {0};
    pthread_mutex_lock(&lock);
    replay *own = find(schedule, steps, context) ?: add(schedule, steps, context);
    const bool makes = own && !own->has_graph && make_room(context, &lost) && take(own);
    if (makes) {
        own->has_graph = true;
        own->used_at = ++graphs_made;
    }
    pthread_mutex_unlock(&lock);
    destroy(lost);
    if (makes && fill_graph(own, schedule, launch) != WT_OK) {
        pthread_mutex_lock(&lock);
        lost = detach(own);
        pthread_mutex_unlock(&lock);
        destroy(lost);
    }
    if (makes)
        put_back(own);
    wt_restore_capture(mode);
}

/* A change to a node holds for later launches alone, so earlier ones may still be pending. */
static wt_status launch_graph(replay *self, const wt_schedule *schedule, const wt_launch *launch, CUstream stream) {
    unsigned char *kept = self->settings;
    FOR_EACH_STEP(index, self->steps) {
        wt_bound_step bound;
        wt_bind_step(schedule, index, launch, &bound);
        if (renew_settings(&kept, &schedule->steps[index], &bound)) {
            const CUDA_KERNEL_NODE_PARAMS node = node_of(&schedule->steps[index], &bound);
            WT_TRY(WT_CUDA(GraphExecKernelNodeSetParams, self->graph.executable, self->nodes[index], &node));
        }
    }
    return WT_CUDA(GraphLaunch, self->graph.executable, stream);
}

wt_status wt_replay(const wt_schedule *schedule, size_t first, size_t end, const wt_launch *launch,
                    const wt_context *context, CUstream stream, bool *launched) {
    replay *own = find(schedule, steps_of(schedule, first, end, launch), context);
    *launched = false;
    if (!own || !take(own)) /* threads may share a stream, but not a graph */
        return WT_OK;
    *launched = own->graph.executable;
    atomic_store_explicit(&own->used_at, atomic_load_explicit(&graphs_made, memory_order_relaxed),
                          memory_order_relaxed);
    const wt_status status = *launched ? launch_graph(own, schedule, launch, stream) : WT_OK;
    if (WT_RARELY(status != WT_OK))
        memset(own->settings, 0, own->settings_bytes); /* no grid is empty, so the next call sets every node */
    put_back(own);
    return status;
}

WT_SELDOM void wt_retire_replays(wt_schedule *schedule, const wt_context *current) {
    replay *ended = NULL;
    pthread_mutex_lock(&lock);
    for (replay *each = schedule->replays; each; each = each->next)
        each->is_retired = true;
    for (replay **link = &all, *each; (each = *link);) {
        if (each->is_retired && (!each->has_graph || each->context_id == current->id)) {
            *link = each->next_of_all;
            each->next = ended;
            ended = each;
        } else {
            link = &each->next_of_all;
        }
    }
    pthread_mutex_unlock(&lock);
    for (replay *each; (each = ended); free(each)) {
        ended = each->next;
        destroy(each->graph);
    }
}

/* Warp-wide operations, and the barriers of blocks and clusters. As on a GPU, none waits for a thread that ended. */
#include "state.h"

#include <sys/param.h>

static standin_meeting *find_meeting(warp_state *warp, unsigned kind, unsigned mask) {
    for (uint64_t open = warp->meetings_open; open; open &= open - 1) {
        standin_meeting *meeting = &warp->meetings[__builtin_ctzll(open)];
        if (meeting->mask == mask && meeting->kind == kind)
            return meeting;
    }
    const int slot = __builtin_ctzll(~warp->meetings_used);
    warp->meetings_used |= 1ULL << slot;
    warp->meetings_open |= 1ULL << slot;
    standin_meeting *meeting = &warp->meetings[slot];
    meeting->mask = mask;
    meeting->kind = kind;
    meeting->arrived = meeting->votes = 0;
    return meeting;
}

static void close_if_complete(warp_state *warp, standin_meeting *meeting) {
    if (meeting->mask & warp->alive & ~meeting->arrived)
        return;
    warp->meetings_open &= ~(1ULL << (meeting - warp->meetings));
    meeting->unread = meeting->arrived;
    wake_lanes(running.block, warp, meeting->arrived);
}

const standin_meeting *standin_meet(unsigned kind, unsigned mask, unsigned long long value) {
    warp_state *warp = running.warp;
    const uint32_t self = 1U << standin.lane;
    if (!(mask & self))
        standin_fault("a lane is not in the mask of its own warp operation");
    standin_meeting *meeting = find_meeting(warp, kind, mask);
    meeting->values[standin.lane] = value;
    meeting->arrived |= self;
    meeting->votes |= value ? self : 0;
    close_if_complete(warp, meeting);
    wait_until_woken();
    meeting->unread &= ~self;
    if (!meeting->unread)
        warp->meetings_used &= ~(1ULL << (meeting - warp->meetings));
    return meeting;
}

unsigned long long standin_shuffle(unsigned mode, unsigned mask, unsigned long long value, int operand, int width) {
    const int lane = (int)standin.lane, first = lane & -width, step = operand & 31;
    const int source = mode == STANDIN_INDEX  ? first + (step & (width - 1))
                       : mode == STANDIN_UP   ? lane - step
                       : mode == STANDIN_DOWN ? lane + step
                                              : lane ^ step;
    const standin_meeting *meeting = standin_meet(STANDIN_SHUFFLE, mask, value);
    if (mode == STANDIN_UP ? source < first : source >= first + width)
        return value;
    return meeting->arrived >> source & 1 ? meeting->values[source] : 0x0101010101010101ULL * (unsigned)junk_byte();
}

unsigned standin_match(unsigned mask, unsigned long long value) {
    const standin_meeting *meeting = standin_meet(STANDIN_MATCH, mask, value);
    unsigned same = 0;
    for (int lane = 0; lane < 32; lane++)
        same |= (unsigned)(meeting->values[lane] == value) << lane;
    return same & meeting->arrived;
}

static long long combine(unsigned operation, long long a, long long b) {
    const long long results[] = {[STANDIN_ADD] = a + b, [STANDIN_MIN] = MIN(a, b), [STANDIN_MAX] = MAX(a, b),
                                 [STANDIN_AND] = a & b, [STANDIN_OR] = a | b,      [STANDIN_XOR] = a ^ b};
    return results[operation];
}

/* The first lane to wake folds all values into one, so that the rest find a meeting of one. */
long long standin_reduce(unsigned operation, unsigned mask, long long value) {
    standin_meeting *meeting = (standin_meeting *)standin_meet(STANDIN_REDUCE, mask, (unsigned long long)value);
    long long *values = (long long *)meeting->values, *total = &values[31 - __builtin_clz(meeting->arrived)];
    for (; meeting->arrived & (meeting->arrived - 1); meeting->arrived &= meeting->arrived - 1)
        *total = combine(operation, *total, values[__builtin_ctz(meeting->arrived)]);
    return *total;
}

static void release_barrier(block_state *block, unsigned id) {
    block->barriers[id] = (barrier_state){.result = block->barriers[id].votes};
    block->chances = 0;
    for (warp_state *warp = block->warps; warp < block->warps + running.warp_count; warp++) {
        wake_lanes(block, warp, warp->at_barrier[id]);
        warp->at_barrier[id] = 0;
    }
}

unsigned standin_barrier(unsigned id, unsigned threads, int vote, int wait) {
    if (id >= MAX_BARRIERS || threads % 32)
        standin_fault("a barrier needs a number below 16, and whole warps");
    barrier_state *barrier = &running.block->barriers[id];
    barrier->votes += vote != 0;
    if (wait)
        running.warp->at_barrier[id] |= 1U << standin.lane;
    const bool last = ++barrier->arrived == (threads ?: running.block->alive);
    if (last)
        release_barrier(running.block, id);
    if (wait)
        wait_until_woken();
    const unsigned votes = barrier->result;
    if (last)
        standin_preempt();
    return votes;
}

static void release_cluster_if_complete(block_state *cluster) {
    if (cluster->cluster_arrived && cluster->cluster_arrived == cluster->cluster_alive) {
        cluster->cluster_arrived = 0;
        cluster->cluster_phase++;
    }
}

void standin_cluster_arrive(void) {
    block_state *cluster = running.block->cluster;
    if (running.thread->cluster_phase++ != cluster->cluster_phase)
        standin_fault("a thread arrived twice at the cluster's barrier without a wait");
    cluster->cluster_arrived++;
    release_cluster_if_complete(cluster);
}

void standin_cluster_wait(void) {
    while (running.block->cluster->cluster_phase != running.thread->cluster_phase)
        standin_yield();
}

void release_waiters_of_ended_thread(void) {
    block_state *block = running.block;
    for (uint64_t open = running.warp->meetings_open; open; open &= open - 1)
        close_if_complete(running.warp, &running.warp->meetings[__builtin_ctzll(open)]);
    if (block->alive && block->barriers[0].arrived == block->alive)
        release_barrier(block, 0);
    if (running.thread->cluster_phase > block->cluster->cluster_phase)
        block->cluster->cluster_arrived--;
    release_cluster_if_complete(block->cluster);
}

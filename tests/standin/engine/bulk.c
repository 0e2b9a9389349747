/* Mbarriers, asynchronous copies and prefetches. Data moves as late as a GPU could move it. */
#include "state.h"

#include <string.h>

typedef struct {
    uint64_t count : 20, pending : 20, phase : 1;
    int64_t bytes : 23;
} mbarrier;

static mbarrier *checked_barrier(void *barrier) {
    if ((uintptr_t)barrier % 8)
        standin_fault("an mbarrier is not aligned to 8 bytes");
    standin_check_peer(barrier);
    return barrier;
}

void standin_mbarrier_init(void *barrier, unsigned count) {
    if (count == 0 || count >= 1 << 20)
        standin_fault("an mbarrier's count is out of range");
    *checked_barrier(barrier) = (mbarrier){.count = count, .pending = count};
}

void standin_mbarrier_update(void *barrier, unsigned arrivals, int expected_bytes) {
    mbarrier *state = checked_barrier(barrier);
    if (arrivals > state->pending || state->pending > state->count || state->count > 32U * 1024)
        standin_fault("an mbarrier is not initialised, or got more arrivals than its count");
    state->pending -= arrivals;
    state->bytes += expected_bytes;
    if (!state->pending && !state->bytes)
        *state = (mbarrier){.count = state->count, .pending = state->count, .phase = !state->phase};
}

/* Lands the loads of a barrier, or with none the running thread's stores from before a group. */
static void land(const void *barrier, unsigned before_group) {
    block_state *block = running.block;
    unsigned kept = 0;
    for (unsigned i = 0; i < block->copy_count; i++) {
        const bulk_copy copy = block->copies[i];
        if (copy.barrier != barrier || (!barrier && (copy.owner != running.thread || copy.group >= before_group))) {
            block->copies[kept++] = copy;
            continue;
        }
        memcpy(copy.to, copy.from, copy.bytes);
        if (barrier)
            standin_mbarrier_update(copy.barrier, 0, -(int)copy.bytes);
    }
    block->copy_count = kept;
}

int standin_mbarrier_test(void *barrier, unsigned parity) {
    const mbarrier *state = checked_barrier(barrier);
    if (state->phase == (parity & 1))
        land(barrier, 0);
    if (state->phase != (parity & 1))
        return 1;
    standin_yield();
    return 0;
}

static void start_copy(bulk_copy copy, const void *shared, const void *global) {
    if (((uintptr_t)shared | (uintptr_t)global | copy.bytes) % 16)
        standin_fault("a bulk copy's addresses and size must be multiples of 16");
    if (!standin_is_shared(shared, copy.bytes) || (copy.bytes && !standin_is_global(global, copy.bytes)))
        standin_fault("a bulk copy runs outside shared memory, or outside an allocation");
    if (running.block->copy_count == MAX_COPIES)
        standin_fault("too many bulk copies are in flight");
    running.block->copies[running.block->copy_count++] = copy;
}

void standin_bulk_load(void *to, const void *from, unsigned bytes, void *barrier) {
    start_copy((bulk_copy){.to = to, .from = from, .bytes = bytes, .barrier = checked_barrier(barrier)}, to, from);
    memset(to, junk_byte(), bytes);
}

void standin_bulk_store(void *to, const void *from, unsigned bytes) {
    const thread_state *self = running.thread;
    start_copy((bulk_copy){.to = to, .from = from, .bytes = bytes, .owner = self, .group = self->bulk_groups}, from,
               to);
}

void standin_bulk_commit(void) {
    running.thread->bulk_groups++;
}

void standin_bulk_wait(unsigned groups_left) {
    if (running.thread->bulk_groups > groups_left)
        land(NULL, running.thread->bulk_groups - groups_left);
}

static async_load *async_slot(unsigned number) {
    return &running.block->async_loads[number % ASYNC_RING][32 * (running.warp - running.block->warps) + standin.lane];
}

static void land_oldest_async_load(void) {
    const async_load *load = async_slot(running.thread->async_landed++);
    memcpy(load->to, load->from, 16);
}

void standin_async_load(void *to, const void *from) {
    thread_state *self = running.thread;
    if (self->async_started - self->async_landed == ASYNC_RING)
        land_oldest_async_load();
    *async_slot(self->async_started++) = (async_load){to, from, self->async_groups};
    memset(to, junk_byte(), 16);
}

void standin_async_commit(void) {
    running.thread->async_groups++;
}

void standin_async_wait(unsigned groups_left) {
    const thread_state *self = running.thread;
    while (self->async_landed < self->async_started &&
           async_slot(self->async_landed)->group + groups_left < self->async_groups)
        land_oldest_async_load();
}

void standin_prefetch(const void *address, unsigned bytes, unsigned alignment) {
    if (((uintptr_t)address | bytes) % alignment)
        standin_fault("a bulk prefetch's address and size must be multiples of 16");
    if (bytes && !standin_is_global(address, bytes))
        standin_fault("a prefetch runs outside an allocation");
}

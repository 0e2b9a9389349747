/* A search's proposals, on their way through the compile pool to the GPU. The pool serves the current search first.
 * When that has no use for it, it serves the next, whose first kernels are then ready as its turn comes. */
#include "tune/search/search.h"

#include <stdlib.h>
#include <string.h>

/* The current search and the next have indices of different parity. */
static void *tag_of(const search *self, int policy) {
    return wt_pointer(2 * (CUdeviceptr)policy + (CUdeviceptr)self->index % 2);
}

int queue_take(search *self, int place) {
    const int policy = self->queue[place].policy;
    self->queued--;
    memmove(&self->queue[place], &self->queue[place + 1], (size_t)(self->queued - place) * sizeof *self->queue);
    return policy;
}

void queue_close(search *self) {
    self->proposing = false;
    while (self->queued)
        pool_cancel(self->owner->pool, tag_of(self, queue_take(self, 0)));
}

static bool can_propose(const search *self) {
    return self && self->proposing && !self->exhausted && pool_has_room(self->owner->pool) &&
           self->queued < self->owner->pool_size + SPARE_QUEUED;
}

search *queue_to_fill(const tuner *owner) {
    return can_propose(owner->current) ? owner->current : can_propose(owner->next) ? owner->next : NULL;
}

/* Policies that differ only in their grid have one kernel, which compiles once. */
wt_status queue_propose(search *self) {
    const int policy = strategy_propose(self->strategy);
    wt_kernel kernel;
    search_grow(self);
    self->exhausted = policy == NO_POLICY;
    if (self->exhausted)
        return WT_OK;
    if (search_generate(self, policy, &kernel) != WT_OK) {
        search_fail(self, policy, first_wanted_size(self, policy), TRIAL_COMPILE_FAILED, wt_message());
        return WT_OK;
    }
    bool compiled = false, compiling = false;
    for (int other = 0; other < self->space.count; other++)
        compiled |= self->kernels[other].compiled && search_share_kernel(self, other, policy);
    for (int k = 0; k < self->queued; k++)
        compiling |= search_share_kernel(self, self->queue[k].policy, policy);
    self->queue[self->queued++] = (queued_policy){policy, compiled, tuner_now(self->owner)};
    const wt_status status =
        compiled || compiling ? WT_OK
                              : pool_submit(self->owner->pool, &kernel, self->owner->device.arch, tag_of(self, policy));
    free(kernel.source);
    return status;
}

wt_status queue_collect(tuner *owner) {
    const compiled_kernel done = pool_collect(owner->pool);
    const int tag = (int)(uintptr_t)done.tag, submitted = tag / 2;
    search *self = owner->current->index % 2 == tag % 2 ? owner->current : owner->next;
    free(done.image.bytes);
    if (done.status != WT_OK && done.status != WT_COMPILE_FAILED)
        return done.status;
    self->kernels[submitted].compiled = done.status == WT_OK;
    for (int k = self->queued - 1; k >= 0; k--) {
        const int policy = self->queue[k].policy;
        if (!search_share_kernel(self, policy, submitted))
            continue;
        if (policy == submitted)
            self->compile_seconds += (tuner_now(owner) - self->queue[k].since - self->compile_seconds) / 4;
        self->queue[k].compiled = true;
        if (done.status != WT_OK) {
            search_fail(self, queue_take(self, k), first_wanted_size(self, policy), TRIAL_COMPILE_FAILED, wt_message());
            self->tried++;
        }
    }
    return WT_OK;
}

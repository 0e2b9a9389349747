/* Gives each GPU thread a stack, and chooses which runs next. A warp runs as far as it can, its lanes in any order.
 * ASan is not told of the switches: kernels are compiled without the checks that would need it. */
#include "state.h"

#ifndef __x86_64__
#error "the stand-in switches stacks for x86-64 only"
#endif

enum { MAX_STACKS = 1 << 19, SAVED_REGISTERS = 6 };

engine_state running;
standin_registers standin;

static void *launcher;
static unsigned char *stacks;
static unsigned free_stacks[MAX_STACKS], free_count, stacks_used, starting_stack;

/* Pushes the callee-saved registers, stores the stack pointer in `from`, and resumes whatever did the same at `to`. */
__attribute__((visibility("hidden"))) void switch_stack(void **from, void *to);
__asm__(".pushsection .text\n.hidden switch_stack\n.globl switch_stack\nswitch_stack:\n"
        "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
        "mov %rsp, (%rdi); mov %rsi, %rsp\n"
        "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
        "ret\n.popsection");

static unsigned random_bit(uint32_t bits) {
    const unsigned turn = random_below(32);
    return (turn + (unsigned)__builtin_ctz(bits >> turn | bits << (-turn & 31))) & 31;
}

static void choose_warp(bool from_any_block) {
    if (from_any_block || !running.block->ready_warps)
        switch_block();
    running.warp = &running.block->warps[random_bit(running.block->ready_warps)];
}

static inline void choose_lane(void) {
    warp_state *warp = running.warp;
    standin.lane = random_bit(warp->ready);
    warp->ready &= ~(1U << standin.lane);
    if (!warp->ready)
        running.block->ready_warps &= ~(1U << (warp - running.block->warps));
    running.thread = &warp->threads[standin.lane];
    standin.thread = running.thread->index;
}

static void end_thread(void) {
    running.warp->alive &= ~(1U << standin.lane);
    running.block->alive--;
    running.block->cluster->cluster_alive--;
    release_waiters_of_ended_thread();
    if (!running.block->alive && running.block->copy_count)
        standin_fault("a block ended with a bulk copy that no thread waited for");
}

/* Threads that never wait share one stack, one after another. */
static void fiber_main(void) {
    const unsigned stack = starting_stack;
    do {
        running.launch->kernel.call((void **)running.launch->parameters);
        end_thread();
        if (!running.warp->ready)
            choose_warp(false);
        choose_lane();
    } while (!running.thread->stack_pointer);
    free_stacks[free_count++] = stack;
    void *abandoned;
    switch_stack(&abandoned, running.thread->stack_pointer);
}

static void *start_fiber(void) {
    starting_stack = free_count ? free_stacks[--free_count] : stacks_used++;
    const size_t stagger = (size_t)(starting_stack % 8) * 256; /* spreads the stacks over the cache's sets */
    void **top = (void **)(stacks + (size_t)(starting_stack + 1) * STACK_BYTES - stagger);
    *--top = NULL; /* where unwinders stop */
    *--top = (void *)fiber_main;
    return (void *)(top - SAVED_REGISTERS);
}

static inline void run_a_lane(void) {
    thread_state *self = running.thread;
    choose_lane();
    if (running.thread != self)
        switch_stack(&self->stack_pointer, running.thread->stack_pointer ?: start_fiber());
}

void wait_until_woken(void) {
    if (!running.warp->ready)
        choose_warp(false);
    run_a_lane();
}

void standin_yield(void) {
    running.warp->napping |= 1U << standin.lane;
    running.block->napping_warps |= 1U << (running.warp - running.block->warps);
    wait_until_woken();
}

/* The odds fall with each chance since the block's last barrier: a lone atomic is often cut, a million stay quick. */
void standin_preempt(void) {
    if (random_below(++running.block->chances + 1))
        return;
    wake_lanes(running.block, running.warp, 1U << standin.lane);
    choose_warp(true);
    run_a_lane();
}

void run_fibers(void) {
    if (!stacks) /* the spare stacks below the first are for a sanitizer's report */
        stacks = (unsigned char *)reserve((size_t)(MAX_STACKS + 16) * STACK_BYTES) + (size_t)16 * STACK_BYTES;
    free_count = stacks_used = 0;
    choose_warp(true);
    choose_lane();
    switch_stack(&launcher, start_fiber());
    if (free_count + 1 < stacks_used || running.block->alive) /* a fault left frames, and their guards, behind */
        set_poison(stacks, (size_t)stacks_used * STACK_BYTES, false);
}

void leave_fibers(void) {
    void *abandoned;
    switch_stack(&abandoned, launcher);
    __builtin_unreachable();
}

/* Shared memory. Each block has its own dynamic part, and blocks take turns in the kernel's static part. */
#include "state.h"

#include <sanitizer/asan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#pragma weak __asan_poison_memory_region
#pragma weak __asan_unpoison_memory_region
#pragma weak __asan_address_is_poisoned

/* A 32-bit address holds a block's rank plus one (0 for the running block), the part, and the offset in that part. */
enum { RANK_SHIFT = 24, DYNAMIC_BIT = 1 << 20 };

unsigned char *standin_dynamic_shared;

void *reserve(size_t bytes) {
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) {
        perror("stand-in: cannot reserve address space");
        abort();
    }
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    return memory;
}

void set_poison(const void *address, size_t bytes, bool poisoned) {
    if (__asan_poison_memory_region)
        (poisoned ? __asan_poison_memory_region : __asan_unpoison_memory_region)(address, bytes);
}

/* Repeated, these make NaN, the largest and smallest numbers, and nothing special. */
int junk_byte(void) {
    static const unsigned char choices[] = {0xff, 0x7f, 0x80, 0xa5};
    return choices[random_below(sizeof choices)];
}

static size_t static_span(void) {
    return (size_t)(running.launch->kernel.static_end - running.launch->kernel.static_begin);
}

size_t engine_static_bytes(const standin_kernel *kernel) {
    size_t bytes = 0;
    for (const unsigned char *byte = kernel->static_begin; byte < kernel->static_end; byte++)
        bytes += !__asan_address_is_poisoned || !__asan_address_is_poisoned(byte);
    return bytes;
}

/* The saved copy keeps the original's alignment. */
static unsigned char *saved_static(const block_state *block) {
    return (unsigned char *)block->saved_static + (uintptr_t)running.launch->kernel.static_begin % 1024;
}

void prepare_shared(block_state *block) {
    const unsigned bytes = running.launch->dynamic_bytes;
    if (block->unpoisoned_bytes != bytes + 1) {
        set_poison(block->guard, sizeof block->guard + sizeof block->dynamic, true);
        set_poison(block->dynamic, bytes, false);
        block->unpoisoned_bytes = bytes + 1;
    }
    memset(block->dynamic, junk_byte(), bytes);
    memset(saved_static(block), junk_byte(), static_span());
}

/* memcpy would report the guards between the variables. */
static void copy_unchecked(void *to, const void *from, size_t bytes) {
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(bytes) : : "memory");
}

void swap_static_shared(block_state *from, const block_state *to) {
    if (from && from->alive)
        copy_unchecked(saved_static(from), running.launch->kernel.static_begin, static_span());
    copy_unchecked(running.launch->kernel.static_begin, saved_static(to), static_span());
}

static unsigned char *static_of(const block_state *block) {
    return block == running.block ? running.launch->kernel.static_begin : saved_static(block);
}

static bool within(const void *address, size_t bytes, const void *begin, size_t size) {
    return bytes <= size && (uintptr_t)address - (uintptr_t)begin <= size - bytes;
}

static const block_state *owner_of(const void *address, size_t bytes) {
    const block_state *first = running.block->cluster;
    for (const block_state *block = first; block < first + running.launch->cluster; block++)
        if (within(address, bytes, block->dynamic, running.launch->dynamic_bytes) ||
            within(address, bytes, static_of(block), static_span()))
            return block;
    return NULL;
}

int standin_is_shared(const void *address, unsigned long bytes) {
    return owner_of(address, bytes) == running.block;
}

unsigned standin_shared_address(const void *pointer) {
    const block_state *block = owner_of(pointer, 0);
    if (!block)
        standin_fault("a pointer that is not into shared memory was used as one");
    const unsigned rank = block == running.block ? 0 : (block->rank + 1) << RANK_SHIFT;
    if (within(pointer, 0, block->dynamic, running.launch->dynamic_bytes))
        return rank | DYNAMIC_BIT | (unsigned)((const unsigned char *)pointer - block->dynamic);
    return rank | (unsigned)((uintptr_t)pointer - (uintptr_t)static_of(block) / 1024 * 1024);
}

void *standin_shared_pointer(unsigned address) {
    const unsigned rank = address >> RANK_SHIFT, offset = address % DYNAMIC_BIT;
    if (rank > running.launch->cluster)
        standin_fault("a shared-memory address names a block outside the cluster");
    block_state *block = rank ? running.block->cluster + rank - 1 : running.block;
    unsigned char *statics = static_of(block);
    return (address & DYNAMIC_BIT ? block->dynamic : statics - (uintptr_t)statics % 1024) + offset;
}

void *standin_map_shared(const void *pointer, unsigned rank) {
    return standin_shared_pointer(standin_shared_address(pointer) % (1U << RANK_SHIFT) | (rank + 1) << RANK_SHIFT);
}

void standin_check_peer(const void *pointer) {
    const block_state *block = owner_of(pointer, 1);
    if (!block || !block->started || !block->alive)
        standin_fault("distributed shared memory was used outside a block that is running");
}

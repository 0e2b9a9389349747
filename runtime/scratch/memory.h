/* One piece of device memory for scratch, from the driver or from the caller's allocator. */
#pragma once

#include "runtime/base/powers.h"
#include "runtime/cuda/context.h"

typedef struct wt_memory {
    void *start;
    size_t bytes;                 /* 0 for no memory */
    unsigned long long buffer_id; /* the driver's name for the allocation, which is never used again */
} wt_memory;

/* Of 512 at least. */
static inline size_t wt_power_of_two_from(size_t bytes) {
    return bytes <= 512 ? 512 : wt_ceil_power(bytes);
}

/* Calls the caller's allocator, and checks what it gives. */
wt_status wt_ask_allocator(const wt_allocator *allocator, CUstream stream, size_t bytes, void **start);

/* Memory that is zeroed in stream order. `allocator->allocate` may be NULL, for the driver's. */
wt_status wt_allocate(const wt_allocator *allocator, CUstream stream, size_t bytes, wt_memory *memory);

/* Of memory from the driver. NULL for none, and for memory that went with its context. */
CUcontext wt_context_of_memory(const wt_memory *memory);

/* Needs no current context. Memory that went with its context, in a reset say, is left alone, since its address may be
 * someone else's by now. */
void wt_release(const wt_allocator *allocator, CUstream stream, const wt_memory *memory);

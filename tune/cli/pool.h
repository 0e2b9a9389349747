/* Compiles kernels in parallel. NVRTC holds locks, so processes get through over twice as many as threads do.
 *
 *     for (each kernel) {
 *         if (!pool_has_room(pool)) take(pool_collect(...));
 *         pool_submit(...);
 *     }
 *     while (pool_pending(pool)) take(pool_collect(...));
 */
#pragma once

#include "runtime/plan/choice.h"

#include <poll.h>

enum { POOL_MAX_SIZE = 64 };

typedef struct compile_pool compile_pool;

typedef struct compiled_kernel {
    void *tag;        /* as given to pool_submit */
    wt_status status; /* of the compile; a failure's message is in wt_message() */
    wt_image image;   /* the caller frees its bytes */
} compiled_kernel;

/* Those that this process may run on. */
int usable_cores(void);

/* This thread's parallel loops from now on leave so many of them alone, but use one at least. */
void keep_cores_free(int count);

/* Up to `size` processes, started as they are needed; 0 means one for each core. Each looks in the cache that
 * `options` names, and keeps there what it compiles. */
wt_status pool_create(const wt_options *options, int size, compile_pool **made);
void pool_destroy(compile_pool *);

bool pool_has_room(const compile_pool *);
int pool_pending(const compile_pool *);

/* Needs room. The caller still owns the kernel's source. */
wt_status pool_submit(compile_pool *, const wt_kernel *kernel, int arch, void *tag);

/* Waits for one of the pending kernels. A compiler that crashes fails that kernel alone. */
compiled_kernel pool_collect(compile_pool *);

/* Gives up on the pending kernel with that tag, if there is one. */
void pool_cancel(compile_pool *, const void *tag);

/* For a caller that waits for other things too: once one of these is ready, pool_collect does not wait. Returns how
 * many it wrote. */
int pool_watch(const compile_pool *, struct pollfd watched[POOL_MAX_SIZE]);

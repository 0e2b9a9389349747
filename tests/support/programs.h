/* What the tests of the library inside other programs share: sets of jobs, threads, and a view of the driver. */
#pragma once

#include "tests/support/support.h"

#include <stdatomic.h>

/* ---- samples.c. A variant_sample whose policy is "" leaves the choice to the library. */

/* Several tiles of any policy. */
uint64_t usual_count(void);

job *upload_variant(const variant_sample *variant, uint64_t count, uint64_t seed);
wt_status call_variant(const variant_sample *variant, const job *work, wt_handle *handle);

/* Holds the job to its reference, and resets it. `when` is for the message. */
void verify_variant(const variant_sample *variant, job *work, const char *when);

/* Of that one call. */
CUgraphExec capture_variant(const variant_sample *variant, const job *work, wt_handle *handle, CUstream stream);

typedef struct sample_set {
    size_t count;
    variant_sample variants[8 * MAX_VARIANTS];
    job *jobs[8 * MAX_VARIANTS];
} sample_set;

/* These add to a set, and upload nothing: each family's first case, or each variant that a device has. */
void add_families(sample_set *set);
void add_variants(sample_set *set, const wt_device *on);

/* Puts the set's kernels into the cache, side by side, so that its first calls are quick. */
void compile_samples(const sample_set *set, const wt_device *on);

void upload_samples(sample_set *set, uint64_t count, uint64_t seed);
void upload_families(sample_set *set, uint64_t seed); /* a new set, at the usual count */
wt_status call_samples(const sample_set *set, wt_handle *handle);
void verify_samples(sample_set *set, const char *when);
void check_samples(sample_set *set, wt_handle *handle, const char *when); /* calls, then verifies */
void destroy_samples(sample_set *set);

/* A group's set-up: open_device, with each family's first case compiled. */
int open_device_for_families(void **state);

/* ---- threads.c */

typedef wt_status thread_work(size_t index, void *context);

/* Runs `work` in so many new threads, which start together and have no current context. cmocka's checks may not be
 * used there: the first failure fails the test once all have ended. */
void run_threads(size_t count, thread_work *work, void *context);

/* ---- watch.c */

/* A driver function that the library has no use for, called as WT_CUDA calls: DRIVER(CtxDestroy, 4000, context). */
#define DRIVER(name, version, ...)                                                                                     \
    wt_driver_status(((PFN_cu##name##_v##version)driver_function("cu" #name, version))(__VA_ARGS__), "cu" #name)
void *driver_function(const char *name, int version);

/* A test's own kernels, compiled for the test device. They stay loaded. */
CUmodule load_source(const char *source);

CUcontext current_context(void);
CUstream create_stream(void);
CUgraphExec end_capture(CUstream stream);

/* From watch_driver on, this process's successful calls through wt_cuda. Free memory would count other processes'. */
extern struct driver_calls {
    atomic_long allocations, frees, loads, unloads, launches, dependent_launches;
    atomic_long graphs_made, graphs_destroyed, graph_launches; /* of executable ones */
} driver_calls;
void watch_driver(void);

static inline long live_allocations(void) {
    return driver_calls.allocations - driver_calls.frees;
}

/* What malloc has given out and not got back. */
long live_host_bytes(void);

/* The stand-in driver's objects, as its own files share them. One lock guards them all. */
#pragma once

#include "../control.h"
#include "../engine/engine.h"

#include <cuda.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/queue.h>

/* For the stand-in NVRTC, which shares the counts and the injected errors. */
int standin_enter_compiler(const char *function);

#pragma GCC visibility push(hidden)

enum { MAX_DEVICES = 8, DEFAULT_SHARED = 48 << 10 };

typedef struct {
    int devices, arch, sm_count, version, mps_sms, most_cluster;
    long memory;
    double watchdog;
} machine_settings;
extern machine_settings machine;
extern standin_counts counts;

struct CUctx_st {
    unsigned long long id;
    CUdevice device;
    int sm_count, references;
    int affinity; /* its SMs under MPS, or 0 */
    bool active, green;
    CUresult fault; /* sticky */
    LIST_ENTRY(CUctx_st) link;
};

struct CUstream_st {
    unsigned long long id;
    CUcontext context;
    unsigned flags;
    int priority;
    bool legacy, implicit;
    unsigned long long thread; /* of a per-thread stream */
    CUgraph capture;
    LIST_ENTRY(CUstream_st) link;
};

struct CUfunc_st {
    standin_kernel kernel;
    char name[128];
    CUcontext context;
    int static_bytes, max_dynamic_bytes, large_clusters;
    CUfunction next;
};

/* One piece of a stream's work. It is plain data, so a graph can keep a copy. */
typedef struct operation {
    CUresult (*run)(const struct operation *);
    unsigned long long number, stream_id, waits_for;
    CUcontext context;
    bool legacy, blocking, needed;
    TAILQ_ENTRY(operation) link;
    size_t payload_bytes;
    _Alignas(16) unsigned char payload[];
} operation;
typedef TAILQ_HEAD(operation_list, operation) operation_list;

/* entry.c */
typedef enum { NEEDS_NOTHING, NEEDS_INIT, NEEDS_CONTEXT } requirement;
CUresult enter(const char *function, requirement needs);
void leave(const CUresult *unused);
void call_unlocked(CUhostFn function, void *data);
unsigned long long new_id(void);

#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        const CUresult tried = (call);                                                                                 \
        if (tried != CUDA_SUCCESS)                                                                                     \
            return tried;                                                                                              \
    } while (0)
#define REQUIRE(condition, error) TRY((condition) ? CUDA_SUCCESS : CUDA_ERROR_##error)
/* Opens each driver function: holds the lock until it returns, counts the call and injects errors. */
#define ENTER(needs)                                                                                                   \
    __attribute__((cleanup(leave))) const CUresult entered = enter(__func__, needs);                                   \
    TRY(entered)
#define ENTER_DEVICE(device)                                                                                           \
    ENTER(NEEDS_INIT);                                                                                                 \
    REQUIRE((device) >= 0 && (device) < machine.devices, INVALID_DEVICE)
#define ENTER_STREAM(stream)                                                                                           \
    ENTER(NEEDS_INIT);                                                                                                 \
    TRY(find_stream(&(stream)))

/* device.c */
int device_attribute(CUdevice_attribute attribute);

/* context.c */
CUcontext current_context(void);
CUresult check_context(CUcontext context);

/* stream.c: turns the special handles into streams, and checks the others. */
CUresult find_stream(CUstream *stream);
void destroy_streams_of(CUcontext context);
CUstream first_stream(void);

/* queue.c: work waits until the host waits for it, or for something that depends on it. */
CUresult submit(CUstream stream, CUresult (*run)(const operation *), const void *payload, size_t bytes);
unsigned long long last_submitted(void);
void make_last_wait_for(unsigned long long number);
operation *make_operation(CUresult (*run)(const operation *), const void *payload, size_t bytes);
operation *copy_operation(const operation *work);
void cancel_operations(CUresult (*run)(const operation *), const void *payload, size_t bytes);
bool is_pending(unsigned long long number);
void finish_operation(unsigned long long number);
CUresult finish_stream(CUstream stream);
void finish_all(void);

/* graph.c */
CUresult capture_operation(CUgraph graph, operation *work); /* takes `work` */
CUresult add_node(CUgraph graph, const CUgraphNode *dependencies, size_t count, operation *work, CUgraphNode *node);
operation *find_node(CUgraphExec executable, CUgraphNode node);
CUresult invalidate(CUstream stream, CUresult error);
CUresult refuse_if_capturing(CUstream stream);
CUresult refuse_legacy_beside_capture(CUstream stream);
CUresult refuse_unsafe_call(void);
CUresult refuse_if_context_captures(CUcontext context);

/* memory.c */
void free_memory_of(CUcontext context);

/* module.c */
size_t argument_offset(const standin_kernel *kernel, unsigned index);
CUresult check_function(CUfunction function);
void unload_modules_of(CUcontext context);

static inline void *host_pointer(CUdeviceptr address) {
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): the driver's addresses are integers
}

#pragma GCC visibility pop

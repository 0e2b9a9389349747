/* What a test can ask of the stand-in beyond CUDA. docs/testing.md has the environment variables. */
#pragma once

#include <dlfcn.h>
#include <stddef.h>

typedef struct {
    long calls, compiles, launches, injected;                /* so far */
    long allocations, bytes;                                 /* live on the device */
    long host_allocations, modules, streams, events, graphs; /* live */
    char failed[64];                                         /* the function that an error was last injected into */
} standin_counts;

typedef struct {
    standin_counts (*counts)(void);
    /* Makes the nth call from now fail once with `error`, counting from 1; 0 cancels. `function` is a name such as
     * "cuMemAlloc" or "nvrtcCompileProgram", or NULL to count every call. An `error` of 0 means out of memory. */
    void (*inject)(const char *function, long nth, int error);
    /* Restarts the sequence that decides the order of blocks and threads. */
    void (*seed)(unsigned long long seed);
    /* Sets how many seconds of CPU time a kernel may take. */
    void (*watchdog)(double seconds);
} standin_controls;

/* NULL on a real driver, and where there is none. */
static inline const standin_controls *standin_find(void) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    return driver ? (const standin_controls *)dlsym(driver, "standin_control") : NULL;
}

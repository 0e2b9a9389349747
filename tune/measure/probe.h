/* The kernels of templates/probes/, compiled at run time so that timing needs no nvcc. */
#pragma once

#include "runtime/cuda/driver.h"
#include "runtime/store/store.h"
#include "templates/common/args.h"

#include "templates/probes/args.h"

enum { PROBE_VECTOR_BYTES = 16 };

typedef struct probe {
    CUmodule module;
    CUfunction function;
    unsigned vectors;
} probe;

/* Loads templates/probes/NAME.cu with VECTORS defined. With `dependent`, it may be launched so. */
wt_status probe_load(probe *, const wt_store *store, const char *name, unsigned vectors, bool dependent);

/* A zeroed probe may be unloaded too. */
void probe_unload(probe *);

typedef struct probe_grid {
    unsigned blocks, threads;
    bool dependent;
} probe_grid;

wt_status probe_launch(const probe *, probe_grid, CUstream stream, void *args);

/* Cuts so many bytes into tiles for the traffic kernel, and leaves the pointers to the caller. */
traffic_args probe_tiles(const probe *, unsigned threads, uint64_t read, uint64_t written);

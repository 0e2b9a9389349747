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

/* One launch of the traffic kernel as a graph, which costs the host less. Zeroed, it has none yet. */
typedef struct probe_graph {
    CUgraph graph;
    CUgraphExec executable;
    CUgraphNode node;
    unsigned blocks; /* these two are the node's now */
    traffic_args args;
} probe_graph;

/* A graph serves one probe and one size of block. No launch is a dependent one. */
wt_status probe_replay(const probe *, probe_graph *, probe_grid, CUstream stream, const traffic_args *);
void probe_graph_release(probe_graph *);

/* Cuts so many bytes into tiles for the traffic kernel, and leaves the pointers to the caller. */
traffic_args probe_tiles(const probe *, unsigned threads, uint64_t read, uint64_t written);

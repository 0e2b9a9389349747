/* Puts a probe's source together from the embedded files, compiles, loads and launches it. */
#include "tune/measure/probe.h"

#include "runtime/base/embedded.h"
#include "runtime/plan/module.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

/* A tile's share starts on a line of its own. */
enum { LINE_VECTORS = 8 };

static const char *embedded_text(const char *path) {
    const wt_embedded_file *file = wt_embedded_named(path);
    return file ? file->text : "#error a probe's file is not embedded\n";
}

/* To the compiler, the one Lua condition in launch.cu is a comment, so that file is left out where it would not hold.
 */
static char *probe_source(const char *name, unsigned vectors, bool dependent) {
    char path[64], *source = NULL;
    snprintf(path, sizeof path, "templates/probes/%s.cu", name);
    const int length = asprintf(
        &source,
        "#define DEVICE __device__ __forceinline__\n#define VECTORS %u\n#define DEPENDENT_LAUNCH %d\n%s%s%s%s%s",
        vectors, dependent, embedded_text("templates/common/args.h"), embedded_text("templates/probes/args.h"),
        embedded_text("templates/arch/memory.cu"), dependent ? embedded_text("templates/arch/launch.cu") : "",
        embedded_text(path));
    return length < 0 ? NULL : source;
}

wt_status probe_load(probe *self, const wt_store *store, const char *name, unsigned vectors, bool dependent) {
    wt_device device;
    WT_TRY(wt_current_device(&device));
    char *source = probe_source(name, vectors, dependent);
    if (!source)
        return wt_out_of_memory();

    const wt_kernel kernel = {.source = source, .hash = wt_kernel_hash(source, device.arch)};
    const char *origin;
    self->vectors = vectors;
    wt_status status = wt_load_kernel(store ?: &(wt_store){0}, &kernel, device.arch, &self->module, &origin);
    if (status == WT_OK)
        status = WT_CUDA(ModuleGetFunction, &self->function, self->module, "wt_probe");
    free(source);
    return status;
}

void probe_unload(probe *self) {
    if (self->module)
        wt_cuda.ModuleUnload(self->module);
}

wt_status probe_launch(const probe *self, probe_grid grid, CUstream stream, void *args) {
    CUlaunchAttribute dependent = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                   .value.programmaticStreamSerializationAllowed = 1};
    const CUlaunchConfig config = {grid.blocks, 1, 1, grid.threads, 1, 1, 0, stream, &dependent, grid.dependent};
    return WT_CUDA(LaunchKernelEx, &config, self->function, &args, NULL);
}

static bool is_set_to(const probe_graph *graph, probe_grid grid, const traffic_args *args) {
    const traffic_args *own = &graph->args;
    return graph->blocks == grid.blocks && own->in == args->in && own->out == args->out && own->read == args->read &&
           own->written == args->written;
}

wt_status probe_replay(const probe *self, probe_graph *graph, probe_grid grid, CUstream stream,
                       const traffic_args *args) {
    const CUDA_KERNEL_NODE_PARAMS node = {self->function, grid.blocks, 1, 1,
                                          grid.threads,   1,           1, .kernelParams = (void *[]){(void *)args}};
    if (!graph->executable) {
        probe_graph_release(graph);
        WT_TRY(WT_CUDA(GraphCreate, &graph->graph, 0));
        WT_TRY(WT_CUDA(GraphAddKernelNode, &graph->node, graph->graph, NULL, 0, &node));
        WT_TRY(WT_CUDA(GraphInstantiateWithFlags, &graph->executable, graph->graph, 0));
    } else if (!is_set_to(graph, grid, args)) {
        WT_TRY(WT_CUDA(GraphExecKernelNodeSetParams, graph->executable, graph->node, &node));
    }
    graph->blocks = grid.blocks;
    graph->args = *args;
    return WT_CUDA(GraphLaunch, graph->executable, stream);
}

void probe_graph_release(probe_graph *graph) {
    if (graph->executable)
        wt_cuda.GraphExecDestroy(graph->executable);
    if (graph->graph)
        wt_cuda.GraphDestroy(graph->graph);
    *graph = (probe_graph){0};
}

traffic_args probe_tiles(const probe *self, unsigned threads, uint64_t read, uint64_t written) {
    traffic_args args = {.read = howmany(read, PROBE_VECTOR_BYTES), .written = howmany(written, PROBE_VECTOR_BYTES)};
    const u64 tile_vectors = (u64)threads * self->vectors, longer = MAX(MAX(args.read, args.written), 1);
    args.tiles = (u32)howmany(longer, tile_vectors);
    args.read_per_tile = (u32)roundup(howmany(args.read * tile_vectors, longer), LINE_VECTORS);
    args.written_per_tile = (u32)roundup(howmany(args.written * tile_vectors, longer), LINE_VECTORS);
    return args;
}

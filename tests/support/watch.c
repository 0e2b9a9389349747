#include "runtime/cuda/compiler.h"
#include "tests/support/programs.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>

struct driver_calls driver_calls;
static wt_driver unwatched;

void *driver_function(const char *name, int version) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW), *function = NULL;
    const PFN_cuGetProcAddress_v12000 find = (PFN_cuGetProcAddress_v12000)dlsym(library, "cuGetProcAddress_v2");
    assert_int_equal(find(name, &function, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, NULL), CUDA_SUCCESS);
    assert_non_null(function);
    return function;
}

CUmodule load_source(const char *source) {
    wt_image image = {0};
    CUmodule module = NULL;
    assert_ok(wt_compile(source, test_device.arch, &image));
    assert_ok(WT_CUDA(ModuleLoadData, &module, image.bytes));
    free(image.bytes);
    return module;
}

CUcontext current_context(void) {
    CUcontext context = NULL;
    assert_ok(WT_CUDA(CtxGetCurrent, &context));
    return context;
}

CUstream create_stream(void) {
    CUstream stream = NULL;
    assert_ok(WT_CUDA(StreamCreate, &stream, CU_STREAM_NON_BLOCKING));
    return stream;
}

CUgraphExec end_capture(CUstream stream) {
    CUgraph graph = NULL;
    CUgraphExec executable = NULL;
    assert_ok(WT_CUDA(StreamEndCapture, stream, &graph));
    assert_ok(WT_CUDA(GraphInstantiateWithFlags, &executable, graph, 0));
    assert_ok(WT_CUDA(GraphDestroy, graph));
    return executable;
}

static CUresult counted(atomic_long *counter, CUresult result) {
    *counter += result == CUDA_SUCCESS;
    return result;
}

static CUresult allocate(CUdeviceptr *address, size_t bytes) {
    return counted(&driver_calls.allocations, unwatched.MemAlloc(address, bytes));
}

static CUresult release(CUdeviceptr address) {
    return counted(&driver_calls.frees, unwatched.MemFree(address));
}

static CUresult load(CUmodule *module, const void *image) {
    return counted(&driver_calls.loads, unwatched.ModuleLoadData(module, image));
}

static CUresult unload(CUmodule module) {
    return counted(&driver_calls.unloads, unwatched.ModuleUnload(module));
}

static CUresult launch(const CUlaunchConfig *config, CUfunction function, void **parameters, void **extra) {
    for (unsigned k = 0; k < config->numAttrs; k++)
        driver_calls.dependent_launches += config->attrs[k].id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
    return counted(&driver_calls.launches, unwatched.LaunchKernelEx(config, function, parameters, extra));
}

static CUresult make_graph(CUgraphExec *executable, CUgraph graph, unsigned long long flags) {
    return counted(&driver_calls.graphs_made, unwatched.GraphInstantiateWithFlags(executable, graph, flags));
}

static CUresult destroy_graph(CUgraphExec executable) {
    return counted(&driver_calls.graphs_destroyed, unwatched.GraphExecDestroy(executable));
}

static CUresult launch_graph(CUgraphExec executable, CUstream stream) {
    return counted(&driver_calls.graph_launches, unwatched.GraphLaunch(executable, stream));
}

void watch_driver(void) {
    assert_ok(wt_open_driver());
    unwatched = wt_cuda;
    wt_cuda.MemAlloc = allocate;
    wt_cuda.MemFree = release;
    wt_cuda.ModuleLoadData = load;
    wt_cuda.ModuleUnload = unload;
    wt_cuda.LaunchKernelEx = launch;
    wt_cuda.GraphInstantiateWithFlags = make_graph;
    wt_cuda.GraphExecDestroy = destroy_graph;
    wt_cuda.GraphLaunch = launch_graph;
}

/* Under a sanitizer, glibc's malloc is not the one in use. */
long live_host_bytes(void) {
    size_t (*sanitized)(void) = (size_t (*)(void))dlsym(RTLD_DEFAULT, "__sanitizer_get_current_allocated_bytes");
    if (sanitized)
        return (long)sanitized();
    const struct mallinfo2 heap = mallinfo2();
    return (long)(heap.uordblks + heap.hblkhd);
}

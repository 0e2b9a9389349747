#include "runtime/scratch/buffers.h"

#include "runtime/scratch/graph.h"

#include <stdlib.h>

/* A pool belongs to a device, and so serves all its contexts. */
typedef struct wt_pool {
    struct wt_pool *next;
    CUdevice device;
    CUmemoryPool handle;
} pool;

/* Left alone, a pool gives its memory back at every synchronisation, so that the next call has to map it again. And it
 * makes one stream wait for another's work in order to use its memory. */
static wt_status open_pool(pool *made) {
    const CUmemPoolProps properties = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                       .location = {CU_MEM_LOCATION_TYPE_DEVICE, made->device}};
    WT_TRY(WT_CUDA(MemPoolCreate, &made->handle, &properties));
    wt_status status =
        WT_CUDA(MemPoolSetAttribute, made->handle, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &(cuuint64_t){UINT64_MAX});
    if (status == WT_OK)
        status =
            WT_CUDA(MemPoolSetAttribute, made->handle, CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES, &(int){0});
    if (status != WT_OK)
        wt_cuda.MemPoolDestroy(made->handle);
    return status;
}

static wt_status find_pool(wt_scratch *scratch, CUmemoryPool *found) {
    pool wanted = {.next = scratch->pools}, *own = scratch->pools;
    WT_TRY(WT_CUDA(CtxGetDevice, &wanted.device));
    while (own && own->device != wanted.device)
        own = own->next;
    if (!own) {
        WT_TRY(open_pool(&wanted));
        own = malloc(sizeof *own);
        if (!own) {
            wt_cuda.MemPoolDestroy(wanted.handle);
            return wt_out_of_memory();
        }
        *own = wanted;
        scratch->pools = own;
    }
    *found = own->handle;
    return WT_OK;
}

static wt_status allocate(wt_scratch *scratch, CUstream stream, size_t bytes, char **memory) {
    if (scratch->lender.allocate)
        return wt_ask_allocator(&scratch->lender, stream, bytes, (void **)memory);
    CUmemoryPool from;
    CUdeviceptr address;
    WT_TRY(find_pool(scratch, &from));
    WT_TRY(WT_CUDA(MemAllocFromPoolAsync, &address, bytes, from, stream));
    *memory = wt_pointer(address);
    return WT_OK;
}

static wt_status take(wt_scratch *scratch, const wt_context *context, CUstream stream, size_t bytes, char **memory) {
    if (context->capturing) {
        wt_memory regions[WT_REGION_COUNT];
        WT_TRY(wt_graph_scratch(context, stream, (size_t[WT_REGION_COUNT]){[WT_REGION_PLAIN] = bytes}, regions));
        *memory = regions[WT_REGION_PLAIN].start;
        return WT_OK;
    }
    CUstreamCaptureMode mode;
    WT_TRY(wt_relax_capture(&mode));
    const wt_status status = allocate(scratch, stream, bytes, memory);
    wt_restore_capture(mode);
    return status;
}

wt_status wt_take_buffers(wt_scratch *scratch, const wt_context *context, CUstream stream, size_t bytes,
                          char **memory) {
    const wt_status status = take(scratch, context, stream, bytes, memory);
    return status == WT_OK ? WT_OK : wt_fail(status, "the call needs %zu bytes of buffers: %s", bytes, wt_message());
}

wt_status wt_return_buffers(wt_scratch *scratch, const wt_context *context, CUstream stream, size_t bytes,
                            char *memory) {
    if (context->capturing)
        return WT_OK;
    if (scratch->lender.allocate) {
        wt_release(&scratch->lender, stream, &(wt_memory){.start = memory, .bytes = bytes});
        return WT_OK;
    }
    CUstreamCaptureMode mode;
    const bool relaxed = wt_relax_capture(&mode) == WT_OK;
    const wt_status status = WT_CUDA(MemFreeAsync, wt_address(memory), stream);
    if (relaxed)
        wt_restore_capture(mode);
    return status;
}

void wt_release_pools(wt_scratch *scratch) {
    CUstreamCaptureMode mode;
    const bool relaxed = scratch->pools && wt_relax_capture(&mode) == WT_OK;
    for (pool *ended; (ended = scratch->pools); free(ended)) {
        scratch->pools = ended->next;
        wt_cuda.MemPoolDestroy(ended->handle);
    }
    if (relaxed)
        wt_restore_capture(mode);
}

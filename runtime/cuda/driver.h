/* The CUDA driver, opened at run time. */
#pragma once

#include "runtime/base/error.h"

#include <cuda.h>
#include <cudaTypedefs.h>

/* Each function with the version that gave it the arguments we use. `tune` and the tests call some of them too. */
#define WT_DRIVER_FUNCTIONS(X)                                                                                         \
    X(Init, 2000)                                                                                                      \
    X(DriverGetVersion, 2020)                                                                                          \
    X(GetErrorName, 6000)                                                                                              \
    X(GetErrorString, 6000)                                                                                            \
    X(DeviceGetCount, 2000)                                                                                            \
    X(DeviceGet, 2000)                                                                                                 \
    X(DeviceGetName, 2000)                                                                                             \
    X(DeviceGetAttribute, 2000)                                                                                        \
    X(DevicePrimaryCtxRetain, 7000)                                                                                    \
    X(DevicePrimaryCtxGetState, 7000)                                                                                  \
    X(CtxGetCurrent, 4000)                                                                                             \
    X(CtxSetCurrent, 4000)                                                                                             \
    X(CtxPushCurrent, 4000)                                                                                            \
    X(CtxPopCurrent, 4000)                                                                                             \
    X(CtxGetDevice, 2000)                                                                                              \
    X(CtxGetId, 12000)                                                                                                 \
    X(CtxGetDevResource, 12040)                                                                                        \
    X(CtxGetExecAffinity, 11040)                                                                                       \
    X(DeviceGetDevResource, 12040)                                                                                     \
    X(DevSmResourceSplitByCount, 12040)                                                                                \
    X(DevResourceGenerateDesc, 12040)                                                                                  \
    X(GreenCtxCreate, 12040)                                                                                           \
    X(CtxFromGreenCtx, 12040)                                                                                          \
    X(CtxGetLimit, 3010)                                                                                               \
    X(CtxSetLimit, 3010)                                                                                               \
    X(CtxSynchronize, 2000)                                                                                            \
    X(StreamCreate, 2000)                                                                                              \
    X(StreamCreateWithPriority, 5050)                                                                                  \
    X(StreamDestroy, 4000)                                                                                             \
    X(StreamSynchronize, 2000)                                                                                         \
    X(StreamQuery, 2000)                                                                                               \
    X(StreamGetCtx, 9020)                                                                                              \
    X(StreamGetGreenCtx, 12040)                                                                                        \
    X(StreamGetId, 12000)                                                                                              \
    X(StreamIsCapturing, 10000)                                                                                        \
    X(StreamGetCaptureInfo, 11030)                                                                                     \
    X(StreamBeginCapture, 10010)                                                                                       \
    X(StreamEndCapture, 10000)                                                                                         \
    X(ThreadExchangeStreamCaptureMode, 10010)                                                                          \
    X(GraphCreate, 10000)                                                                                              \
    X(GraphAddKernelNode, 12000)                                                                                       \
    X(GraphKernelNodeSetAttribute, 11000)                                                                              \
    X(GraphExecKernelNodeSetParams, 12000)                                                                             \
    X(GraphInstantiateWithFlags, 11040)                                                                                \
    X(GraphLaunch, 10000)                                                                                              \
    X(GraphExecDestroy, 10000)                                                                                         \
    X(GraphDestroy, 10000)                                                                                             \
    X(UserObjectCreate, 11030)                                                                                         \
    X(UserObjectRelease, 11030)                                                                                        \
    X(GraphRetainUserObject, 11030)                                                                                    \
    X(EventCreate, 2000)                                                                                               \
    X(EventDestroy, 4000)                                                                                              \
    X(EventRecord, 2000)                                                                                               \
    X(EventQuery, 2000)                                                                                                \
    X(EventSynchronize, 2000)                                                                                          \
    X(EventElapsedTime, 2000)                                                                                          \
    X(MemAlloc, 3020)                                                                                                  \
    X(MemFree, 3020)                                                                                                   \
    X(MemPoolCreate, 11020)                                                                                            \
    X(MemPoolSetAttribute, 11020)                                                                                      \
    X(MemPoolDestroy, 11020)                                                                                           \
    X(MemAllocFromPoolAsync, 11020)                                                                                    \
    X(MemAllocAsync, 11020)                                                                                            \
    X(MemFreeAsync, 11020)                                                                                             \
    X(MemGetInfo, 3020)                                                                                                \
    X(MemHostAlloc, 2020)                                                                                              \
    X(MemFreeHost, 2000)                                                                                               \
    X(MemcpyHtoD, 3020)                                                                                                \
    X(MemcpyDtoH, 3020)                                                                                                \
    X(MemcpyDtoDAsync, 3020)                                                                                           \
    X(MemsetD8Async, 3020)                                                                                             \
    X(PointerGetAttributes, 7000)                                                                                      \
    X(ModuleLoadData, 2000)                                                                                            \
    X(ModuleUnload, 2000)                                                                                              \
    X(ModuleGetFunction, 2000)                                                                                         \
    X(FuncGetAttribute, 2020)                                                                                          \
    X(FuncGetParamInfo, 12040)                                                                                         \
    X(FuncSetAttribute, 9000)                                                                                          \
    X(OccupancyMaxActiveBlocksPerMultiprocessor, 6050)                                                                 \
    X(OccupancyMaxActiveClusters, 11070)                                                                               \
    X(LaunchKernelEx, 11060)

typedef struct wt_driver {
#define X(name, version) PFN_cu##name##_v##version name;
    WT_DRIVER_FUNCTIONS(X)
#undef X
} wt_driver;

/* Filled once wt_open_driver has succeeded. */
extern wt_driver wt_cuda;

/* Opens and initialises the driver. Cheap once it has succeeded; a failure is tried again next time. */
wt_status wt_open_driver(void);

/* Turns a driver error into a status, and a message that names `function`. */
wt_status wt_driver_failure(CUresult result, const char *function) __attribute__((cold));

static inline wt_status wt_driver_status(CUresult result, const char *function) {
    return result == CUDA_SUCCESS ? WT_OK : wt_driver_failure(result, function);
}

/* `WT_CUDA(MemAlloc, &memory, size)` calls cuMemAlloc and gives a wt_status. */
#define WT_CUDA(name, ...) wt_driver_status(wt_cuda.name(__VA_ARGS__), "cu" #name)

static inline CUdeviceptr wt_address(const void *pointer) {
    return (CUdeviceptr)(uintptr_t)pointer;
}

static inline void *wt_pointer(CUdeviceptr address) {
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): the driver's addresses are integers
}

#include "runtime/cuda/driver.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>

enum { LEAST_VERSION = 12040 };

wt_driver wt_cuda;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool is_open;

static wt_status too_old(void) {
    return wt_fail(WT_NO_DRIVER, "the NVIDIA driver is too old: install one for CUDA 12.4 or later");
}

/* The bare name libcuda.so can be the toolkit's stub. */
static wt_status load_driver(void) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return wt_fail(WT_NO_DRIVER, "no NVIDIA driver: install it, or give this container the GPU (%s)", dlerror());

    const PFN_cuGetProcAddress_v12000 find = (PFN_cuGetProcAddress_v12000)dlsym(library, "cuGetProcAddress_v2");
    if (!find)
        return too_old();
#define X(name, version)                                                                                               \
    if (find("cu" #name, (void **)&wt_cuda.name, version, CU_GET_PROC_ADDRESS_LEGACY_STREAM, NULL) || !wt_cuda.name)   \
        return too_old();
    WT_DRIVER_FUNCTIONS(X)
#undef X

    int version = 0;
    WT_TRY(WT_CUDA(DriverGetVersion, &version));
    return version < LEAST_VERSION ? too_old() : WT_CUDA(Init, 0);
}

__attribute__((cold, noinline)) static wt_status open_driver(void) {
    pthread_mutex_lock(&lock);
    const wt_status status = is_open ? WT_OK : load_driver();
    is_open = status == WT_OK;
    pthread_mutex_unlock(&lock);
    return status;
}

wt_status wt_open_driver(void) {
    return is_open ? WT_OK : open_driver();
}

WT_SELDOM wt_status wt_driver_failure(CUresult result, const char *function) {
    switch (result) {
    case CUDA_ERROR_NO_DEVICE:
        return wt_fail(WT_NO_DEVICE, "the driver finds no GPU: check nvidia-smi and CUDA_VISIBLE_DEVICES");
    case CUDA_ERROR_STUB_LIBRARY:
        return wt_fail(WT_NO_DRIVER, "libcuda.so.1 is the toolkit's stub: take its folder off LD_LIBRARY_PATH");
    case CUDA_ERROR_OUT_OF_MEMORY:
        return wt_fail(WT_OUT_OF_MEMORY, "the GPU is out of memory in %s: free some and call again", function);
    default: {
        const char *name = NULL, *meaning = NULL;
        wt_cuda.GetErrorName(result, &name);
        wt_cuda.GetErrorString(result, &meaning);
        return wt_fail(WT_CUDA_ERROR, "%s failed: %s (%s)", function, meaning ?: "unknown error", name ?: "no name");
    }
    }
}

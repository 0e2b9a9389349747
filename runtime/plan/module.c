#include "runtime/plan/module.h"

#include "runtime/base/once.h"
#include "runtime/plan/choice.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct loader {
    const wt_store *store;
    const wt_device *device;
    const char *family;
    const wt_kernel *kernel;
    const char **origin;
} loader;

/* Policies that share a kernel may differ in their launch, so it is allowed all that the device has. */
static wt_status lift_limits(const wt_device *device, CUfunction function) {
    int static_bytes;
    WT_TRY(WT_CUDA(FuncGetAttribute, &static_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function));
    WT_TRY(WT_CUDA(FuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                   device->shared_bytes - static_bytes));
    if (device->arch >= 90)
        WT_TRY(WT_CUDA(FuncSetAttribute, function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
    return WT_OK;
}

static CUresult load_image(wt_image image, CUmodule *module) {
    const CUresult result = wt_cuda.ModuleLoadData(module, image.bytes);
    free(image.bytes);
    return result;
}

/* Machines that share a home folder share a cache, so a sound image may be from a toolkit too new for this driver. */
static wt_status load_module(const loader *self, CUmodule *module) {
    wt_image image;
    *self->origin = wt_find_image(self->store, self->kernel->hash, &image);
    if (*self->origin) {
        const CUresult result = load_image(image, module);
        if (result != CUDA_ERROR_INVALID_IMAGE && result != CUDA_ERROR_NO_BINARY_FOR_GPU &&
            result != CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
            return wt_driver_status(result, "cuModuleLoadData");
        wt_log("passed over a kernel from %s: this driver cannot load it", *self->origin);
    }
    *self->origin = "NVRTC";
    WT_TRY(wt_compile_and_keep(self->store, self->kernel, self->device->arch, &image));
    return wt_driver_status(load_image(image, module), "cuModuleLoadData");
}

static wt_status load(void *context, void **made) {
    const loader *self = context;
    CUmodule module;
    WT_TRY(load_module(self, &module));

    char name[64];
    CUfunction function = NULL;
    snprintf(name, sizeof name, WT_KERNEL_PREFIX "%s", self->family);
    wt_status status = WT_CUDA(ModuleGetFunction, &function, module, name);
    if (status == WT_OK)
        status = lift_limits(self->device, function);
    if (status != WT_OK)
        wt_cuda.ModuleUnload(module);
    *made = function;
    return status;
}

wt_status wt_load_kernel(const wt_store *store, const wt_context *context, const wt_device *device, const char *family,
                         const wt_kernel *kernel, CUfunction *function, const char **origin) {
    static wt_once_table functions;
    loader self = {store, device, family, kernel, origin};
    const wt_hash key = {kernel->hash.low, kernel->hash.high ^ context->id};
    void *found;
    *origin = "an earlier call";
    WT_TRY(wt_once(&functions, key, load, &self, &found));
    *function = found;
    return WT_OK;
}

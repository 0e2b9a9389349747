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

static wt_status load(void *context, void **made) {
    const loader *self = context;
    wt_image image;
    CUmodule module;
    WT_TRY(wt_obtain_image(self->store, self->kernel, self->device->arch, &image, self->origin));
    wt_status status = WT_CUDA(ModuleLoadData, &module, image.bytes);
    free(image.bytes);
    WT_TRY(status);

    char name[64];
    CUfunction function = NULL;
    snprintf(name, sizeof name, WT_KERNEL_PREFIX "%s", self->family);
    status = WT_CUDA(ModuleGetFunction, &function, module, name);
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

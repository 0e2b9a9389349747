#include "runtime/plan/module.h"

#include "runtime/base/file_limit.h"
#include "runtime/plan/choice.h"

#include <stdlib.h>

typedef struct loader {
    const wt_store *store;
    const wt_context *context;
    const wt_device *device;
    const wt_kernel *kernel;
    const char **origin;
} loader;

static wt_table modules = {.lock = PTHREAD_MUTEX_INITIALIZER};

static CUresult load_image(wt_image image, CUmodule *module) {
    const wt_write_guard guard = wt_guard_writes(); /* the driver keeps what it makes of PTX in files */
    const CUresult result = wt_cuda.ModuleLoadData(module, image.bytes);
    wt_unguard_writes(guard);
    free(image.bytes);
    if (result != CUDA_SUCCESS)
        *module = NULL;
    return result;
}

/* Machines that share a home folder share a cache, so a sound image may be from a toolkit too new for this driver. */
wt_status wt_load_kernel(const wt_store *store, const wt_kernel *kernel, int arch, CUmodule *module,
                         const char **origin) {
    wt_image image;
    *origin = wt_find_image(store, kernel->hash, &image);
    if (*origin) {
        const CUresult result = load_image(image, module);
        if (result != CUDA_ERROR_INVALID_IMAGE && result != CUDA_ERROR_NO_BINARY_FOR_GPU &&
            result != CUDA_ERROR_UNSUPPORTED_PTX_VERSION)
            return wt_driver_status(result, "cuModuleLoadData");
        wt_log("passed over a kernel from %s: this driver cannot load it", *origin);
    }
    *origin = "NVRTC";
    WT_TRY(wt_compile_and_keep(store, kernel, arch, &image));
    return wt_driver_status(load_image(image, module), "cuModuleLoadData");
}

static void unload(wt_module *module) {
    if (module->handle)
        wt_cuda.ModuleUnload(module->handle);
    free(module);
}

static bool is_in_context(const void *module, const void *context) {
    return ((const wt_module *)module)->context == ((const wt_context *)context)->id;
}

static wt_status load(void *context, wt_entry *entry, void **made) {
    const loader *self = context;
    wt_module *module = malloc(sizeof *module);
    if (!module)
        return wt_out_of_memory();
    *module = (wt_module){.context = self->context->id, .entry = entry};
    const wt_status status =
        wt_load_kernel(self->store, self->kernel, self->device->arch, &module->handle, self->origin);
    if (status != WT_OK) {
        unload(module);
        return status;
    }
    *made = module;

    /* Unloading waits for the context's work too, so it is done here, where that has just been waited for. Another
     * context may have been destroyed, and its modules with it. */
    for (wt_module *unused; (unused = wt_evict(&modules, 0, is_in_context, self->context));)
        unload(unused);
    return WT_OK;
}

wt_status wt_hold_kernel(const wt_store *store, const wt_context *context, const wt_device *device,
                         const wt_kernel *kernel, const wt_module **module, const char **origin) {
    loader self = {store, context, device, kernel, origin};
    const wt_hash key = {kernel->hash.low, kernel->hash.high ^ context->id};
    void *found;
    *origin = "an earlier call";
    WT_TRY(wt_hold(&modules, key, load, &self, &found));
    *module = found;
    return WT_OK;
}

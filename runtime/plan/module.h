/* Kernels loaded into contexts. Plans share them, and one that no plan holds is unloaded at its context's next load. */
#pragma once

#include "runtime/base/table.h"
#include "runtime/cuda/context.h"
#include "runtime/plan/generator.h"
#include "runtime/store/store.h"

typedef struct wt_module {
    CUmodule handle;
    uint64_t context;
    wt_entry *entry;
} wt_module;

/* Loads the kernel into the current context, from the store or else from NVRTC. `*origin` says which, for people. The
 * driver waits for all the context's work before it loads anything. */
wt_status wt_load_kernel(const wt_store *store, const wt_kernel *kernel, int arch, CUmodule *module,
                         const char **origin);

/* Holds the kernel in the current context, where it is loaded unless it is already. */
wt_status wt_hold_kernel(const wt_store *store, const wt_context *context, const wt_device *device,
                         const wt_kernel *kernel, const wt_module **module, const char **origin);

static inline void wt_release_kernel(const wt_module *module) {
    wt_let_go(module->entry);
}

/* Kernels loaded into contexts. None is ever unloaded, since a graph may hold it. */
#pragma once

#include "runtime/cuda/context.h"
#include "runtime/plan/generator.h"
#include "runtime/store/store.h"

/* Gives the kernel's function in the current context, which it loads once. `*origin` says from where, for people. */
wt_status wt_load_kernel(const wt_store *store, const wt_context *context, const wt_device *device, const char *family,
                         const wt_kernel *kernel, CUfunction *function, const char **origin);

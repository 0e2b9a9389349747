/* A user's program, for `tune --observed`: it prepares three reduces and prints the policy that each got. */
#include "runtime/cuda/device.h"
#include "runtime/cuda/driver.h"

#include <stdio.h>

enum { COUNT = 3000 };

int main(void) {
    static const int limit = 5;
    const wt_reduce_args calls[] = {
        {.type = WT_I16, .op = WT_MIN},
        {.type = WT_STRUCT,
         .op = WT_CUSTOM,
         .code = {.declarations = "struct pair { uint32_t m, c; };",
                  .item_struct = "pair",
                  .item_size = 8,
                  .op = "{a.m * b.m, a.c * b.m + b.c}",
                  .identity = "{1, 0}"}},
        {.type = WT_I32,
         .op = WT_MAX,
         .code = {.declarations = "struct params { int limit; };",
                  .map = "x < p.limit",
                  .params = &limit,
                  .params_size = sizeof limit}},
    };
    wt_handle *handle = NULL;
    CUdeviceptr memory = 0;
    wt_status status = wt_use_device(0);
    status = status ?: WT_CUDA(MemAlloc, &memory, 8 * (COUNT + 1ULL));
    status = status ?: wt_create(&handle, NULL);
    for (size_t k = 0; k < sizeof calls / sizeof *calls && status == WT_OK; k++) {
        wt_reduce_args call = calls[k];
        call.in = wt_pointer(memory);
        call.out = wt_pointer(memory + 8ULL * COUNT);
        call.count = COUNT;
        call.prepare = true;
        status = wt_reduce(handle, &call);
        printf("call %zu: %s\n", k, status == WT_OK ? wt_policy(handle) : wt_error(handle));
    }
    wt_destroy(handle);
    return status;
}

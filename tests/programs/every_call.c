/* A user's program, in C11 or C++: it takes the user's locale, makes every call and prints each one's policy. */
#include "calls.h"

#include <cuda.h>
#include <locale.h>
#include <stdio.h>

static call_arrays *open_gpu(void) {
    CUdevice device;
    CUcontext context;
    CUdeviceptr memory;
    if (cuInit(0) || cuDeviceGet(&device, 0) || cuDevicePrimaryCtxRetain(&context, device) ||
        cuCtxSetCurrent(context) || cuMemAllocManaged(&memory, sizeof(call_arrays), CU_MEM_ATTACH_GLOBAL))
        return NULL;
    return (call_arrays *)(uintptr_t)memory; // NOLINT(performance-no-int-to-ptr): the driver's addresses are integers
}

int main(void) {
    setlocale(LC_ALL, "");
    call_arrays *arrays = open_gpu();
    wt_handle *handle;
    if (!arrays || wt_create(&handle, NULL) != WT_OK || strcmp(wt_version(), WT_VERSION) != 0)
        return 2;
    int failures = 0;
    for (int which = 0; which < CALL_COUNT; which++) {
        fill_arrays(arrays);
        const wt_status status = make_call(which, handle, arrays, false);
        const bool right = status == WT_OK && cuCtxSynchronize() == CUDA_SUCCESS && is_answered(which, arrays);
        printf("call %d: %s\n", which, right ? wt_policy(handle) : status ? wt_error(handle) : "a wrong result");
        failures += !right;
    }
    wt_destroy(handle);
    printf("a half is %.1f\n", 0.5);
    return failures > 0;
}

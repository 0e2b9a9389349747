/* The plumbing that the examples share: errors, files and device memory, through the CUDA driver API. The runtime API's
 * cudaMalloc and streams would serve as well. */
#pragma once

#include <cuda.h>
#include <warptune.h>

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline _Noreturn void die(const char *what, const char *why) {
    fprintf(stderr, "%s: %s\n", what, why);
    exit(1);
}

static inline void check_cuda(CUresult result) {
    const char *why = "unknown error";
    if (result != CUDA_SUCCESS) {
        cuGetErrorString(result, &why);
        die("CUDA", why);
    }
}

static inline void check(wt_handle *wt, wt_status status) {
    if (status != WT_OK)
        die("warptune", wt_error(wt));
}

/* Makes the first GPU current, and gives a handle on its default stream. */
static inline wt_handle *open_gpu(void) {
    CUdevice device;
    CUcontext context;
    wt_handle *wt;
    check_cuda(cuInit(0));
    check_cuda(cuDeviceGet(&device, 0));
    check_cuda(cuDevicePrimaryCtxRetain(&context, device));
    check_cuda(cuCtxSetCurrent(context));
    check(NULL, wt_create(&wt, NULL));
    return wt;
}

/* Device memory that lasts until the program ends: a copy of `from`, unless that is NULL. */
static inline void *to_gpu(const void *from, size_t bytes) {
    CUdeviceptr address;
    check_cuda(cuMemAlloc(&address, bytes ? bytes : 1));
    if (from && bytes)
        check_cuda(cuMemcpyHtoD(address, from, bytes));
    return (void *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr): the driver's addresses are integers
}

/* It waits for the default stream. */
static inline void from_gpu(void *to, const void *from, size_t bytes) {
    if (bytes)
        check_cuda(cuMemcpyDtoH(to, (CUdeviceptr)(uintptr_t)from, bytes));
}

/* All of a file or pipe, followed by a NUL. The caller frees it. */
static inline unsigned char *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    unsigned char *bytes = NULL;
    *size = 0;
    for (size_t room = 1 << 16; file && !feof(file) && !ferror(file); room *= 2) {
        unsigned char *larger = realloc(bytes, room + 1);
        if (!larger)
            die(path, "out of memory");
        bytes = larger;
        *size += fread(bytes + *size, 1, room - *size, file);
    }
    if (!bytes || ferror(file))
        die(path, strerror(errno));
    fclose(file);
    bytes[*size] = 0;
    return bytes;
}

/* For the end of `main`, since a full disk may show no sooner. */
static inline int close_output(void) {
    if (ferror(stdout) || fclose(stdout) != 0)
        die("cannot write the output", strerror(errno));
    return 0;
}

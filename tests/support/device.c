#include "tests/support/support.h"

#include <stdlib.h>
#include <string.h>

wt_handle *wt;
wt_device test_device;

static CUdeviceptr allocations[4096];
static size_t allocation_count;

int open_device(void **state) {
    (void)state;
    assert_ok(wt_use_device(0));
    assert_ok(wt_current_device(&test_device));
    if (getenv("TEST_PORTABLE"))
        wt_limit_instructions(test_device.arch = 75);
    assert_ok(wt_create(&wt, &(wt_options){.untuned = true}));
    return 0;
}

int close_device(void **state) {
    (void)state;
    wt_destroy(wt);
    while (allocation_count)
        wt_cuda.MemFree(allocations[--allocation_count]);
    return 0;
}

bool is_thorough(void) {
    return strncmp(test_device.name, "NVIDIA", 6) == 0 && !getenv("TEST_QUICK");
}

void *to_device(const void *from, size_t bytes) {
    CUdeviceptr address = 0;
    assert_true(allocation_count < LENGTH(allocations));
    assert_ok(WT_CUDA(MemAlloc, &address, bytes ?: 1));
    allocations[allocation_count++] = address;
    assert_ok(from ? WT_CUDA(MemcpyHtoD, address, from, bytes) : WT_CUDA(MemsetD8Async, address, 0xa5, bytes, NULL));
    assert_ok(WT_CUDA(CtxSynchronize));
    return wt_pointer(address);
}

void from_device(void *to, const void *from, size_t bytes) {
    assert_ok(WT_CUDA(CtxSynchronize));
    assert_ok(WT_CUDA(MemcpyDtoH, to, wt_address(from), bytes));
}

void check_device(const void *address, const void *wanted, size_t bytes, const char *file, int line) {
    char found[bytes];
    from_device(found, address, bytes);
    _assert_memory_equal(found, wanted, bytes, file, line);
}

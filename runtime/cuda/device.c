#include "runtime/cuda/device.h"

#include "runtime/cuda/context.h"

#include <sys/param.h>

enum { LEAST_ARCH = 75 };

wt_status wt_count_all_sms(int *count) {
    CUdevice device;
    WT_TRY(WT_CUDA(CtxGetDevice, &device));
    return WT_CUDA(DeviceGetAttribute, count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
}

/* Each way of sharing a GPU shows in another place: MPS's thread percentage in the device's attribute, a green context
 * in its resource, and an MPS context's own limit in its affinity. Where there is none, that is 0 or is refused. */
static wt_status count_sms(CUcontext context, int *count) {
    CUdevResource share = {0};
    CUexecAffinityParam affinity = {0};
    WT_TRY(wt_count_all_sms(count));
    WT_TRY(WT_CUDA(CtxGetDevResource, context, &share, CU_DEV_RESOURCE_TYPE_SM));
    if ((int)share.sm.smCount < *count) { /* a green context has no affinity to ask for */
        *count = (int)share.sm.smCount;
        return WT_OK;
    }
    if (wt_cuda.CtxGetExecAffinity(&affinity, CU_EXEC_AFFINITY_TYPE_SM_COUNT) == CUDA_SUCCESS &&
        affinity.param.smCount.val)
        *count = MIN(*count, (int)affinity.param.smCount.val);
    return WT_OK;
}

wt_status wt_current_device(wt_device *device) {
    *device = (wt_device){0};
    CUcontext context;
    CUdevice handle;
    int major, minor;
    WT_TRY(wt_open_driver());
    WT_TRY(WT_CUDA(CtxGetCurrent, &context));
    WT_TRY(WT_CUDA(CtxGetDevice, &handle));
    WT_TRY(WT_CUDA(DeviceGetName, device->name, sizeof device->name, handle));
    WT_TRY(WT_CUDA(DeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, handle));
    WT_TRY(WT_CUDA(DeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, handle));
    WT_TRY(WT_CUDA(DeviceGetAttribute, &device->l2_bytes, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, handle));
    WT_TRY(WT_CUDA(DeviceGetAttribute, &device->shared_bytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
                   handle));
    device->arch = 10 * major + minor;
    if (device->arch < LEAST_ARCH)
        return wt_fail(WT_NO_DEVICE, "%s is sm_%d, and sm_%d or later is needed", device->name, device->arch,
                       LEAST_ARCH);

    return count_sms(context, &device->sm_count);
}

wt_status wt_use_device(int ordinal) {
    int count;
    CUdevice device;
    CUcontext context;
    WT_TRY(wt_open_driver());
    WT_TRY(WT_CUDA(DeviceGetCount, &count));
    if (ordinal < 0 || ordinal >= count)
        return wt_fail(count ? WT_BAD_ARGUMENT : WT_NO_DEVICE, "there is no device %d: the driver finds %d", ordinal,
                       count);
    WT_TRY(WT_CUDA(DeviceGet, &device, ordinal));
    WT_TRY(WT_CUDA(DevicePrimaryCtxRetain, &context, device));
    return WT_CUDA(CtxSetCurrent, context);
}

wt_status wt_device_of_arch(int arch, wt_device *device) {
    if (arch < LEAST_ARCH)
        return wt_fail(WT_BAD_ARGUMENT, "sm_%d is too old: sm_%d or later is needed", arch, LEAST_ARCH);
    /* The T4, the A100, the H100 and B200, and the consumer parts. */
    if (arch < 80)
        *device = (wt_device){.sm_count = 40, .shared_bytes = 64 << 10, .l2_bytes = 4 << 20};
    else if (arch == 80 || arch == 87)
        *device = (wt_device){.sm_count = 108, .shared_bytes = 163 << 10, .l2_bytes = 40 << 20};
    else if (arch >= 90 && arch < 120)
        *device = (wt_device){.sm_count = 132, .shared_bytes = 227 << 10, .l2_bytes = 50 << 20};
    else
        *device = (wt_device){.sm_count = 84, .shared_bytes = 99 << 10, .l2_bytes = 48 << 20};
    device->arch = arch;
    return WT_OK;
}

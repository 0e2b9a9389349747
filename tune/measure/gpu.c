#include "tune/measure/gpu.h"

#include "runtime/cuda/driver.h"

/* The context lasts as long as the process. */
static wt_status enter_share(int sms) {
    CUdevice device;
    CUdevResource whole = {0}, share = {0};
    CUdevResourceDesc description;
    CUgreenCtx green;
    CUcontext context;
    unsigned shares = 1;
    WT_TRY(WT_CUDA(CtxGetDevice, &device));
    WT_TRY(WT_CUDA(DeviceGetDevResource, device, &whole, CU_DEV_RESOURCE_TYPE_SM));
    if ((unsigned)sms == whole.sm.smCount)
        return WT_OK;
    if ((unsigned)sms > whole.sm.smCount)
        return wt_fail(WT_BAD_ARGUMENT, "--sms %d is more than the GPU's %u SMs", sms, whole.sm.smCount);
    if (wt_cuda.DevSmResourceSplitByCount(&share, &shares, &whole, NULL, 0, (unsigned)sms) != CUDA_SUCCESS || !shares)
        return wt_fail(WT_BAD_ARGUMENT, "the driver cannot set %d of the GPU's %u SMs apart; give --sms fewer", sms,
                       whole.sm.smCount);
    WT_TRY(WT_CUDA(DevResourceGenerateDesc, &description, &share, 1));
    WT_TRY(WT_CUDA(GreenCtxCreate, &green, description, device, CU_GREEN_CTX_DEFAULT_STREAM));
    WT_TRY(WT_CUDA(CtxFromGreenCtx, &context, green));
    return WT_CUDA(CtxSetCurrent, context);
}

wt_status use_gpu(gpu_choice choice) {
    WT_TRY(wt_use_device(choice.ordinal));
    return choice.sms ? enter_share(choice.sms) : WT_OK;
}

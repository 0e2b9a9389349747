/* Calls warptune or a baseline on a job. */
#include "tune/bench/contender.h"

contender::contender(job *uploaded) : work(uploaded), copies(job_copies(uploaded)) {
    for (size_t copy = 0; copy < copies.size(); copy++)
        job_device_arrays(work, copy, copies[copy].data());
}

contender::contender(job *uploaded, const wt_options &options) : contender(uploaded) {
    handle = create_handle(options);
}

contender::contender(job *uploaded, baseline peer, CUstream stream) : contender(uploaded) {
    cub = std::move(peer);
    args.stream = stream;
    check(call(0));
    CUdeviceptr scratch = 0;
    check(WT_CUDA(MemAlloc, &scratch, std::max<size_t>(args.scratch_bytes, 1)));
    args.scratch = wt_pointer(scratch);
}

contender::~contender() {
    if (args.scratch)
        wt_cuda.MemFree(wt_address(args.scratch));
}

wt_status contender::call(size_t copy) {
    if (handle)
        return work->family->call(work, handle.get(), copies[copy].data());
    args.arrays = copies[copy].data();
    const cudaError_t error = cub.call(args);
    return error == cudaSuccess ? WT_OK : wt_fail(WT_CUDA_ERROR, "CUB failed with CUDA runtime error %d", error);
}

const char *contender::verify(fingerprints *proven) {
    check(job_reset(work));
    check(call(0));
    const std::optional<uint64_t> print = proven ? proven->take(work) : std::nullopt;
    if (print && proven->right.count(*print))
        return nullptr;
    const wt_status status = job_verify(work);
    if (print && status == WT_OK)
        proven->right.insert(*print);
    if (status == JOB_WRONG && cub.inexact)
        return cub.inexact;
    check(status);
    return nullptr;
}

double contender::time_once() {
    const double start = timer_now_microseconds();
    check(call(0));
    check(WT_CUDA(CtxSynchronize));
    return timer_now_microseconds() - start;
}

timed contender::subject() {
    timed_call *const forward = [](void *self, CUstream, size_t copy) {
        return static_cast<contender *>(self)->call(copy);
    };
    return {forward, this, copies.size(), nullptr};
}

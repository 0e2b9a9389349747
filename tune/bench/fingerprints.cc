#include "tune/bench/fingerprints.h"

#include <algorithm>

namespace {

constexpr uint64_t LEAST_BYTES = 1 << 20;
constexpr unsigned THREADS = 256;
constexpr uint64_t MOST_BLOCKS = 512, BLOCK_VECTORS = uint64_t{16} * THREADS;

bool is_large_output(const job_array &array) {
    return array.role & JOB_OUTPUT && array.length * array.item_size >= LEAST_BYTES;
}

} // namespace

fingerprints::fingerprints(const wt_store *store) {
    check(probe_load(&kernel, store, "fingerprint", 1, false));
    check(WT_CUDA(MemAlloc, &sum, sizeof(uint64_t)));
}

fingerprints::~fingerprints() {
    wt_cuda.MemFree(sum);
    probe_unload(&kernel);
}

std::optional<uint64_t> fingerprints::take(const job *work) {
    if (std::none_of(std::begin(work->arrays), std::end(work->arrays), is_large_output))
        return std::nullopt;
    check(WT_CUDA(CtxSynchronize));
    check(WT_CUDA(MemsetD8Async, sum, 0, sizeof(uint64_t), nullptr));
    for (int slot = 0; slot < JOB_MAX_ARRAYS; slot++) {
        size_t bytes = 0;
        traffic_args args = {};
        args.in = job_guarded_array(work, slot, &bytes);
        args.out = wt_pointer(sum);
        args.read = bytes / PROBE_VECTOR_BYTES;
        const auto blocks = static_cast<unsigned>(std::min<uint64_t>(args.read / BLOCK_VECTORS + 1, MOST_BLOCKS));
        if (args.read)
            check(probe_launch(&kernel, {blocks, THREADS, false}, nullptr, &args));
    }
    uint64_t print = 0;
    check(WT_CUDA(MemcpyDtoH, &print, sum, sizeof print));
    return print;
}

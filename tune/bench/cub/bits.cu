// The bits family's jobs, done with CUB, which has no call for bit fields: the count as a reduce over words, and the
// indices as a select over a counting iterator.
#include "tune/bench/cub/types.cuh"

extern "C" {
#include "described/bits/shape.h"
#include "tune/workloads/select/selection.h"
}

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <cub/version.cuh>

#include <cuda/std/functional>

namespace {

template <class Count> struct bits_in_word {
    __host__ __device__ Count operator()(uint32_t word) const {
        return static_cast<Count>(cuda::std::popcount(word));
    }
};

struct bit_is_set {
    const uint8_t *bytes;
    __device__ bool operator()(uint32_t index) const {
        return bytes[index / 8] >> index % 8 & 1;
    }
};

bool is_plain(job *work) {
    const job_array &out = work->arrays[OUT_NUMBERS];
    return !job_number(work, "ragged", 0) && (!out.name || out.type == WT_U32);
}

baseline make(job *work) {
    const int count = count_of(work);
    if (!is_plain(work))
        return {};
    if (!work->arrays[OUT_NUMBERS].name)
        return {[=](baseline_args &args) {
            return cub::DeviceReduce::TransformReduce(args.scratch, args.scratch_bytes, args.array<const uint32_t>(IN),
                                                      args.array<uint64_t>(BITS_OUT), count, cuda::std::plus<>{},
                                                      bits_in_word<uint64_t>{}, uint64_t{0}, args.stream);
        }};
    return {[=](baseline_args &args) {
        return cub::DeviceSelect::If(args.scratch, args.scratch_bytes, thrust::counting_iterator<uint32_t>(0),
                                     args.array<uint32_t>(OUT_NUMBERS), args.array<uint64_t>(OUT_COUNT), count,
                                     bit_is_set{args.array<const uint8_t>(IN)}, args.stream);
    }};
}

// A warp takes 32 words. Where they are sparse each lane writes its own word's indices; where they are dense the warp
// takes one word at a time, so that its stores coalesce.
__global__ void write_indices(const uint32_t *words, const uint32_t *ends, uint32_t count, uint32_t *out,
                              uint64_t *out_count) {
    const uint32_t mine = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    uint32_t word = mine < count ? words[mine] : 0, place = mine < count ? ends[mine] - __popc(word) : 0;
    if (mine == count - 1)
        *out_count = ends[mine];
    if (!__any_sync(~0U, __popc(word) > 8)) {
        for (; word; word &= word - 1)
            out[place++] = 32 * mine + __ffs(static_cast<int>(word)) - 1;
        return;
    }
    for (int source = 0; source < 32; source++) {
        const uint32_t bits = __shfl_sync(~0U, word, source), first = __shfl_sync(~0U, place, source);
        if (bits >> lane & 1)
            out[first + __popc(bits & ((1U << lane) - 1))] = 32 * (mine - lane + source) + lane;
    }
}

// The indices from a scan of the words' counts.
baseline compose(job *work) {
    if (!is_plain(work) || !work->arrays[OUT_NUMBERS].name || count_of(work) % 32 || !count_of(work))
        return {};
    const uint32_t count = count_of(work) / 32;
    return {[=](baseline_args &args) {
        return with_room(args, count * sizeof(uint32_t), [&](baseline_args &rest, void *room) {
            const auto *words = args.array<const uint32_t>(IN);
            auto *ends = static_cast<uint32_t *>(room);
            const cudaError_t status = cub::DeviceScan::InclusiveSum(
                rest.scratch, rest.scratch_bytes, thrust::make_transform_iterator(words, bits_in_word<uint32_t>{}),
                ends, static_cast<int>(count), args.stream);
            if (!ends || status != cudaSuccess)
                return status;
            write_indices<<<(count + 255) / 256, 256, 0, args.stream>>>(
                words, ends, count, args.array<uint32_t>(OUT_NUMBERS), args.array<uint64_t>(OUT_COUNT));
            return cudaGetLastError();
        });
    }};
}

// Counts of whole words, on the device too, let the composed baseline run.
std::string draw(dice &random, uint64_t &count) {
    count -= count > 96 ? count % 96 : 0;
    std::string gives = "gives=" + random.pick({"count", "indices", "indices"});
    gives += draw_device_count(random);
    return gives + " keep=" + random.pick({"0", "1", "5", "20", "50", "90", "100"}) +
           " data=" + random.pick({"random", "random", "bursts"});
}

const family_baselines registered("bits", CUB_VERSION, make, compose, draw);

} // namespace

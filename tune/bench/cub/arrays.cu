// The jobs of wt_reduce_arrays, done with cub::DeviceSegmentedReduce or with a cub::DeviceReduce for each array. CUB
// has no call for a list on the host, so it is given the arrays' bounds on the device, outside the timing.
#include "tune/bench/cub/types.cuh"

extern "C" {
#include "tune/workloads/arrays/listing.h"
}

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/version.cuh>
#include <thrust/iterator/transform_iterator.h>

#include <memory>

namespace {

template <bool SQUARES> struct to_float {
    template <class Item> __device__ float operator()(Item x) const {
        return SQUARES ? static_cast<float>(x) * static_cast<float>(x) : static_cast<float>(x);
    }
};

// Each array's first item, and then each one's end.
struct bounds {
    int *on_device = nullptr;

    cudaError_t upload(const listing &own) {
        const size_t arrays = own.shape.arrays_in_all;
        std::vector<int> host(2 * arrays);
        for (size_t k = 0; k < arrays; k++) {
            host[k] = static_cast<int>(own.pieces[k].first);
            host[arrays + k] = static_cast<int>(own.pieces[k].first + own.pieces[k].count);
        }
        if (const cudaError_t status = cudaMalloc(&on_device, host.size() * sizeof(int)))
            return status;
        return cudaMemcpy(on_device, host.data(), host.size() * sizeof(int), cudaMemcpyHostToDevice);
    }

    ~bounds() {
        cudaFree(on_device);
    }
};

template <class Item, bool SQUARES, class Operator> baseline reduce_list(const job *work, Operator op, float identity) {
    const listing *own = static_cast<const listing *>(work->state);
    const int arrays = static_cast<int>(own->shape.arrays_in_all);
    const auto items = [](const baseline_args &args) {
        return thrust::make_transform_iterator(args.array<const Item>(IN), to_float<SQUARES>{});
    };
    // Makes `steps` calls and then the total's, in the scratch that the largest needs.
    const auto with_total = [=](int steps, const auto &step) {
        return [=](baseline_args &args) {
            size_t most = 1;
            cudaError_t status = cudaSuccess;
            for (int k = 0; k < steps + (own->shape.total != 0) && status == cudaSuccess; k++) {
                size_t bytes = args.scratch_bytes;
                status = k < steps ? step(args, bytes, k)
                                   : cub::DeviceReduce::Reduce(args.scratch, bytes, args.array<const float>(OUT),
                                                               args.array<float>(OUT_TOTAL), arrays, op, identity,
                                                               args.stream);
                most = std::max(most, bytes);
            }
            args.scratch_bytes = most;
            return status;
        };
    };
    const auto segmented = [=, held = std::make_shared<bounds>()](baseline_args &args, size_t &bytes, int) {
        if (const cudaError_t status = held->on_device ? cudaSuccess : held->upload(*own))
            return status;
        return cub::DeviceSegmentedReduce::Reduce(args.scratch, bytes, items(args), args.array<float>(OUT), arrays,
                                                  held->on_device, held->on_device + arrays, op, identity, args.stream);
    };
    const auto one_array = [=](baseline_args &args, size_t &bytes, int k) {
        return cub::DeviceReduce::Reduce(args.scratch, bytes, items(args) + own->pieces[k].first,
                                         args.array<float>(OUT) + k, static_cast<int>(own->pieces[k].count), op,
                                         identity, args.stream);
    };
    baseline made = {with_total(1, segmented), "its float sums are grouped otherwise"};
    // A launch takes microseconds, so a call for each array can win only if they are large.
    return work->count / arrays >= 1 << 18 ? made.offer(baseline{with_total(arrays, one_array)}) : made;
}

baseline make(job *work) {
    const listing &own = *static_cast<const listing *>(work->state);
    const combiner &with = own.with;
    if (with.out_type != WT_F32 || !own.shape.each || with.init || (with.code.map && !own.squares))
        return {};
    if (own.squares)
        return reduce_list<float, true>(work, cuda::std::plus<>{}, 0);
    if (with.op == WT_MAX && with.type == WT_F32)
        return reduce_list<float, false>(work, cuda::maximum<>{}, -INFINITY);
    if (with.op == WT_SUM && with.type == WT_BF16)
        return reduce_list<__nv_bfloat16, false>(work, cuda::std::plus<>{}, 0);
    return {};
}

std::string draw(dice &random, uint64_t &) {
    const std::string spec =
        random.pick({"op=sum type=f32 squares=1 total=1", "op=max type=f32", "op=sum type=bf16 out=f32"});
    const std::string arrays = std::to_string(random.magnitude(13)),
                      sizes = random.pick({"mixed", "mixed", "even", "giant"});
    return spec + (random.below(4) ? "" : " apart=1") + " each=1 arrays=" + arrays + " sizes=" + sizes;
}

const family_baselines registered("arrays", CUB_VERSION, make, nullptr, draw);

} // namespace

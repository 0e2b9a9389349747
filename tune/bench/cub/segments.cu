// The segments family's jobs, done with cub::DeviceSegmentedReduce and the calls by key. The composed baseline is what
// a user who knows that CUB gives each segment a block would write for short ones: a cub::WarpReduce for each.
#include "tune/bench/cub/types.cuh"

extern "C" {
#include "tune/workloads/segments/segmented.h"
}

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/version.cuh>
#include <cub/warp/warp_reduce.cuh>

#include <cuda/std/functional>

#include <algorithm>

namespace {

constexpr int THREADS = 256;

const segmented &state_of(const job *work) {
    return *static_cast<const segmented *>(work->state);
}

template <class T> baseline sum_by_offsets(const job *work, T) {
    return {[segments = static_cast<int>(state_of(work).segments)](baseline_args &args) {
        const int *offsets = args.array<const int>(MARKS);
        return cub::DeviceSegmentedReduce::Sum(args.scratch, args.scratch_bytes, args.array<const T>(IN),
                                               args.array<T>(OUT), segments, offsets, offsets + 1, args.stream);
    }};
}

// Where the offsets are evenly spaced, CUB may be told so, though warptune is not. CUB 3.0 has no such call.
template <class T> baseline sum_by_length([[maybe_unused]] const job *work) {
#if CUB_VERSION >= 300100
    const segmented &own = state_of(work);
    if (own.lengths == LENGTHS_EVEN && !own.margins && (own.segments == 1 || work->count % own.length == 0))
        return {[segments = static_cast<int64_t>(own.segments),
                 length = static_cast<int>(std::min(own.length, work->count))](baseline_args &args) {
            return cub::DeviceSegmentedReduce::Sum(args.scratch, args.scratch_bytes, args.array<const T>(IN),
                                                   args.array<T>(OUT), segments, length, args.stream);
        }};
#endif
    return {};
}

template <class T> baseline sum_by_keys(const job *work, T) {
    return {[count = static_cast<int>(work->count)](baseline_args &args) {
        return cub::DeviceReduce::ReduceByKey(args.scratch, args.scratch_bytes, args.array<const int>(MARKS),
                                              args.array<int>(OUT_KEYS), args.array<const T>(IN), args.array<T>(OUT),
                                              args.array<uint64_t>(OUT_COUNT), cuda::std::plus<>{}, count, args.stream);
    }};
}

template <class T> baseline scan_by_keys(const job *work, T) {
    return {[count = static_cast<int>(work->count)](baseline_args &args) {
        return cub::DeviceScan::InclusiveSumByKey(args.scratch, args.scratch_bytes, args.array<const int>(MARKS),
                                                  args.array<const T>(IN), args.array<T>(OUT), count,
                                                  cuda::std::equal_to<>{}, args.stream);
    }};
}

template <class T, int LANES>
__global__ void __launch_bounds__(THREADS) sum_by_warps(const T *in, T *out, int segments, const int *offsets) {
    using reducer = cub::WarpReduce<T, LANES>;
    __shared__ typename reducer::TempStorage rooms[THREADS / LANES];
    const unsigned group = threadIdx.x / LANES, lane = threadIdx.x % LANES;
    const unsigned segment = blockIdx.x * (THREADS / LANES) + group;
    if (segment >= static_cast<unsigned>(segments))
        return;
    T sum{};
    const unsigned end = offsets[segment + 1];
#pragma unroll 8
    for (unsigned k = offsets[segment] + lane; k < end; k += LANES)
        sum += in[k];
    sum = reducer(rooms[group]).Sum(sum);
    if (lane == 0)
        out[segment] = sum;
}

template <class T, int LANES> baseline launch_by_warps(int segments) {
    return {[=](baseline_args &args) {
        if (!args.scratch)
            args.scratch_bytes = 1;
        else if (segments)
            sum_by_warps<T, LANES><<<(segments - 1) / (THREADS / LANES) + 1, THREADS, 0, args.stream>>>(
                args.array<const T>(IN), args.array<T>(OUT), segments, args.array<const int>(MARKS));
        return cudaGetLastError();
    }};
}

bool is_plain_sum(const job *work) {
    const segmented &own = state_of(work);
    return own.with.op == WT_SUM && own.with.type == own.with.out_type && own.with.init == INIT_NONE &&
           !own.with.code.map && own.marks == WT_I32 && own.shape.by != BY_LENGTH && !own.shape.exclusive &&
           own.out == OUT && !work->arrays[SLOT_DEVICE_COUNT].name;
}

// CUB is slow to compile, so the draws take only a few types.
template <class Make> baseline with_sum_type(const job *work, Make make) {
    if constexpr (BENCH_DRAWS)
        return with_type<int32_t, float, double>(state_of(work).with.type, make);
    else
        return with_type<float>(state_of(work).with.type, make);
}

baseline make(job *work) {
    const segmented &own = state_of(work);
    if (!is_plain_sum(work))
        return {};
    if (own.shape.by == BY_KEYS && own.shape.scans)
        return with_sum_type(work, [=](auto item) { return scan_by_keys(work, item); });
    if (work->arrays[OUT_KEYS].name)
        return with_sum_type(work, [=](auto item) { return sum_by_keys(work, item); });
    if (own.shape.by == BY_OFFSETS && !own.shape.scans)
        return with_sum_type(
            work, [=](auto item) { return sum_by_offsets(work, item).offer(sum_by_length<decltype(item)>(work)); });
    return {};
}

baseline compose(job *work) {
    const segmented &own = state_of(work);
    if (!is_plain_sum(work) || own.shape.by != BY_OFFSETS || own.shape.scans || own.length > 4096)
        return {};
    const bool tiny = own.lengths <= LENGTHS_RANDOM && own.length <= 32;
    return with_sum_type(work, [=, segments = static_cast<int>(own.segments)](auto item) {
        return tiny ? launch_by_warps<decltype(item), 4>(segments) : launch_by_warps<decltype(item), 32>(segments);
    });
}

std::string draw(dice &random, uint64_t &) {
    const std::string spec = "op=sum type=" + random.pick({"i32", "f32", "f64"}) + " " +
                             random.pick({"by=offsets", "by=offsets", "by=keys out_keys=1", "by=keys scans=1"});
    return spec + " lengths=" + random.pick({"even", "random", "random", "power", "mixed"}) +
           " length=" + std::to_string(random.magnitude(16));
}

const family_baselines registered("segments", CUB_VERSION, make, compose, draw);

} // namespace

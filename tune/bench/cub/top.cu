// The top family's jobs, done with cub::DeviceTopK, cub::DeviceBatchedTopK and the sorts. Neither top-k is asked to
// settle ties as warptune does, and the first is not sorted either. For a rank CUB has only a sort; the composed
// baseline is a top-k down to that rank, and then a min.
#include "tune/bench/cub/types.cuh"

extern "C" {
#include "tune/workloads/top/top.h"
}

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/version.cuh>
#if CUB_VERSION >= 300600
#include <cub/device/device_batched_topk.cuh>
#include <cub/device/device_topk.cuh>

#include <cuda/iterator>
#endif

#include <algorithm>

namespace {

const top_job &state_of(const job *work) {
    return *static_cast<const top_job *>(work->state);
}

// Those within the count on the device.
uint64_t items_of(const top_job &own) {
    return std::min(own.segments.items, own.extent.count);
}

uint64_t place_of(const top_job &own) {
    return static_cast<uint64_t>(own.fractions[0] * static_cast<double>(items_of(own) - 1));
}

// Reading the items from the sorted array is left to whoever wants them, and so is not timed.
template <class T> baseline rank_by_sort(const top_job &own) {
    return {[count = static_cast<int>(items_of(own))](baseline_args &args) {
                return with_room(args, count * sizeof(T), [&](baseline_args &rest, void *sorted) {
                    return cub::DeviceRadixSort::SortKeys(rest.scratch, rest.scratch_bytes, args.array<const T>(IN),
                                                          static_cast<T *>(sorted), count, 0, 8 * sizeof(T),
                                                          args.stream);
                });
            },
            "the items are left in the sorted array"};
}

#if CUB_VERSION >= 300600
namespace needs = cuda::execution;

auto unsorted(cudaStream_t stream) {
    return cuda::std::execution::env{
        cuda::stream_ref{stream}, needs::require(needs::determinism::not_guaranteed, needs::output_ordering::unsorted)};
}

template <class T> baseline whole_top_k(const top_job &own) {
    return {[count = static_cast<int>(items_of(own)), k = static_cast<int>(own.shape.k)](baseline_args &args) {
        return cub::DeviceTopK::MaxPairs(args.scratch, args.scratch_bytes, args.array<const T>(IN), args.array<T>(OUT),
                                         cuda::counting_iterator<uint32_t>(0), args.array<uint32_t>(OUT_INDICES), count,
                                         k, unsorted(args.stream));
    }};
}

template <class T> auto rows_of(T *first, int64_t length) {
    return cuda::make_strided_iterator(cuda::make_counting_iterator(first), length);
}

// CUB picks its algorithm by bounds that it knows as it is compiled.
template <class T, int LONGEST, int MOST_K> baseline batched_top_k(const top_job &own) {
    const uint64_t items = items_of(own), k = own.shape.k;
    const uint64_t length = own.shape.by == BY_WHOLE ? items : std::min(own.segments.length, items);
    if (length > LONGEST || k > MOST_K || items % length)
        return {};
    return {[=](baseline_args &args) {
        const auto sorted = needs::require(needs::determinism::not_guaranteed, needs::tie_break::unspecified,
                                           needs::output_ordering::sorted);
        return cub::DeviceBatchedTopK::MaxPairs(
            args.scratch, args.scratch_bytes, rows_of(args.array<const T>(IN), length), rows_of(args.array<T>(OUT), k),
            cuda::make_constant_iterator(cuda::counting_iterator<uint32_t>(0)),
            rows_of(args.array<uint32_t>(OUT_INDICES), k),
            cuda::args::immediate{static_cast<int>(length), cuda::args::bounds<1, LONGEST>()},
            cuda::args::immediate{static_cast<int>(k), cuda::args::bounds<1, MOST_K>()},
            cuda::args::immediate{static_cast<int64_t>(items / length)},
            cuda::std::execution::env{cuda::stream_ref{args.stream}, sorted});
    }};
}

template <class T> baseline top_k(const top_job &own) {
    baseline made{nullptr, "its ties are arbitrary, and its top-k of a whole array is not sorted"};
    made.offer(batched_top_k<T, 1024, 64>(own)).offer(batched_top_k<T, 1 << 21, 64>(own));
    if constexpr (cuda::std::is_same_v<T, float>) {
        made.offer(batched_top_k<T, 256, 8>(own));
        if (own.shape.k > 64)
            made.offer(batched_top_k<T, 1024, 1024>(own)).offer(batched_top_k<T, 1 << 21, 1024>(own));
    }
    return own.segments.count == 1 ? made.offer(whole_top_k<T>(own)) : made;
}

template <class T> baseline rank_by_top_k(const top_job &own) {
    return {[count = static_cast<int>(items_of(own)),
             k = static_cast<int>(items_of(own) - place_of(own))](baseline_args &args) {
        return with_room(args, k * sizeof(T), [&](baseline_args &rest, void *room) {
            T *upper = static_cast<T *>(room);
            size_t min_bytes = rest.scratch_bytes;
            cudaError_t error = cub::DeviceTopK::MaxKeys(rest.scratch, rest.scratch_bytes, args.array<const T>(IN),
                                                         upper, count, k, unsorted(args.stream));
            if (error == cudaSuccess)
                error = cub::DeviceReduce::Min(rest.scratch, min_bytes, upper, args.array<T>(OUT), k, args.stream);
            rest.scratch_bytes = std::max(rest.scratch_bytes, min_bytes);
            return error;
        });
    }};
}
#else
template <class T> baseline top_k(const top_job &) {
    return {};
}

template <class T> baseline rank_by_top_k(const top_job &) {
    return {};
}
#endif

bool is_plain(const job *work) {
    const top_job &own = state_of(work);
    return own.shape.by != BY_OFFSETS && (own.shape.by == BY_WHOLE || !own.extent.device_count) && own.shape.k &&
           own.shape.k <= items_of(own);
}

bool is_quantiles(const job *work) {
    const top_job &own = state_of(work);
    return is_plain(work) && own.is_kth && own.shape.by == BY_WHOLE && own.has_fractions && !own.ranks[0];
}

// CUB is slow to compile, so the draws take only a few types.
template <class... Types, class Make> baseline with_key_type(const job *work, Make make) {
    if constexpr (BENCH_DRAWS)
        return with_type<Types..., int32_t, double>(work->arrays[IN].type, make);
    else
        return with_type<Types...>(work->arrays[IN].type, make);
}

baseline make(job *work) {
    const top_job &own = state_of(work);
    if (is_quantiles(work))
        return with_key_type<float>(work, [&](auto item) { return rank_by_sort<decltype(item)>(own); });
    if (!is_plain(work) || !own.shape.descending || own.shape.no_out || work->arrays[OUT_INDICES].type != WT_U32)
        return {};
    return with_key_type<float, __nv_bfloat16>(work, [&](auto item) { return top_k<decltype(item)>(own); });
}

baseline compose(job *work) {
    if (!is_quantiles(work) || state_of(work).shape.k != 1)
        return {};
    baseline made =
        with_key_type<float>(work, [&](auto item) { return rank_by_top_k<decltype(item)>(state_of(work)); });
    made.inexact = "it does not keep the two zeros in their order";
    return made;
}

std::string draw(dice &random, uint64_t &count) {
    const std::string data = " data=" + random.pick({"normal", "normal", "uniform", "rising", "few", "zipf", "period"});
    const std::string whole = data + draw_device_count(random);
    if (random.below(4) == 0) {
        const std::string type = random.pick({"i32", "f32", "f64"});
        return "rank_count=" + random.pick({"1", "1", "3", "9"}) + " fractions=1 type=" + type + whole;
    }
    const std::string type = random.pick({"bf16", "i32", "f32", "f32", "f64"}),
                      spec = "descending=1 indices=u32 type=" + type;
    if (random.below(2))
        return spec + whole + " k=" + std::to_string(std::min(random.magnitude(14), count));
    const uint64_t length = std::min(random.below(2) ? 8 * random.magnitude(15) : random.magnitude(18), count);
    return spec + data + " by=length full_rows=1 length=" + std::to_string(length) +
           " k=" + std::to_string(std::min(random.magnitude(type == "f32" ? 10 : 6), length));
}

const family_baselines registered("top", CUB_VERSION, make, compose, draw);

} // namespace

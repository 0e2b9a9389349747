// From a job's wt_type to the C++ type that CUB is instantiated with.
#pragma once

#include "tune/bench/baseline.h"

extern "C" {
#include "tune/workloads/extent.h"
}

#include <cuda/std/limits>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

template <class T> inline constexpr wt_type type_number = 0;
template <> inline constexpr wt_type type_number<int8_t> = WT_I8;
template <> inline constexpr wt_type type_number<uint8_t> = WT_U8;
template <> inline constexpr wt_type type_number<int16_t> = WT_I16;
template <> inline constexpr wt_type type_number<uint16_t> = WT_U16;
template <> inline constexpr wt_type type_number<int32_t> = WT_I32;
template <> inline constexpr wt_type type_number<uint32_t> = WT_U32;
template <> inline constexpr wt_type type_number<int64_t> = WT_I64;
template <> inline constexpr wt_type type_number<uint64_t> = WT_U64;
template <> inline constexpr wt_type type_number<__half> = WT_F16;
template <> inline constexpr wt_type type_number<__nv_bfloat16> = WT_BF16;
template <> inline constexpr wt_type type_number<float> = WT_F32;
template <> inline constexpr wt_type type_number<double> = WT_F64;

template <class T> constexpr bool is_half = std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>;

inline job_extent extent_of(job *work) {
    return extent_read(work, EXTENT_NULLS | EXTENT_ROWS);
}

// The items that the call works on. CUB is told on the host a count that warptune must read from the device.
inline int count_of(job *work) {
    return static_cast<int>(extent_of(work).count);
}

// Whether an item is not null.
struct validity_bits {
    const uint8_t *bytes;
    unsigned first_bit;

    validity_bits(const uint8_t *bitmap, uint64_t first) : bytes(bitmap), first_bit(static_cast<unsigned>(first)) {}
    validity_bits(const baseline_args &args, const job_extent &extent)
        : validity_bits(args.array<const uint8_t>(SLOT_VALIDITY), extent.validity_first_bit) {}

    __host__ __device__ bool operator()(unsigned index) const {
        return bytes[(first_bit + index) / 8] >> (first_bit + index) % 8 & 1;
    }
};

// What `function` gives for 0, 1, 2 and so on.
template <class Function> auto counted(Function function) {
    return thrust::make_transform_iterator(thrust::counting_iterator<int>(0), function);
}

// Gives `run` the arguments with `bytes` of the scratch set apart, and their address.
template <class Run> cudaError_t with_room(baseline_args &args, size_t bytes, Run run) {
    bytes = (bytes + 255) / 256 * 256;
    baseline_args rest = args;
    if (args.scratch) {
        rest.scratch = static_cast<char *>(args.scratch) + bytes;
        rest.scratch_bytes -= bytes;
    }
    const cudaError_t error = run(rest, args.scratch);
    args.scratch_bytes = rest.scratch_bytes + bytes;
    return error;
}

// `launch(args)` launches a kernel that needs no scratch.
template <class Launch> baseline launching(Launch launch) {
    return {[=](baseline_args &args) {
        if (args.scratch)
            launch(args);
        else
            args.scratch_bytes = 1;
        return cudaGetLastError();
    }};
}

// `make(T{})` for the T that `type` names, or no baseline if it is none of Types.
template <class... Types, class Make> baseline with_type(wt_type type, Make make) {
    baseline made;
    ((type == type_number<Types> ? void(made = make(Types{})) : void()), ...);
    return made;
}

// As with_type, but in the draws' build for all twelve types.
template <class... Types, class Make> baseline with_drawn_type(wt_type type, Make make) {
#if BENCH_DRAWS
    return with_type<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t, __half, __nv_bfloat16,
                     float, double>(type, make);
#else
    return with_type<Types...>(type, make);
#endif
}

// `run(args, in, out, count)` on the first two arrays, with 32-bit counts unless there are too many items for them.
template <class In, class Out, class Run> baseline with_count(job *work, Run run) {
    if (work->arrays[1].type != type_number<Out>)
        return {};
    const auto counted_as = [run](auto count) {
        const auto call = [=](baseline_args &args) {
            return run(args, args.array<const In>(0), args.array<Out>(1), count);
        };
        return baseline{call, nullptr, cuda::std::numeric_limits<decltype(count)>::max()};
    };
    if constexpr (BENCH_DRAWS && sizeof(In) == 1)
        if (work->count > INT_MAX)
            return counted_as(static_cast<int64_t>(extent_of(work).count));
    return counted_as(count_of(work));
}

inline std::string draw_type(dice &random) {
    return wt_type_of(static_cast<wt_type>(WT_I8 + random.below(WT_F64)))->name;
}

// An eighth of the draws have a count on the device.
inline std::string draw_device_count(dice &random) {
    return random.below(8) ? "" : " device_count=1";
}

// Rounds the count up to whole rows, which are spread one by one, and so are not too many.
inline std::string draw_rows(dice &random, uint64_t &count) {
    const uint64_t length = random.magnitude(13), gap = random.magnitude(6);
    if (count / length > 1 << 24)
        count = random.magnitude(24);
    count += length - 1 - (count - 1) % length;
    return " rows=1 row_length=" + std::to_string(length) + " row_gap=" + std::to_string(gap);
}

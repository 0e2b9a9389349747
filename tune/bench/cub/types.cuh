// From a job's wt_type to the C++ type that CUB is instantiated with.
#pragma once

#include "tune/bench/baseline.h"

#include <cuda/std/limits>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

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
template <class In, class Out, class Run> baseline with_count(const job *work, Run run) {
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
            return counted_as(static_cast<int64_t>(work->count));
    return counted_as(static_cast<int>(work->count));
}

inline std::string draw_type(dice &random) {
    return wt_type_of(static_cast<wt_type>(WT_I8 + random.below(WT_F64)))->name;
}

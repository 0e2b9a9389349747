// CUB's segmented reduces and scans, for segments and axes.
#pragma once

#include "tune/bench/cub/operators.cuh"

extern "C" {
#include "tune/workloads/segments/segmented.h"
}

#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/version.cuh>
#if CUB_VERSION >= 300600
#include <cub/device/device_segmented_scan.cuh>
#endif

// Writes what `Lower` makes of any value. It has no value type, from which CUB would take that of its results.
template <class Written, class Lower> struct lowering_output {
    using iterator_category = std::random_access_iterator_tag;
    using difference_type = std::ptrdiff_t;
    using value_type = void;
    using pointer = void;
    struct reference {
        Written *at;
        template <class Value> __host__ __device__ reference &operator=(const Value &found) {
            *at = Lower{}(found);
            return *this;
        }
    };
    Written *first;

    __host__ __device__ reference operator[](difference_type place) const {
        return {first + place};
    }
    __host__ __device__ reference operator*() const {
        return {first};
    }
    __host__ __device__ lowering_output operator+(difference_type places) const {
        return {first + places};
    }
    __host__ __device__ lowering_output &operator+=(difference_type places) {
        return *this = *this + places;
    }
};

struct index_of_pair {
    template <class T> __host__ __device__ uint64_t operator()(const cuda::std::pair<int, T> &found) const {
        return found.first;
    }
    template <class T> __host__ __device__ uint64_t operator()(const cub::KeyValuePair<int, T> &found) const {
        return found.key;
    }
};

struct line_of {
    unsigned length;
    __host__ __device__ unsigned operator()(unsigned index) const {
        return index / length;
    }
};

struct start_of {
    int length;
    __host__ __device__ int operator()(int line) const {
        return line * length;
    }
};

inline const segmented &state_of(const job *work) {
    return *static_cast<const segmented *>(work->state);
}

// Whether it has none of the options that no baseline has.
inline bool is_plain(const segmented &own) {
    return own.with.init == INIT_NONE && own.with.ddof == 0 && !own.shape.exclusive && own.out == OUT &&
           own.marks == WT_I32 && (!wt_is_indexed(own.with.op) || (own.shape.no_out && own.shape.indices == 8));
}

template <class Op> auto *results_of(const baseline_args &args) {
    return args.array<typename Op::written>(locates<Op> ? +OUT_INDICES : +OUT);
}

// `bounds` are the segments' starts and ends, or their one length. `in` has items for an argmin or an argmax, and
// otherwise running values.
template <class Op, class In, class... Bounds>
cudaError_t reduce_segments(baseline_args &args, In in, int segments, Bounds... bounds) {
    using calls = cub::DeviceSegmentedReduce;
    auto *results = results_of<Op>(args);
    if constexpr (locates<Op>) {
        const lowering_output<uint64_t, index_of_pair> out = {results};
        if constexpr (Op::op == WT_ARGMIN)
            return calls::ArgMin(args.scratch, args.scratch_bytes, in, out, segments, bounds..., args.stream);
        else
            return calls::ArgMax(args.scratch, args.scratch_bytes, in, out, segments, bounds..., args.stream);
    } else {
#if CUB_VERSION >= 300100
        const auto out = lowered<Op>(results);
#else
        const lowering_output<typename Op::written, typename Op::lower> out = {results};
#endif
        return calls::Reduce(args.scratch, args.scratch_bytes, in, out, segments, bounds..., typename Op::combine{},
                             Op::identity(), args.stream);
    }
}

// CUB 3.0 has no call for segments of one length.
template <class Op, class In> cudaError_t reduce_lines(baseline_args &args, In in, int lines, int length) {
#if CUB_VERSION >= 300100
    return reduce_segments<Op>(args, in, lines, length);
#else
    return reduce_segments<Op>(args, in, lines, counted(start_of{length}), counted(start_of{length}) + 1);
#endif
}

template <class Op, class Keys, class In, class Out>
cudaError_t scan_by_keys(baseline_args &args, Keys keys, In in, Out out, int count) {
    return cub::DeviceScan::InclusiveScanByKey(args.scratch, args.scratch_bytes, keys, in, out, typename Op::combine{},
                                               count, cuda::std::equal_to<>{}, args.stream);
}

#if CUB_VERSION >= 300600
template <class Op, class Starts, class In, class Out>
cudaError_t scan_segments(baseline_args &args, Starts starts, In in, Out out, int segments) {
    return cub::DeviceSegmentedScan::InclusiveSegmentedScan(args.scratch, args.scratch_bytes, in, out, starts,
                                                            starts + 1, segments, typename Op::combine{}, args.stream);
}
#endif

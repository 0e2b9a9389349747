// The axes family's jobs, done with CUB's segmented calls, which see columns through an iterator. The composed baseline
// is the kernel that a user would write for many short rows or many columns: a thread for each.
#include "tune/bench/cub/types.cuh"

extern "C" {
#include "tune/workloads/segments/segmented.h"
}

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/version.cuh>
#if CUB_VERSION >= 300600
#include <cub/device/device_segmented_scan.cuh>
#endif

#include <cuda/std/functional>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/permutation_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <thrust/iterator/transform_output_iterator.h>

#include <algorithm>

namespace {

// A line is a row, or one column of a slab.
struct sides {
    unsigned lines, length, inner;

    // Where an item lies, if it is counted along one line after another.
    __host__ __device__ unsigned operator()(unsigned index) const {
        const unsigned line = index / length;
        return (line / inner * length + index % length) * inner + line % inner;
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

template <class Function> auto counted(Function function) {
    return thrust::make_transform_iterator(thrust::counting_iterator<int>(0), function);
}

template <class To> struct convert {
    template <class From> __host__ __device__ To operator()(From x) const {
        return static_cast<To>(x);
    }
};

// Halves are combined as floats.
template <class T> using wide = std::conditional_t<sizeof(T) == 2, float, T>;

// An operator: its running value, how an item becomes one, how two are combined, and what is written.
template <class T> struct summing {
    using value = wide<T>;
    using written = T;
    using lift = convert<value>;
    using combine = cuda::std::plus<value>;
    using lower = convert<T>;
};

template <class T> struct welford {
    using real = wide<T>;
    struct value {
        real count, mean, squares;
    };
    struct written {
        T mean, variance;
    };
    struct lift {
        __host__ __device__ value operator()(T x) const {
            return {1, static_cast<real>(x), 0};
        }
    };
    struct combine {
        __host__ __device__ value operator()(const value &a, const value &b) const {
            const real count = a.count + b.count, gap = b.mean - a.mean, share = count > 0 ? b.count / count : 0;
            return {count, a.mean + gap * share, a.squares + b.squares + gap * gap * a.count * share};
        }
    };
    struct lower {
        __host__ __device__ written operator()(const value &all) const {
            return {static_cast<T>(all.mean), static_cast<T>(all.squares / all.count)};
        }
    };
};

// CUB is faster with a plain pointer, so these leave one alone where they can.
template <class Op, class In> auto lifted(In in) {
    if constexpr (std::is_same_v<typename Op::value, typename Op::written>)
        return in;
    else
        return thrust::make_transform_iterator(in, typename Op::lift{});
}

template <class Op, class Out> auto lowered(Out out) {
    if constexpr (std::is_same_v<typename Op::value, typename Op::written>)
        return out;
    else
        return thrust::make_transform_output_iterator(out, typename Op::lower{});
}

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

// `make(along)`, where `along(pointer)` gives the items one line after another.
template <class Make> baseline along_lines(sides of, Make make) {
    if (of.inner == 1)
        return make([](auto *items) { return items; });
    return make([=](auto *items) { return thrust::make_permutation_iterator(items, counted(of)); });
}

template <class T, class Op> baseline reduce(sides of) {
    using written = typename Op::written;
    const int length = static_cast<int>(of.length);
    baseline made = along_lines(of, [=](auto along) {
        return baseline{[=](baseline_args &args) {
            const auto in = lifted<Op>(along(args.array<const T>(IN)));
#if CUB_VERSION >= 300100
            const auto out = lowered<Op>(args.array<written>(OUT));
            return cub::DeviceSegmentedReduce::Reduce(args.scratch, args.scratch_bytes, in, out, of.lines, length,
                                                      typename Op::combine{}, typename Op::value{}, args.stream);
#else
            const lowering_output<written, typename Op::lower> out = {args.array<written>(OUT)};
            const auto starts = counted(start_of{length});
            return cub::DeviceSegmentedReduce::Reduce(args.scratch, args.scratch_bytes, in, out, of.lines, starts,
                                                      starts + 1, typename Op::combine{}, typename Op::value{}, args.stream);
#endif
        }};
    });
    if (of.lines == 1)
        made.offer(baseline{[=](baseline_args &args) {
            return cub::DeviceReduce::Reduce(args.scratch, args.scratch_bytes, lifted<Op>(args.array<const T>(IN)),
                                             lowered<Op>(args.array<written>(OUT)), length, typename Op::combine{},
                                             typename Op::value{}, args.stream);
        }});
    return made;
}

struct index_of_pair {
    template <class T> __host__ __device__ uint64_t operator()(const cuda::std::pair<int, T> &found) const {
        return found.first;
    }
    template <class T> __host__ __device__ uint64_t operator()(const cub::KeyValuePair<int, T> &found) const {
        return found.key;
    }
};

template <class T> baseline argmax(sides of) {
    return along_lines(of, [=](auto along) {
        return baseline{[=](baseline_args &args) {
            const auto in = along(args.array<const T>(IN));
            const lowering_output<uint64_t, index_of_pair> out = {args.array<uint64_t>(OUT_INDICES)};
#if CUB_VERSION >= 300100
            return cub::DeviceSegmentedReduce::ArgMax(args.scratch, args.scratch_bytes, in, out, of.lines,
                                                      static_cast<int>(of.length), args.stream);
#else
            const auto starts = counted(start_of{static_cast<int>(of.length)});
            return cub::DeviceSegmentedReduce::ArgMax(args.scratch, args.scratch_bytes, in, out, of.lines, starts,
                                                      starts + 1, args.stream);
#endif
        }};
    });
}

template <class T> baseline scan(sides of) {
    using Op = summing<T>;
    const int count = static_cast<int>(of.lines * of.length);
    baseline made = along_lines(of, [=](auto along) {
        baseline by_keys = {[=](baseline_args &args) {
            return cub::DeviceScan::InclusiveSumByKey(args.scratch, args.scratch_bytes, counted(line_of{of.length}),
                                                      lifted<Op>(along(args.array<const T>(IN))),
                                                      lowered<Op>(along(args.array<T>(OUT))), count,
                                                      cuda::std::equal_to<>{}, args.stream);
        }};
#if CUB_VERSION >= 300600
        if (of.lines >= 32 || of.length < 1 << 16) // it gives a line to one block at most
            by_keys.offer(baseline{[=](baseline_args &args) {
                const auto starts = counted(start_of{static_cast<int>(of.length)});
                return cub::DeviceSegmentedScan::InclusiveSegmentedScan(
                    args.scratch, args.scratch_bytes, lifted<Op>(along(args.array<const T>(IN))),
                    lowered<Op>(along(args.array<T>(OUT))), starts, starts + 1, of.lines, typename Op::combine{},
                    args.stream);
            }});
#endif
        return by_keys;
    });
    if (of.lines == 1)
        made.offer(baseline{[=](baseline_args &args) {
            return cub::DeviceScan::InclusiveSum(args.scratch, args.scratch_bytes, lifted<Op>(args.array<const T>(IN)),
                                                 lowered<Op>(args.array<T>(OUT)), count, args.stream);
        }});
    return made;
}

constexpr unsigned THREADS = 256;

template <class T, class Op, bool SCANS>
__global__ void __launch_bounds__(THREADS)
    by_threads(const T *__restrict__ in, typename Op::written *__restrict__ out, sides of) {
    const unsigned line = blockIdx.x * THREADS + threadIdx.x;
    if (line >= of.lines)
        return;
    const unsigned first = line / of.inner * of.length * of.inner + line % of.inner;
    typename Op::value sum{};
#pragma unroll 8
    for (unsigned k = 0; k < of.length; k++) {
        sum = typename Op::combine{}(sum, typename Op::lift{}(in[first + k * of.inner]));
        if (SCANS)
            out[first + k * of.inner] = typename Op::lower{}(sum);
    }
    if (!SCANS)
        out[line] = typename Op::lower{}(sum);
}

template <class T, class Op, bool SCANS> baseline launch_by_threads(sides of) {
    return {[=](baseline_args &args) {
        if (!args.scratch)
            args.scratch_bytes = 1;
        else
            by_threads<T, Op, SCANS><<<(of.lines - 1) / THREADS + 1, THREADS, 0, args.stream>>>(
                args.array<const T>(IN), args.array<typename Op::written>(OUT), of);
        return cudaGetLastError();
    }};
}

// `make(T{}, sides, state)`, for a job with no options.
template <class Make> baseline with_matrix(const job *work, Make make) {
    const segmented &own = *static_cast<const segmented *>(work->state);
    const bool is_plain = own.with.type == own.with.out_type && own.with.init == INIT_NONE && !own.with.code.map &&
                          own.with.ddof == 0 && !own.extent.nullable && !own.shape.exclusive && own.out == OUT;
    if (!is_plain || !work->count || work->count > INT_MAX)
        return {};
    const sides of = {static_cast<unsigned>(own.segments), static_cast<unsigned>(own.length),
                      static_cast<unsigned>(own.inner)};
    baseline made = with_type<float, __nv_bfloat16>(own.with.type, [&](auto item) { return make(item, of, own); });
    if (own.with.op == WT_MEAN_VARIANCE)
        made.inexact = "its error grows with the length of a line";
    return made;
}

baseline make(job *work) {
    return with_matrix(work, [](auto item, sides of, const segmented &own) -> baseline {
        using T = decltype(item);
        if (own.with.op == WT_SUM)
            return own.shape.scans ? scan<T>(of) : reduce<T, summing<T>>(of);
        if (own.with.op == WT_ARGMAX && own.shape.no_out && own.shape.indices == 8)
            return argmax<T>(of);
        return own.with.op == WT_MEAN_VARIANCE ? reduce<T, welford<T>>(of) : baseline{};
    });
}

baseline compose(job *work) {
    return with_matrix(work, [](auto item, sides of, const segmented &own) -> baseline {
        using T = decltype(item);
        if (of.length > (of.inner == 1 ? 32 : 4096))
            return {};
        if (own.with.op == WT_SUM)
            return own.shape.scans ? launch_by_threads<T, summing<T>, true>(of)
                                   : launch_by_threads<T, summing<T>, false>(of);
        return own.with.op == WT_MEAN_VARIANCE ? launch_by_threads<T, welford<T>, false>(of) : baseline{};
    });
}

// From 2 up to `most`, with every doubling as likely as any other. A third are multiples of 8, as models' sides are.
uint64_t draw_side(dice &random, uint64_t most) {
    const uint64_t side = std::max<uint64_t>(random.magnitude(64 - __builtin_clzll(most)), 2);
    return std::min(side > 8 && random.below(3) == 0 ? side / 8 * 8 : side, most);
}

// Rows, columns and a middle axis are equally likely.
std::string draw(dice &random, uint64_t &count) {
    count = std::max<uint64_t>(count, 4);
    const uint64_t axis = random.below(3), inner = axis == 0 ? 1 : draw_side(random, count / 2);
    const uint64_t length = axis == 1 ? count / inner : draw_side(random, count / inner);
    count -= count % (length * inner);
    return random.pick({"op=sum", "op=argmax indices=8 no_out=1", "op=mean_variance", "op=sum scans=1"}) +
           " type=" + random.pick({"f32", "bf16"}) + " length=" + std::to_string(length) +
           " inner=" + std::to_string(inner);
}

const family_baselines registered("axes", CUB_VERSION, make, compose, draw);

} // namespace

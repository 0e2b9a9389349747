// The axes family's jobs, done with CUB's segmented calls, which see columns through an iterator. The composed baseline
// is the kernel that a user would write for many short rows or many columns: a thread for each.
#include "tune/bench/cub/segmented.cuh"

#include <cub/device/device_reduce.cuh>

#include <thrust/iterator/permutation_iterator.h>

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

using bfloat = __nv_bfloat16;
using matrix_reduces = operator_list<summing<float>, summing<bfloat>, locating<WT_ARGMAX, float>,
                                     locating<WT_ARGMAX, bfloat>, welford<float>, welford<bfloat>>;
using reduces =
    matrix_reduces::with_drawn<summing<int32_t>, summing<double>, summing<uint8_t, uint32_t>, greatest<__half>,
                               least<float>, averaging<float>, welford<float, WT_VARIANCE>>;
using scans = operator_list<summing<float>, summing<bfloat>>::with_drawn<summing<int64_t>>;

// `make(along)`, where `along(pointer)` gives the items one line after another.
template <class Make> baseline along_lines(sides of, Make make) {
    if (of.inner == 1)
        return make([](auto *items) { return items; });
    return make([=](auto *items) { return thrust::make_permutation_iterator(items, counted(of)); });
}

template <class Op> baseline reduce(sides of) {
    using T = typename Op::item;
    const int lines = static_cast<int>(of.lines), length = static_cast<int>(of.length);
    baseline made = along_lines(of, [=](auto along) {
        return baseline{[=](baseline_args &args) {
            return reduce_lines<Op>(args, lifted<Op>(along(args.array<const T>(IN))), lines, length);
        }};
    });
    if constexpr (!locates<Op>)
        if (lines == 1)
            made.offer(baseline{[=](baseline_args &args) {
                return cub::DeviceReduce::Reduce(args.scratch, args.scratch_bytes, lifted<Op>(args.array<const T>(IN)),
                                                 lowered<Op>(results_of<Op>(args)), length, typename Op::combine{},
                                                 Op::identity(), args.stream);
            }});
    return made;
}

template <class Op> baseline scan(sides of) {
    using T = typename Op::item;
    const int count = static_cast<int>(of.lines * of.length);
    baseline made = along_lines(of, [=](auto along) {
        baseline by_keys = {[=](baseline_args &args) {
            return scan_by_keys<Op>(args, counted(line_of{of.length}), lifted<Op>(along(args.array<const T>(IN))),
                                    lowered<Op>(along(args.array<T>(OUT))), count);
        }};
#if CUB_VERSION >= 300600
        if (of.lines >= 32 || of.length < 1 << 16) // it gives a line to one block at most
            by_keys.offer(baseline{[=](baseline_args &args) {
                return scan_segments<Op>(args, counted(start_of{static_cast<int>(of.length)}),
                                         lifted<Op>(along(args.array<const T>(IN))),
                                         lowered<Op>(along(args.array<T>(OUT))), static_cast<int>(of.lines));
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

template <class Op, bool SCANS>
__global__ void __launch_bounds__(THREADS)
    by_threads(const typename Op::item *__restrict__ in, typename Op::written *__restrict__ out, sides of,
               typename Op::value sum) {
    const unsigned line = blockIdx.x * THREADS + threadIdx.x;
    if (line >= of.lines)
        return;
    const unsigned first = line / of.inner * of.length * of.inner + line % of.inner;
#pragma unroll 8
    for (unsigned k = 0; k < of.length; k++) {
        sum = typename Op::combine{}(sum, value_at<Op>(in[first + k * of.inner], k));
        if (SCANS)
            out[first + k * of.inner] = typename Op::lower{}(sum);
    }
    if (!SCANS)
        out[line] = typename Op::lower{}(sum);
}

template <class Op, bool SCANS> baseline launch_by_threads(sides of) {
    if (of.length > (of.inner == 1 ? 32 : 4096))
        return {};
    return launching([=](baseline_args &args) {
        by_threads<Op, SCANS><<<(of.lines - 1) / THREADS + 1, THREADS, 0, args.stream>>>(
            args.array<const typename Op::item>(IN), results_of<Op>(args), of, Op::identity());
    });
}

// `make(Op{}, sides, whether it scans)`, for a job with no options.
template <class Make> baseline with_matrix(job *work, Make make) {
    const segmented &own = state_of(work);
    if (!is_plain(own) || !work->count || work->count > INT_MAX)
        return {};
    const sides of = {static_cast<unsigned>(own.segments), static_cast<unsigned>(own.length),
                      static_cast<unsigned>(own.inner)};
    if (own.shape.scans)
        return scans::find(work, [&](auto op) { return make(op, of, std::true_type{}); });
    return reduces::find(work, [&](auto op) { return make(op, of, std::false_type{}); });
}

baseline make(job *work) {
    return with_matrix(work, [](auto op, sides of, auto is_scan) {
        if constexpr (decltype(is_scan)::value)
            return scan<decltype(op)>(of);
        else
            return reduce<decltype(op)>(of);
    });
}

baseline compose(job *work) {
    return with_matrix(work, [](auto op, sides of, auto is_scan) {
        return launch_by_threads<decltype(op), decltype(is_scan)::value>(of);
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
    return (random.below(4) ? reduces::draw(random) : scans::draw(random) + " scans=1") +
           " length=" + std::to_string(length) + " inner=" + std::to_string(inner);
}

const family_baselines registered("axes", CUB_VERSION, make, compose, draw);

} // namespace

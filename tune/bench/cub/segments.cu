// The segments family's jobs, done with CUB's segmented calls and those by key. The composed baseline is what a user
// who knows that CUB gives each segment a block would write for short ones: a cub::WarpReduce or cub::WarpScan for
// each.
#include "tune/bench/cub/segmented.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

#include <algorithm>

namespace {

constexpr int THREADS = 256;

using sums = operator_list<summing<float>>;
using reduces = sums::with_drawn<summing<int32_t>, summing<double>, summing<__nv_bfloat16>, own_sum<float>,
                                 multiplying<float>, least<int64_t>, greatest<float>, anding<uint32_t>, oring<uint8_t>,
                                 xoring<uint64_t>, both_extremes<float>, locating<WT_ARGMIN, int32_t>,
                                 locating<WT_ARGMAX, float>, averaging<float>, welford<double, WT_VARIANCE>,
                                 welford<float>, with_nulls<summing<float>>, mapped<summing<int32_t>>>;
using reduces_by_keys =
    sums::with_drawn<summing<int32_t>, summing<double>, greatest<float>, with_nulls<summing<float>>>;
using scans_by_keys = sums::with_drawn<summing<double>, greatest<int32_t>>;

// Whether all the segments are as long as the first. CUB is then told so, even if warptune is given offsets.
bool is_even(job *work) {
    const segmented &own = state_of(work);
    return own.lengths == LENGTHS_EVEN && !own.margins && (own.segments == 1 || work->count % own.length == 0);
}

int even_length(job *work) {
    return static_cast<int>(std::min(state_of(work).length, work->count));
}

template <class Op> baseline reduce(job *work, Op) {
    const segmented &own = state_of(work);
    const int segments = static_cast<int>(own.segments);
    baseline made;
    if (own.shape.by == BY_OFFSETS)
        made.call = [=, extent = own.extent](baseline_args &args) {
            const int *offsets = args.array<const int>(MARKS);
            return reduce_segments<Op>(args, values_of<Op>(args, extent), segments, offsets, offsets + 1);
        };
    if (is_even(work))
        made.offer(baseline{[=, extent = own.extent, length = even_length(work)](baseline_args &args) {
            return reduce_lines<Op>(args, values_of<Op>(args, extent), segments, length);
        }});
    else if (locates<Op>)
        made.inexact = "it gives an empty segment the index 1";
    return made;
}

template <class Op> baseline reduce_runs(job *work, Op) {
    return {[extent = state_of(work).extent](baseline_args &args) {
        return cub::DeviceReduce::ReduceByKey(args.scratch, args.scratch_bytes, args.array<const int>(MARKS),
                                              args.array<int>(OUT_KEYS), values_of<Op>(args, extent),
                                              results_of<Op>(args), args.array<uint64_t>(OUT_COUNT),
                                              typename Op::combine{}, static_cast<int>(extent.count), args.stream);
    }};
}

template <class Op> baseline scan_runs(job *work, Op) {
    return {[extent = state_of(work).extent](baseline_args &args) {
        return scan_by_keys<Op>(args, args.array<const int>(MARKS), values_of<Op>(args, extent), results_of<Op>(args),
                                static_cast<int>(extent.count));
    }};
}

// A segment's bounds: by offsets, or if there are none by a length.
struct bounds {
    const int *offsets;
    unsigned segments, length, count;

    __device__ unsigned operator[](unsigned segment) const {
        return offsets ? offsets[segment] : min(segment * length, count);
    }
};

template <class Op, int LANES, bool SCANS>
__global__ void __launch_bounds__(THREADS) by_warps(item_reader<Op> items, typename Op::written *out, bounds of) {
    using value = typename Op::value;
    using warp = std::conditional_t<SCANS, cub::WarpScan<value, LANES>, cub::WarpReduce<value, LANES>>;
    __shared__ typename warp::TempStorage rooms[THREADS / LANES];
    const unsigned group = threadIdx.x / LANES, lane = threadIdx.x % LANES;
    const unsigned segment = blockIdx.x * (THREADS / LANES) + group;
    if (segment >= of.segments)
        return;
    const typename Op::combine combine{};
    const unsigned first = of[segment], end = of[segment + 1];
    value sum = items.identity;
    if constexpr (SCANS) {
        for (unsigned k = first + lane; k - lane < end; k += LANES) {
            value own = k < end ? items(k) : items.identity, all;
            warp(rooms[group]).InclusiveScan(own, own, combine, all);
            if (k < end)
                out[k] = combine(sum, own);
            sum = combine(sum, all);
        }
    } else {
#pragma unroll 8
        for (unsigned k = first + lane; k < end; k += LANES)
            sum = combine(sum, items(k, k - first));
        sum = warp(rooms[group]).Reduce(sum, combine);
        if (lane == 0)
            out[segment] = typename Op::lower{}(sum);
    }
}

template <class Op, bool SCANS> baseline launch_by_warps(job *work) {
    const segmented &own = state_of(work);
    const bool tiny = own.lengths <= LENGTHS_RANDOM && own.length <= 32;
    const auto kernel = tiny ? by_warps<Op, 4, SCANS> : by_warps<Op, 32, SCANS>;
    const auto segments = static_cast<unsigned>(own.segments), groups = THREADS / (tiny ? 4U : 32U);
    return launching([=, extent = own.extent, length = static_cast<unsigned>(own.length)](baseline_args &args) {
        const bounds of = {args.array<const int>(MARKS), segments, length, static_cast<unsigned>(extent.count)};
        kernel<<<(segments - 1) / groups + 1, THREADS, 0, args.stream>>>(item_reader<Op>(args, extent),
                                                                         results_of<Op>(args), of);
    });
}

#if BENCH_DRAWS
using scans = operator_list<summing<float>, greatest<int32_t>>;

template <class Op> baseline scan(job *work, Op) {
    const segmented &own = state_of(work);
    baseline made;
    if (is_even(work))
        made.call = [extent = own.extent, length = static_cast<unsigned>(even_length(work))](baseline_args &args) {
            return scan_by_keys<Op>(args, counted(line_of{length}), values_of<Op>(args, extent), results_of<Op>(args),
                                    static_cast<int>(extent.count));
        };
#if CUB_VERSION >= 300600
    if (own.shape.by == BY_OFFSETS)
        made.offer(baseline{[extent = own.extent, segments = static_cast<int>(own.segments)](baseline_args &args) {
            return scan_segments<Op>(args, args.array<const int>(MARKS), values_of<Op>(args, extent),
                                     results_of<Op>(args), segments);
        }});
#endif
    return made;
}

baseline scan_unless_by_keys(job *work, bool composed) {
    return scans::find(work,
                       [=](auto op) { return composed ? launch_by_warps<decltype(op), true>(work) : scan(work, op); });
}

std::string draw(dice &random, uint64_t &count) {
    const std::string lengths = random.pick({"even", "random", "random", "power", "mixed"});
    const uint64_t length = random.magnitude(16), kind = random.below(10);
    const std::string sizes = " lengths=" + lengths + " length=" + std::to_string(length);
    if (count > 1 << 30 || (lengths == "random" && count / length > 1 << 24)) // they are drawn one by one
        count = random.magnitude(24);
    if (kind < 3) {
        const std::string spec =
            kind ? reduces_by_keys::draw(random) + " out_keys=1" : scans_by_keys::draw(random) + " scans=1";
        return spec + " by=keys" + sizes + draw_device_count(random);
    }
    if (lengths == "even" && count > length)
        count -= count % length;
    const std::string spec = kind == 3 ? scans::draw(random) + " scans=1" : reduces::draw(random);
    return spec + (lengths == "even" && random.below(2) ? " by=length" : " by=offsets") + sizes;
}
#else
constexpr family_baselines::drawer draw = nullptr;

baseline scan_unless_by_keys(job *, bool) {
    return {};
}
#endif

bool has_baseline(const segmented &own) {
    return is_plain(own) && own.segments && (own.shape.by == BY_KEYS || !own.extent.device_count);
}

baseline make(job *work) {
    const segmented &own = state_of(work);
    if (!has_baseline(own))
        return {};
    if (own.shape.by != BY_KEYS)
        return own.shape.scans ? scan_unless_by_keys(work, false)
                               : reduces::find(work, [=](auto op) { return reduce(work, op); });
    if (own.shape.scans)
        return scans_by_keys::find(work, [=](auto op) { return scan_runs(work, op); });
    return own.shape.out_keys ? reduces_by_keys::find(work, [=](auto op) { return reduce_runs(work, op); })
                              : baseline{};
}

baseline compose(job *work) {
    const segmented &own = state_of(work);
    if (!has_baseline(own) || own.shape.by == BY_KEYS || own.length > 4096)
        return {};
    if (own.shape.scans)
        return scan_unless_by_keys(work, true);
    return reduces::find(work, [=](auto op) { return launch_by_warps<decltype(op), false>(work); });
}

const family_baselines registered("segments", CUB_VERSION, make, compose, draw);

} // namespace

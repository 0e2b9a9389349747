// The histogram family's jobs, done with cub::DeviceHistogram.
#include "tune/bench/cub/types.cuh"

extern "C" {
#include "tune/workloads/histogram/histogram.h"
}

#include <cub/device/device_histogram.cuh>
#include <cub/version.cuh>

#include <cmath>

namespace {

template <class Sample>
using bound_type =
    std::conditional_t<std::is_integral_v<Sample>, std::conditional_t<(sizeof(Sample) < 4), int, Sample>, Sample>;

template <class Sample, int CHANNELS, int COUNTED> baseline even(const job *work, const axis &along) {
    using bound = bound_type<Sample>;
    cuda::std::array<int, COUNTED> levels{};
    cuda::std::array<bound, COUNTED> lower{}, upper{};
    levels.fill(static_cast<int>(along.bins + 1));
    lower.fill(static_cast<bound>(along.lower));
    upper.fill(static_cast<bound>(along.upper));
    const auto call = [=](baseline_args &args) {
        cuda::std::array<unsigned *, COUNTED> counters{};
        for (int channel = 0; channel < COUNTED; channel++)
            counters[channel] = args.array<unsigned>(HISTOGRAM_OUT) + channel * along.bins;
        return cub::DeviceHistogram::MultiHistogramEven<CHANNELS, COUNTED>(
            args.scratch, args.scratch_bytes, args.array<const Sample>(HISTOGRAM_IN), counters, levels, lower, upper,
            static_cast<int>(work->count), args.stream);
    };
    // CUB scales in the samples' own type, which is exact only if nothing rounds.
    const bool exact =
        std::is_integral_v<Sample> || (along.lower == 0 && along.upper == 1 && !(along.bins & (along.bins - 1)));
    return {call, exact ? nullptr : "it rounds samples near an edge", INT_MAX / CHANNELS};
}

template <class Sample> baseline between_edges(const job *work, const axis &along) {
    return {[=](baseline_args &args) {
        return cub::DeviceHistogram::HistogramRange(
            args.scratch, args.scratch_bytes, args.array<const Sample>(HISTOGRAM_IN),
            args.array<unsigned>(HISTOGRAM_OUT), static_cast<int>(along.bins + 1),
            args.array<const Sample>(HISTOGRAM_EDGES), static_cast<int>(work->count), args.stream);
    }};
}

baseline make(job *work) {
    const auto &own = *static_cast<const histogram_case *>(work->state);
    const axis &along = own.axes[0];
    if (work->arrays[HISTOGRAM_OUT].type != WT_U32 || own.per_channel || along.closed_last || own.extent.row_length)
        return {};
    if (own.type == WT_U8 && own.channels == 4 && own.counted == 3 && !own.edge_type)
        return even<uint8_t, 4, 3>(work, along);
    if (own.channels > 1)
        return {};

    const auto with_edges = [&](auto sample) { return between_edges<decltype(sample)>(work, along); };
    const auto with_bounds = [&](auto sample) { return even<decltype(sample), 1, 1>(work, along); };
#if BENCH_DRAWS
    return own.has_edges
               ? with_type<uint16_t, int32_t, float, double>(own.type, with_edges)
               : with_type<uint8_t, uint16_t, int16_t, int32_t, uint32_t, float, double>(own.type, with_bounds);
#else
    return own.has_edges ? with_type<float>(own.type, with_edges)
                         : with_type<uint8_t, uint16_t, int32_t, float>(own.type, with_bounds);
#endif
}

std::string draw(dice &random, uint64_t &) {
    const std::string data = " data=" + random.pick({"uniform", "constant", "skewed", "on_edges"});
    if (random.below(8) == 0)
        return "type=u8 channels=4 active=3 bins=" + std::to_string(random.magnitude(8)) + data;
    if (random.below(4) == 0) {
        const std::string type = random.pick({"u16", "i32", "f32", "f64"});
        return "type=" + type + " edges=" + type + " bins=" + std::to_string(random.magnitude(12)) + data;
    }
    const std::string type = random.pick({"u8", "u16", "i16", "i32", "u32", "f32", "f64"});
    const uint64_t bins = random.magnitude(type == "u8" ? 8 : 15);
    const uint64_t upper = bins + random.below((type == "u8" ? 256 : 32768) - bins);
    return "type=" + type + " bins=" + std::to_string(bins) + " upper=" + std::to_string(upper) + data;
}

const family_baselines registered("histogram", CUB_VERSION, make, nullptr, draw);

} // namespace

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

// A null becomes a sample that is below every bin.
template <class Sample> struct valid_sample {
    const Sample *in;
    validity_bits valid;
    __host__ __device__ Sample operator()(unsigned index) const {
        const Sample x = in[index];
        return valid(index) ? x : -1;
    }
};

template <class Sample, bool NULLS>
auto samples_of(const baseline_args &args, [[maybe_unused]] const job_extent &extent) {
    if constexpr (NULLS)
        return counted(valid_sample<Sample>{args.array<const Sample>(HISTOGRAM_IN), {args, extent}});
    else
        return args.array<const Sample>(HISTOGRAM_IN);
}

template <class Sample, int CHANNELS, int COUNTED, bool NULLS = false> baseline even(job *work, const axis &along) {
    using bound = bound_type<Sample>;
    cuda::std::array<int, COUNTED> levels{};
    cuda::std::array<bound, COUNTED> lower{}, upper{};
    levels.fill(static_cast<int>(along.bins + 1));
    lower.fill(static_cast<bound>(along.lower));
    upper.fill(static_cast<bound>(along.upper));
    const job_extent extent = extent_of(work);
    const int length = static_cast<int>(extent.row_length ? extent.row_length : extent.count);
    const int rows = extent.row_length ? static_cast<int>(extent.count / extent.row_length) : 1;
    const size_t stride = (extent.row_length ? extent.row_pitch : extent.count) * CHANNELS * sizeof(Sample);
    const auto call = [=](baseline_args &args) {
        cuda::std::array<unsigned *, COUNTED> counters{};
        for (int channel = 0; channel < COUNTED; channel++)
            counters[channel] = args.array<unsigned>(HISTOGRAM_OUT) + channel * along.bins;
        return cub::DeviceHistogram::MultiHistogramEven<CHANNELS, COUNTED>(
            args.scratch, args.scratch_bytes, samples_of<Sample, NULLS>(args, extent), counters, levels, lower, upper,
            length, rows, stride, args.stream);
    };
    // CUB scales in the samples' own type, which is exact only if nothing rounds.
    const bool exact =
        std::is_integral_v<Sample> || (along.lower == 0 && along.upper == 1 && !(along.bins & (along.bins - 1)));
    return {call, exact ? nullptr : "it rounds samples near an edge", INT_MAX / CHANNELS};
}

template <class Sample> baseline between_edges(job *work, const axis &along) {
    return {[=, count = count_of(work)](baseline_args &args) {
        return cub::DeviceHistogram::HistogramRange(
            args.scratch, args.scratch_bytes, args.array<const Sample>(HISTOGRAM_IN),
            args.array<unsigned>(HISTOGRAM_OUT), static_cast<int>(along.bins + 1),
            args.array<const Sample>(HISTOGRAM_EDGES), count, args.stream);
    }};
}

baseline make(job *work) {
    const auto &own = *static_cast<const histogram_case *>(work->state);
    const axis &along = own.axes[0];
    if (work->arrays[HISTOGRAM_OUT].type != WT_U32 || own.per_channel || along.closed_last)
        return {};
    if (own.extent.row_length && (own.has_edges || own.extent.nullable || own.extent.count % own.extent.row_length))
        return {};
    if (own.extent.nullable && (own.has_edges || own.channels > 1 || along.lower < 0 || !BENCH_DRAWS))
        return {};
    if (own.type == WT_U8 && own.channels == 4 && own.counted == 3 && !own.edge_type)
        return even<uint8_t, 4, 3>(work, along);
    if (own.channels > 1)
        return {};

    const auto with_edges = [&](auto sample) { return between_edges<decltype(sample)>(work, along); };
    const auto with_bounds = [&](auto sample) { return even<decltype(sample), 1, 1>(work, along); };
#if BENCH_DRAWS
    if (own.extent.nullable)
        return with_type<int32_t, float>(own.type,
                                         [&](auto sample) { return even<decltype(sample), 1, 1, true>(work, along); });
    return own.has_edges
               ? with_type<uint16_t, int32_t, float, double>(own.type, with_edges)
               : with_type<uint8_t, uint16_t, int16_t, int32_t, uint32_t, float, double>(own.type, with_bounds);
#else
    return own.has_edges ? with_type<float>(own.type, with_edges)
                         : with_type<uint8_t, uint16_t, int32_t, float>(own.type, with_bounds);
#endif
}

std::string draw(dice &random, uint64_t &count) {
    std::string data = " data=" + random.pick({"uniform", "constant", "skewed", "on_edges"});
    data += random.below(5) ? random.pick({"", "", "", " nullable=1", " nullable=1", " nullable=1", " device_count=1"})
                            : draw_rows(random, count);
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

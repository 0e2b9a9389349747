// The table family's jobs, done with cub::DeviceSelect on zipped columns or on one at a time, and with
// cub::DevicePartition for three parts.
#include "tune/bench/cub/types.cuh"

extern "C" {
#include "tune/workloads/select/selection.h"
}

#include <cub/device/device_partition.cuh>
#include <cub/device/device_select.cuh>
#include <cub/version.cuh>
#include <thrust/iterator/zip_iterator.h>

namespace {

struct below {
    int32_t limit;

    __device__ bool operator()(int32_t x) const {
        return x < limit;
    }

    template <class Row> __device__ bool operator()(const Row &row) const {
        return cuda::std::get<0>(row) < limit;
    }
};

struct has_odd_last_byte {
    __device__ bool operator()(int32_t x) const {
        return x >> 24 & 1;
    }
};

// CUB writes the two counts as one array.
struct two_counts {
    uint64_t *first, *second;

    __device__ uint64_t &operator[](int which) const {
        return *(which ? second : first);
    }
};

const selection &selection_of(const job *work) {
    return *static_cast<const selection *>(work->state);
}

baseline five_columns(const job *work, below test) {
    const job_column *columns = selection_of(work).columns.at;
    const int count = static_cast<int>(work->count);
    const auto zipped = [=](baseline_args &args) {
        const auto in = [&](int k) { return args.array<const int32_t>(k < 0 ? IN : columns[k].in); };
        const auto out = [&](int k) { return args.array<int32_t>(k < 0 ? OUT : columns[k].out[0]); };
        return cub::DeviceSelect::If(args.scratch, args.scratch_bytes,
                                     thrust::make_zip_iterator(in(-1), in(0), in(1), in(2), in(3)),
                                     thrust::make_zip_iterator(out(-1), out(0), out(1), out(2), out(3)),
                                     args.array<uint64_t>(OUT_COUNT), count, test, args.stream);
    };
    const auto in_turn = [=](baseline_args &args) {
        cudaError_t status = cudaSuccess;
        for (int k = -1; k < 4 && status == cudaSuccess; k++)
            status = cub::DeviceSelect::FlaggedIf(
                args.scratch, args.scratch_bytes, args.array<const int32_t>(k < 0 ? IN : columns[k].in),
                args.array<const int32_t>(IN), args.array<int32_t>(k < 0 ? OUT : columns[k].out[0]),
                args.array<uint64_t>(OUT_COUNT), count, test, args.stream);
        return status;
    };
    return baseline{zipped}.offer(baseline{in_turn});
}

baseline three_parts(const job *work, below test) {
    return {[=, &own = selection_of(work), count = static_cast<int>(work->count)](baseline_args &args) {
        const two_counts counts = {args.array<uint64_t>(OUT_COUNT), args.array<uint64_t>(own.out_second_count)};
        return cub::DevicePartition::If(args.scratch, args.scratch_bytes, args.array<const int32_t>(IN),
                                        args.array<int32_t>(OUT), args.array<int32_t>(own.out_second),
                                        args.array<int32_t>(OUT_REJECTED), counts, count, test, has_odd_last_byte{},
                                        args.stream);
    }};
}

baseline make(job *work) {
    const selection &own = selection_of(work);
    for (const int slot : {+OUT_NUMBERS, +OUT_MASK, +SLOT_VALIDITY, +SLOT_DEVICE_COUNT})
        if (work->arrays[slot].name)
            return {};
    if (own.type != WT_I32 || own.compare != WT_LESS || !work->arrays[OUT].name || own.columns.at->name)
        return {};
    const below test = {static_cast<int32_t>(own.value)};
    if (own.where_second)
        return own.columns.count == 0 ? three_parts(work, test) : baseline{};
    const bool is_five =
        own.columns.count == 4 && own.columns.at[0].element.size == 4 && own.columns.at[3].element.size == 4;
    return is_five && !own.shape.rejects ? five_columns(work, test) : baseline{};
}

std::string draw(dice &random, uint64_t &) {
    const std::string spec = "type=i32 " + random.pick({"width4=5", "width4=5", "width4=1 rejects=apart second=1"});
    const std::string keep = random.pick({"0", "1", "10", "30", "50", "70", "90", "99", "100"});
    return spec + " keep=" + keep + " data=" + random.pick({"random", "random", "bursts"});
}

const family_baselines registered("table", CUB_VERSION, make, nullptr, draw);

} // namespace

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

#include <algorithm>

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

// `Items` are the types of the further columns.
template <class... Items, size_t... K> baseline numbered_columns(job *work, below test, std::index_sequence<K...>) {
    const job_column *columns = selection_of(work).columns.at;
    const int count = count_of(work);
    if (selection_of(work).columns.count != sizeof...(K) || ((columns[K].element.size != sizeof(Items)) || ...))
        return {};
    const auto zipped = [=](baseline_args &args) {
        return cub::DeviceSelect::If(
            args.scratch, args.scratch_bytes,
            thrust::make_zip_iterator(args.array<const int32_t>(IN), args.array<const Items>(columns[K].in)...),
            thrust::make_zip_iterator(args.array<int32_t>(OUT), args.array<Items>(columns[K].out[0])...),
            args.array<uint64_t>(OUT_COUNT), count, test, args.stream);
    };
    const auto in_turn = [=](baseline_args &args) {
        size_t most = 1;
        cudaError_t status = cudaSuccess;
        const auto move = [&](const auto *in, auto *out) {
            size_t bytes = args.scratch_bytes;
            if (status == cudaSuccess)
                status = cub::DeviceSelect::FlaggedIf(args.scratch, bytes, in, args.array<const int32_t>(IN), out,
                                                      args.array<uint64_t>(OUT_COUNT), count, test, args.stream);
            most = std::max(most, bytes);
        };
        move(args.array<const int32_t>(IN), args.array<int32_t>(OUT));
        (move(args.array<const Items>(columns[K].in), args.array<Items>(columns[K].out[0])), ...);
        args.scratch_bytes = most;
        return status;
    };
    return baseline{zipped}.offer(baseline{in_turn});
}

template <class... Items> baseline columns_of(job *work, below test) {
    return numbered_columns<Items...>(work, test, std::index_sequence_for<Items...>{});
}

baseline three_parts(job *work, below test) {
    return {[=, &own = selection_of(work), count = count_of(work)](baseline_args &args) {
        const two_counts counts = {args.array<uint64_t>(OUT_COUNT), args.array<uint64_t>(own.out_second_count)};
        return cub::DevicePartition::If(args.scratch, args.scratch_bytes, args.array<const int32_t>(IN),
                                        args.array<int32_t>(OUT), args.array<int32_t>(own.out_second),
                                        args.array<int32_t>(OUT_REJECTED), counts, count, test, has_odd_last_byte{},
                                        args.stream);
    }};
}

baseline make(job *work) {
    const selection &own = selection_of(work);
    for (const int slot : {+OUT_NUMBERS, +OUT_MASK, +SLOT_VALIDITY})
        if (work->arrays[slot].name)
            return {};
    if (own.type != WT_I32 || own.compare != WT_LESS || !work->arrays[OUT].name || own.columns.at->name)
        return {};
    const below test = {static_cast<int32_t>(own.value)};
    if (own.where_second)
        return own.columns.count == 0 ? three_parts(work, test) : baseline{};
    if (own.shape.rejects)
        return {};
#if BENCH_DRAWS
    for (const baseline &made :
         {columns_of<int64_t>(work, test), columns_of<int8_t, int16_t, int32_t, int64_t>(work, test),
          columns_of<int64_t, int64_t, int64_t>(work, test)})
        if (made.call)
            return made;
#endif
    return columns_of<int32_t, int32_t, int32_t, int32_t>(work, test);
}

std::string draw(dice &random, uint64_t &) {
    std::string spec =
        "type=i32 " + random.pick({"width4=5", "width4=1 width8=1", "width4=1 width8=3",
                                   "width1=1 width2=1 width4=2 width8=1", "width4=1 rejects=apart second=1"});
    spec += " keep=" + random.pick({"0", "1", "10", "30", "50", "70", "90", "99", "100"});
    spec += " data=" + random.pick({"random", "random", "bursts"});
    return spec + draw_device_count(random);
}

const family_baselines registered("table", CUB_VERSION, make, nullptr, draw);

} // namespace

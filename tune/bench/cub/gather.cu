// The gather family's jobs, done with cub::DeviceTransform and cub::DeviceFor.
#include "tune/bench/cub/types.cuh"

extern "C" {
#include "tune/workloads/gather/gathering.h"
}

#include <cub/device/device_for.cuh>
#include <cub/device/device_transform.cuh>
#include <cub/version.cuh>

namespace {

template <class Item> struct look_up {
    const Item *items;
    template <class Index> __device__ Item operator()(Index index) const {
        return items[index];
    }
};

template <class Item, int COLUMNS, class Index> struct copy_row {
    const Index *indices;
    const Item *in[COLUMNS];
    Item *out[COLUMNS];

    __device__ void operator()(int place) const {
        const Index index = indices[place];
        Item row[COLUMNS];
        for (int k = 0; k < COLUMNS; k++)
            row[k] = in[k][index];
        for (int k = 0; k < COLUMNS; k++)
            out[k][place] = row[k];
    }
};

template <class Item, int COLUMNS, class Index = uint32_t> baseline gather(job *work) {
    const job_columns &columns = static_cast<const gathering *>(work->state)->columns;
    const int count = count_of(work);
    const auto in_turn = [=](baseline_args &args) {
        cudaError_t status = cudaSuccess;
        for (int k = 0; k < COLUMNS && args.scratch && status == cudaSuccess; k++)
            status = cub::DeviceTransform::Transform(
                args.array<const Index>(GATHER_IN), args.array<Item>(columns.at[k].out[0]), count,
                look_up<Item>{args.array<const Item>(columns.at[k].in)}, args.stream);
        args.scratch_bytes = 1;
        return status;
    };
    const auto together = [=](baseline_args &args) {
        copy_row<Item, COLUMNS, Index> copy = {args.array<const Index>(GATHER_IN)};
        for (int k = 0; k < COLUMNS; k++) {
            copy.in[k] = args.array<const Item>(columns.at[k].in);
            copy.out[k] = args.array<Item>(columns.at[k].out[0]);
        }
        return cub::DeviceFor::Bulk(args.scratch, args.scratch_bytes, count, copy, args.stream);
    };
    return baseline{in_turn}.offer(baseline{together});
}

template <class Item> baseline gather_columns(job *work, size_t columns) {
    if (work->arrays[GATHER_IN].type == WT_I64)
        return columns == 1 ? gather<Item, 1, int64_t>(work) : baseline{};
    return columns == 1   ? gather<Item, 1>(work)
           : columns == 2 ? gather<Item, 2>(work)
           : columns == 5 ? gather<Item, 5>(work)
                          : baseline{};
}

// A struct is copied by a thread for each 16 bytes.
struct copy_piece {
    const uint32_t *indices;
    const uint4 *in;
    uint4 *out;
    unsigned pieces;

    __device__ void operator()(unsigned place) const {
        out[place] = in[size_t{indices[place / pieces]} * pieces + place % pieces];
    }
};

baseline gather_structs(job *work, const job_column &column) {
    const auto pieces = static_cast<unsigned>(column.element.size / sizeof(uint4));
    const auto call = [=, count = count_of(work) * pieces](baseline_args &args) {
        const auto *indices = args.array<const uint32_t>(GATHER_IN);
        const copy_piece copy = {indices, args.array<const uint4>(column.in), args.array<uint4>(column.out[0]), pieces};
        return cub::DeviceFor::Bulk(args.scratch, args.scratch_bytes, count, copy, args.stream);
    };
    return {call, nullptr, INT_MAX / pieces};
}

baseline make(job *work) {
    const gathering &own = *static_cast<const gathering *>(work->state);
    const job_column &first = own.columns.at[0];
    const size_t columns = own.columns.count, size = first.element.size;
    const wt_type index = work->arrays[GATHER_IN].type;
    if ((index != WT_U32 && index != WT_I64) || own.strays || own.shape.missing ||
        own.columns.at[columns - 1].element.size != size)
        return {};
    if (!own.columns.at[columns - 1].element.info->size)
        return columns == 1 && index == WT_U32 && size % 16 == 0 && !first.skew ? gather_structs(work, first)
                                                                                : baseline{};
    return size == 1   ? gather_columns<uint8_t>(work, columns)
           : size == 2 ? gather_columns<uint16_t>(work, columns)
           : size == 4 ? gather_columns<uint32_t>(work, columns)
                       : gather_columns<uint64_t>(work, columns);
}

std::string draw(dice &random, uint64_t &) {
    const std::string width = random.pick({"1", "2", "4", "4", "8"}),
                      columns = random.pick({"1", "1 type=i64", "2", "5"});
    std::string spec = random.below(5) ? "width" + width + "=" + columns
                                       : "structs=1 size=" + std::to_string(16 * random.magnitude(8));
    spec += " from=" + random.pick({"1", "10", "100", "100", "400"});
    spec += " order=" + random.pick({"random", "random", "rising"});
    return spec + draw_device_count(random);
}

const family_baselines registered("gather", CUB_VERSION, make, nullptr, draw);

} // namespace

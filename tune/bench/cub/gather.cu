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
    __device__ Item operator()(uint32_t index) const {
        return items[index];
    }
};

template <class Item, int COLUMNS> struct copy_row {
    const uint32_t *indices;
    const Item *in[COLUMNS];
    Item *out[COLUMNS];

    __device__ void operator()(int place) const {
        const uint32_t index = indices[place];
        Item row[COLUMNS];
        for (int k = 0; k < COLUMNS; k++)
            row[k] = in[k][index];
        for (int k = 0; k < COLUMNS; k++)
            out[k][place] = row[k];
    }
};

template <class Item, int COLUMNS> baseline gather(const job *work) {
    const job_columns &columns = static_cast<const gathering *>(work->state)->columns;
    const int count = static_cast<int>(work->count);
    const auto in_turn = [=](baseline_args &args) {
        cudaError_t status = cudaSuccess;
        for (int k = 0; k < COLUMNS && args.scratch && status == cudaSuccess; k++)
            status = cub::DeviceTransform::Transform(
                args.array<const uint32_t>(GATHER_IN), args.array<Item>(columns.at[k].out[0]), count,
                look_up<Item>{args.array<const Item>(columns.at[k].in)}, args.stream);
        args.scratch_bytes = 1;
        return status;
    };
    const auto together = [=](baseline_args &args) {
        copy_row<Item, COLUMNS> copy = {args.array<const uint32_t>(GATHER_IN)};
        for (int k = 0; k < COLUMNS; k++) {
            copy.in[k] = args.array<const Item>(columns.at[k].in);
            copy.out[k] = args.array<Item>(columns.at[k].out[0]);
        }
        return cub::DeviceFor::Bulk(args.scratch, args.scratch_bytes, count, copy, args.stream);
    };
    return baseline{in_turn}.offer(baseline{together});
}

template <class Item> baseline gather_columns(const job *work, size_t columns) {
    return columns == 1 ? gather<Item, 1>(work) : columns == 5 ? gather<Item, 5>(work) : baseline{};
}

baseline make(job *work) {
    const gathering &own = *static_cast<const gathering *>(work->state);
    const size_t columns = own.columns.count, size = own.columns.at[0].element.size;
    if (work->arrays[GATHER_IN].type != WT_U32 || own.strays || own.shape.missing || own.extent.device_count ||
        own.columns.at[columns - 1].element.size != size || !own.columns.at[columns - 1].element.info->size)
        return {};
    return size == 1   ? gather_columns<uint8_t>(work, columns)
           : size == 2 ? gather_columns<uint16_t>(work, columns)
           : size == 4 ? gather_columns<uint32_t>(work, columns)
                       : gather_columns<uint64_t>(work, columns);
}

std::string draw(dice &random, uint64_t &) {
    const std::string width = random.pick({"1", "2", "4", "4", "8"}), columns = random.pick({"1", "1", "5"});
    const std::string from = random.pick({"1", "10", "100", "100", "400"});
    return "width" + width + "=" + columns + " from=" + from + " order=" + random.pick({"random", "random", "rising"});
}

const family_baselines registered("gather", CUB_VERSION, make, nullptr, draw);

} // namespace

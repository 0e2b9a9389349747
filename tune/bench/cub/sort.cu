// The sort family's jobs, done with each of CUB's sorts: radix and merge, and for segments both segmented ones. An
// argsort is a sort of pairs, whose indices are written beforehand and not timed. The composed baseline is what a user
// would write for short rows: a cub::WarpMergeSort or a cub::BlockRadixSort for each.
#include "tune/bench/cub/types.cuh"

extern "C" {
#include "tune/workloads/sort/sorting.h"
}

#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <cub/version.cuh>
#include <cub/warp/warp_load.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_store.cuh>

#include <cuda/std/functional>

#include <algorithm>
#include <memory>
#include <numeric>

namespace {

const sorting &state_of(const job *work) {
    return *static_cast<const sorting *>(work->state);
}

// Numbers on the device, which are copied there by the first call: the one that asks for the scratch's size.
template <class Number> class device_numbers {
    std::function<std::vector<Number>()> make;
    std::shared_ptr<Number *> held{new Number *(nullptr), [](Number **numbers) {
                                       cudaFree(*numbers);
                                       delete numbers;
                                   }};

  public:
    explicit device_numbers(std::function<std::vector<Number>()> maker) : make(std::move(maker)) {}

    const Number *get() const {
        if (!*held) {
            const std::vector<Number> numbers = make();
            if (cudaMalloc(held.get(), (numbers.size() + 1) * sizeof(Number)) == cudaSuccess)
                cudaMemcpy(*held, numbers.data(), numbers.size() * sizeof(Number), cudaMemcpyHostToDevice);
        }
        return *held;
    }
};

template <class Key> baseline sort_keys(int count) {
    baseline radix{[=](baseline_args &args) {
        return cub::DeviceRadixSort::SortKeys(args.scratch, args.scratch_bytes, args.array<const Key>(IN),
                                              args.array<Key>(OUT), count, 0, 8 * sizeof(Key), args.stream);
    }};
    return radix.offer(baseline{[=](baseline_args &args) {
        return cub::DeviceMergeSort::StableSortKeysCopy(args.scratch, args.scratch_bytes, args.array<const Key>(IN),
                                                        args.array<Key>(OUT), count, cuda::std::less<Key>{},
                                                        args.stream);
    }});
}

template <class Key> baseline sort_pairs(int count, bool of_indices) {
    const device_numbers<uint32_t> indices([=] {
        std::vector<uint32_t> rising(count);
        std::iota(rising.begin(), rising.end(), 0);
        return rising;
    });
    const auto values = [=](baseline_args &args) {
        return of_indices ? indices.get() : args.array<const uint32_t>(VALUES);
    };
    const int out = of_indices ? OUT_INDICES : OUT_VALUES;
    baseline radix{[=](baseline_args &args) {
        return cub::DeviceRadixSort::SortPairs(args.scratch, args.scratch_bytes, args.array<const Key>(IN),
                                               args.array<Key>(OUT), values(args), args.array<uint32_t>(out), count, 0,
                                               8 * sizeof(Key), args.stream);
    }};
    return radix.offer(baseline{[=](baseline_args &args) {
        return cub::DeviceMergeSort::SortPairsCopy(args.scratch, args.scratch_bytes, args.array<const Key>(IN),
                                                   values(args), args.array<Key>(OUT), args.array<uint32_t>(out), count,
                                                   cuda::std::less<Key>{}, args.stream);
    }});
}

template <class Key> baseline sort_segments(const job *work) {
    const keys_segments &cut = state_of(work).segments;
    const int count = static_cast<int>(work->count), segments = static_cast<int>(cut.count);
    const device_numbers<int> row_starts([=] {
        std::vector<int> starts(segments + 1);
        for (int row = 0; row <= segments; row++)
            starts[row] = static_cast<int>(std::min<uint64_t>(row * cut.length, count));
        return starts;
    });
    const auto offsets_of = [=](baseline_args &args) {
        return cut.by == BY_LENGTH ? row_starts.get() : args.array<const int>(OFFSETS);
    };
    baseline radix{[=](baseline_args &args) {
        const int *offsets = offsets_of(args);
        return cub::DeviceSegmentedRadixSort::SortKeys(args.scratch, args.scratch_bytes, args.array<const Key>(IN),
                                                       args.array<Key>(OUT), count, segments, offsets, offsets + 1, 0,
                                                       8 * sizeof(Key), args.stream);
    }};
    return radix.offer(baseline{[=](baseline_args &args) {
        const int *offsets = offsets_of(args);
        return cub::DeviceSegmentedSort::StableSortKeys(args.scratch, args.scratch_bytes, args.array<const Key>(IN),
                                                        args.array<Key>(OUT), count, segments, offsets, offsets + 1,
                                                        args.stream);
    }});
}

constexpr int THREADS = 128, ITEMS = 8;

template <class Key> __global__ void __launch_bounds__(THREADS) sort_rows_of_32(const Key *in, Key *out) {
    constexpr int LANES = 32 / ITEMS;
    using loader = cub::WarpLoad<Key, ITEMS, cub::WARP_LOAD_VECTORIZE, LANES>;
    using sorter = cub::WarpMergeSort<Key, ITEMS, LANES>;
    using storer = cub::WarpStore<Key, ITEMS, cub::WARP_STORE_VECTORIZE, LANES>;
    __shared__ typename sorter::TempStorage rooms[THREADS / LANES];
    const size_t first = 32 * (size_t{blockIdx.x} * (THREADS / LANES) + threadIdx.x / LANES);
    Key keys[ITEMS];
    loader().Load(const_cast<Key *>(in) + first, keys);
    sorter(rooms[threadIdx.x / LANES]).StableSort(keys, cuda::std::less<Key>{});
    storer().Store(out + first, keys);
}

template <class Key> __global__ void __launch_bounds__(THREADS) sort_rows_of_1024(const Key *in, Key *out) {
    using sorter = cub::BlockRadixSort<Key, THREADS, ITEMS>;
    __shared__ typename sorter::TempStorage room;
    const size_t first = size_t{blockIdx.x} * THREADS * ITEMS;
    Key keys[ITEMS];
    cub::LoadDirectBlockedVectorized(threadIdx.x, const_cast<Key *>(in) + first, keys);
    sorter(room).SortBlockedToStriped(keys);
    cub::StoreDirectStriped<THREADS>(threadIdx.x, out + first, keys);
}

bool is_plain(const job *work) {
    const sorting &own = state_of(work);
    return !own.shape.descending && own.out == OUT && !own.shape.no_keys && !own.extent.device_count &&
           !own.segments.margins && own.segments.marks == WT_I32;
}

// CUB is slow to compile, so each kind of sort takes only a few types.
baseline make(job *work) {
    const sorting &own = state_of(work);
    const int count = static_cast<int>(work->count);
    const int64_t payload = own.shape.values + own.shape.indices;
    const bool is_whole = own.shape.by == BY_WHOLE || (own.shape.by == BY_LENGTH && own.segments.count == 1);
    if (!is_plain(work) || own.shape.value_align || (payload && (payload != 4 || !is_whole)))
        return {};
    if (payload)
        return with_type<uint32_t, uint64_t, float>(
            own.type, [&](auto key) { return sort_pairs<decltype(key)>(count, own.shape.indices); });
    if (!is_whole)
        return with_type<float>(own.type, [=](auto key) { return sort_segments<decltype(key)>(work); });
    const auto keys_alone = [=](auto key) { return sort_keys<decltype(key)>(count); };
#if BENCH_DRAWS
    if (own.type == WT_U8 || own.type == WT_I16 || own.type == WT_F64)
        return with_type<uint8_t, int16_t, double>(own.type, keys_alone);
#endif
    return with_type<uint32_t, uint64_t, int64_t, float, __nv_bfloat16>(own.type, keys_alone);
}

baseline compose(job *work) {
    const sorting &own = state_of(work);
    const uint64_t length = own.segments.length, blocks = work->count / (THREADS * ITEMS);
    if (!is_plain(work) || own.type != WT_F32 || own.shape.values || own.shape.indices || own.shape.by != BY_LENGTH ||
        (length != 32 && length != 1024) || !blocks || work->count % (THREADS * ITEMS))
        return {};
    return {[=](baseline_args &args) {
        const auto kernel = length == 32 ? sort_rows_of_32<float> : sort_rows_of_1024<float>;
        if (args.scratch)
            kernel<<<blocks, THREADS, 0, args.stream>>>(args.array<const float>(IN), args.array<float>(OUT));
        else
            args.scratch_bytes = 1;
        return cudaGetLastError();
    }};
}

// CUB puts NaNs in another order, so no data has any.
std::string draw(dice &random, uint64_t &count) {
    count = std::min<uint64_t>(count, (1 << 27) - random.below(1 << 26)); // the reference is slow
    const std::string data = " data=" + random.pick({"normal", "uniform", "rising", "falling", "nearly", "equal", "two",
                                                     "few", "zipf", "range", "low", "period", "zeros"});
    const std::string length = " length=" + std::to_string(random.magnitude(20));
    switch (random.below(6)) {
    case 0:
        return "type=f32 by=length" + length + data;
    case 1:
        return "type=f32 by=offsets lengths=" + random.pick({"even", "random", "power", "mixed"}) + length + data;
    case 2:
    case 3:
        return "type=" + random.pick({"u32", "u64", "f32"}) + " " + random.pick({"values=4", "indices=4"}) + data;
    default:
        return "type=" + random.pick({"u8", "i16", "bf16", "u32", "f32", "u64", "i64", "f64"}) + data;
    }
}

const family_baselines registered("sort", CUB_VERSION, make, compose, draw);

} // namespace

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

// What goes with the keys: values, or indices, which count from the start of each segment.
template <class Value> class payload {
    device_numbers<Value> indices;
    bool of_indices;

    static std::vector<Value> number_items(job *work) {
        const keys_segments &cut = state_of(work).segments;
        const std::unique_ptr<uint64_t[], void (*)(void *)> bounds(keys_bounds(work, &cut), job_release);
        std::vector<Value> numbers(work->count);
        for (uint64_t segment = 0; segment < cut.count; segment++)
            std::iota(numbers.data() + bounds[segment], numbers.data() + bounds[segment + 1], 0);
        return numbers;
    }

  public:
    explicit payload(job *work)
        : indices([=] { return number_items(work); }), of_indices(state_of(work).shape.indices) {}

    const Value *in(const baseline_args &args) const {
        return of_indices ? indices.get() : args.array<const Value>(VALUES);
    }
    Value *out(const baseline_args &args) const {
        return args.array<Value>(of_indices ? OUT_INDICES : OUT_VALUES);
    }
};

template <class Key, bool DESCENDING = false> baseline sort_keys(int count) {
    baseline radix{[=](baseline_args &args) {
        if constexpr (DESCENDING)
            return cub::DeviceRadixSort::SortKeysDescending(args.scratch, args.scratch_bytes, args.array<const Key>(IN),
                                                            args.array<Key>(OUT), count, 0, 8 * sizeof(Key),
                                                            args.stream);
        else
            return cub::DeviceRadixSort::SortKeys(args.scratch, args.scratch_bytes, args.array<const Key>(IN),
                                                  args.array<Key>(OUT), count, 0, 8 * sizeof(Key), args.stream);
    }};
    return radix.offer(baseline{[=](baseline_args &args) {
        using order = std::conditional_t<DESCENDING, cuda::std::greater<Key>, cuda::std::less<Key>>;
        return cub::DeviceMergeSort::StableSortKeysCopy(args.scratch, args.scratch_bytes, args.array<const Key>(IN),
                                                        args.array<Key>(OUT), count, order{}, args.stream);
    }});
}

template <class Key, class Value> baseline sort_pairs(job *work) {
    const payload<Value> values(work);
    const int count = count_of(work);
    baseline radix{[=](baseline_args &args) {
        return cub::DeviceRadixSort::SortPairs(args.scratch, args.scratch_bytes, args.array<const Key>(IN),
                                               args.array<Key>(OUT), values.in(args), values.out(args), count, 0,
                                               8 * sizeof(Key), args.stream);
    }};
    return radix.offer(baseline{[=](baseline_args &args) {
        return cub::DeviceMergeSort::SortPairsCopy(args.scratch, args.scratch_bytes, args.array<const Key>(IN),
                                                   values.in(args), args.array<Key>(OUT), values.out(args), count,
                                                   cuda::std::less<Key>{}, args.stream);
    }});
}

template <class Key, bool PAIRS, bool RADIX>
cudaError_t call_segmented(baseline_args &args, [[maybe_unused]] const payload<uint32_t> &values, int count,
                           int segments, const int *offsets) {
    const Key *in = args.array<const Key>(IN);
    Key *out = args.array<Key>(OUT);
    if constexpr (RADIX && PAIRS)
        return cub::DeviceSegmentedRadixSort::SortPairs(args.scratch, args.scratch_bytes, in, out, values.in(args),
                                                        values.out(args), count, segments, offsets, offsets + 1, 0,
                                                        8 * sizeof(Key), args.stream);
    else if constexpr (RADIX)
        return cub::DeviceSegmentedRadixSort::SortKeys(args.scratch, args.scratch_bytes, in, out, count, segments,
                                                       offsets, offsets + 1, 0, 8 * sizeof(Key), args.stream);
    else if constexpr (PAIRS)
        return cub::DeviceSegmentedSort::StableSortPairs(args.scratch, args.scratch_bytes, in, out, values.in(args),
                                                         values.out(args), count, segments, offsets, offsets + 1,
                                                         args.stream);
    else
        return cub::DeviceSegmentedSort::StableSortKeys(args.scratch, args.scratch_bytes, in, out, count, segments,
                                                        offsets, offsets + 1, args.stream);
}

template <class Key, bool PAIRS> baseline sort_segments(job *work) {
    const keys_segments &cut = state_of(work).segments;
    const int count = static_cast<int>(work->count), segments = static_cast<int>(cut.count);
    const payload<uint32_t> values(work);
    const device_numbers<int> row_starts([=] {
        std::vector<int> starts(segments + 1);
        for (int row = 0; row <= segments; row++)
            starts[row] = static_cast<int>(std::min<uint64_t>(row * cut.length, count));
        return starts;
    });
    const auto by = [=](auto call) {
        return baseline{[=](baseline_args &args) {
            return call(args, values, count, segments,
                        cut.by == BY_LENGTH ? row_starts.get() : args.array<const int>(OFFSETS));
        }};
    };
    return by(call_segmented<Key, PAIRS, true>).offer(by(call_segmented<Key, PAIRS, false>));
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
    return own.out == OUT && !own.shape.no_keys && !own.shape.value_align && !own.segments.margins &&
           own.segments.marks == WT_I32 && (own.shape.by == BY_WHOLE || !own.extent.device_count);
}

// CUB is slow to compile, so each kind of sort takes only a few types.
baseline make(job *work) {
    const sorting &own = state_of(work);
    const int64_t bytes = own.shape.values + own.shape.indices;
    const bool is_whole = own.shape.by == BY_WHOLE || (own.shape.by == BY_LENGTH && own.segments.count == 1);
    const auto keys_alone = [=](auto key) { return sort_keys<decltype(key)>(count_of(work)); };
    const auto pairs = [=](auto key) { return sort_pairs<decltype(key), uint32_t>(work); };
    if (!is_plain(work) || (own.shape.values && own.shape.indices))
        return {};
#if BENCH_DRAWS
    if (own.shape.descending)
        return is_whole && !bytes && own.type == WT_F32 ? sort_keys<float, true>(count_of(work)) : baseline{};
    if (!is_whole && bytes == 4 && own.type == WT_F32)
        return sort_segments<float, true>(work);
    if (is_whole && bytes == 8 && own.type == WT_U32)
        return sort_pairs<uint32_t, uint64_t>(work);
    if (is_whole && bytes == 4 && own.type == WT_BF16)
        return pairs(__nv_bfloat16{});
    if (is_whole && !bytes && (own.type == WT_U8 || own.type == WT_I16 || own.type == WT_F64))
        return with_type<uint8_t, int16_t, double>(own.type, keys_alone);
#endif
    if (own.shape.descending || (bytes && (bytes != 4 || !is_whole)))
        return {};
    if (bytes)
        return with_type<uint32_t, uint64_t, float>(own.type, pairs);
    if (!is_whole)
        return own.type == WT_F32 ? sort_segments<float, false>(work) : baseline{};
    return with_type<uint32_t, uint64_t, int64_t, float, __nv_bfloat16>(own.type, keys_alone);
}

baseline compose(job *work) {
    const sorting &own = state_of(work);
    const uint64_t length = own.segments.length, blocks = work->count / (THREADS * ITEMS);
    if (!is_plain(work) || own.shape.descending || own.type != WT_F32 || own.shape.values || own.shape.indices ||
        own.shape.by != BY_LENGTH || (length != 32 && length != 1024) || !blocks || work->count % (THREADS * ITEMS))
        return {};
    return launching([=](baseline_args &args) {
        const auto kernel = length == 32 ? sort_rows_of_32<float> : sort_rows_of_1024<float>;
        kernel<<<blocks, THREADS, 0, args.stream>>>(args.array<const float>(IN), args.array<float>(OUT));
    });
}

// CUB puts NaNs in another order, so no data has any.
std::string draw(dice &random, uint64_t &count) {
    if (count > 1 << 28) // the reference takes 32 bytes an item
        count = random.magnitude(28);
    const std::string data = " data=" + random.pick({"normal", "uniform", "rising", "falling", "nearly", "equal", "two",
                                                     "few", "zipf", "range", "low", "period", "zeros"});
    const std::string length = " length=" + std::to_string(random.magnitude(20));
    const std::string moved = random.pick({" values=4", " indices=4"}), of_segments = random.below(2) ? "" : moved;
    const std::string whole = data + draw_device_count(random);
    switch (random.below(7)) {
    case 0:
        return "type=f32 by=length" + length + of_segments + data;
    case 1:
        return "type=f32 by=offsets lengths=" + random.pick({"even", "random", "power", "mixed"}) + length +
               of_segments + data;
    case 2:
    case 3:
        return "type=" + random.pick({"bf16", "u32", "u64", "f32"}) + moved + whole;
    case 4:
        return random.pick({"type=u32 values=8", "type=u32 indices=8", "type=f32 descending=1"}) + whole;
    default:
        return "type=" + random.pick({"u8", "i16", "bf16", "u32", "f32", "u64", "i64", "f64"}) + whole;
    }
}

const family_baselines registered("sort", CUB_VERSION, make, compose, draw);

} // namespace

// The select family's jobs, done with cub::DeviceSelect and cub::DevicePartition.
#include "tune/bench/cub/types.cuh"

extern "C" {
#include "tune/workloads/select/selection.h"
}

#include <cub/device/device_partition.cuh>
#include <cub/device/device_run_length_encode.cuh>
#include <cub/device/device_select.cuh>
#include <cub/version.cuh>

#include <cstring>

namespace {

template <class T> struct below {
    T limit;
    __device__ bool operator()(const T &x) const {
        return x < limit;
    }
};

// For the functions that take (scratch, scratch_bytes, in, ..., stream), where `...` may use `out`, `kept` and `count`.
#define CALL(function, ...)                                                                                            \
    baseline {                                                                                                         \
        [=, count = count_of(work)](baseline_args &args) {                                                             \
            T *const out = args.array<T>(OUT);                                                                         \
            auto *const kept = args.array<uint64_t>(OUT_COUNT);                                                        \
            return cub::function(args.scratch, args.scratch_bytes, args.array<const T>(IN), __VA_ARGS__, args.stream); \
        }                                                                                                              \
    }

template <class T> below<T> test_of(job *work) {
    below<T> test;
    std::memcpy(static_cast<void *>(&test.limit), &static_cast<const selection *>(work->state)->value, sizeof(T));
    return test;
}

template <class T> baseline select_if(job *work, T) {
    const below<T> test = test_of<T>(work);
    return CALL(DeviceSelect::If, out, kept, count, test);
}

template <class T> baseline partition_if(job *work, T) {
    const below<T> test = test_of<T>(work);
    return CALL(DevicePartition::If, out, kept, count, test);
}

template <class T> baseline flagged(job *work, T) {
    return CALL(DeviceSelect::Flagged, args.array<const uint8_t>(MARKS), out, kept, count);
}

template <class T> baseline unique(job *work, T) {
    return CALL(DeviceSelect::Unique, out, kept, count);
}

// CUB is slow to compile, so the draws take one type of each size, and floats.
template <class... Types, class Make> baseline with_select_type(wt_type type, Make make) {
    if constexpr (BENCH_DRAWS)
        return with_type<uint8_t, int16_t, int32_t, float, int64_t>(type, make);
    else
        return with_type<Types...>(type, make);
}

#if BENCH_DRAWS
template <class T> struct valid_and_below {
    const T *in;
    below<T> test;
    validity_bits valid;
    __device__ bool operator()(unsigned index) const {
        return test(in[index]) & valid(index);
    }
};

// SELECTION_WHERE
template <class T> struct passes_where {
    const T *in;
    uint32_t limit;
    __device__ bool operator()(unsigned index) const {
        return (reinterpret_cast<const uint8_t *>(in + index)[sizeof(T) - 1] < limit) != (index % 97 == 3);
    }
};

// Tests that need an item's index make flags of it.
template <class T> baseline by_index(job *work, T) {
    const selection *own = static_cast<const selection *>(work->state);
    const below<T> test = test_of<T>(work);
    const auto items = [](const baseline_args &args) { return args.array<const T>(IN); };
    if (own->shape.test == TEST_WHERE)
        return CALL(DeviceSelect::Flagged, counted(passes_where<T>{items(args), own->limit}), out, kept, count);
    if (own->shape.test == TEST_MASK)
        return CALL(DeviceSelect::Flagged,
                    counted(validity_bits(args.array<const uint8_t>(MARKS), own->shape.first_bit)), out, kept, count);
    if (own->extent.nullable)
        return CALL(DeviceSelect::Flagged, counted(valid_and_below<T>{items(args), test, {args, own->extent}}), out,
                    kept, count);
    return {[=, count = count_of(work)](baseline_args &args) {
        return cub::DeviceSelect::FlaggedIf(args.scratch, args.scratch_bytes, thrust::counting_iterator<uint32_t>(0),
                                            items(args), args.array<uint32_t>(OUT_NUMBERS),
                                            args.array<uint64_t>(OUT_COUNT), count, test, args.stream);
    }};
}

template <class T> baseline runs(job *work, T) {
    if (work->arrays[VALUES].name)
        return CALL(DeviceSelect::UniqueByKey, args.array<const uint32_t>(VALUES), out,
                    args.array<uint32_t>(OUT_VALUES), kept, count);
    return CALL(DeviceRunLengthEncode::Encode, out, args.array<uint32_t>(OUT_NUMBERS), kept, count);
}

// One option at a time.
baseline with_option(job *work, const selection &own) {
    const select_shape &shape = own.shape;
    const int options = (shape.test == TEST_WHERE || shape.test == TEST_MASK) + (own.extent.nullable > 0) +
                        (shape.indices > 0) + (shape.lengths > 0) + (shape.values > 0);
    if (options != 1 || shape.rejects || shape.test == TEST_FLAGS || (shape.indices > 0) != (shape.no_items > 0) ||
        (shape.indices | shape.lengths | shape.values | 4) != 4)
        return {};
    if (shape.test == TEST_UNIQUE)
        return with_type<int32_t, int64_t>(own.type, [=](auto item) { return runs(work, item); });
    return with_type<int16_t, float>(own.type, [=](auto item) { return by_index(work, item); });
}
#else
baseline with_option(job *, const selection &) {
    return {};
}
#endif

baseline make(job *work) {
    const selection &own = *static_cast<const selection *>(work->state);
    if (work->arrays[OUT_REJECTED].name || work->arrays[OUT_MASK].name || own.equal || own.out != OUT ||
        own.compare > WT_LESS)
        return {};
    if (work->arrays[OUT_NUMBERS].name || work->arrays[VALUES].name || own.extent.nullable || own.where ||
        own.shape.test == TEST_MASK)
        return with_option(work, own);
    if (own.shape.no_items)
        return {};
    if (own.compare == WT_LESS && own.shape.rejects)
        return with_select_type<int32_t>(own.type, [=](auto item) { return partition_if(work, item); });
    if (own.compare == WT_LESS)
        return with_select_type<uint8_t, int32_t, int64_t>(own.type, [=](auto item) { return select_if(work, item); });
    if (own.shape.test == TEST_FLAGS && !own.shape.rejects)
        return with_select_type<int32_t>(own.type, [=](auto item) { return flagged(work, item); });
    if (own.shape.test == TEST_UNIQUE)
        return with_select_type<int32_t>(own.type, [=](auto item) { return unique(work, item); });
    return {};
}

std::string draw(dice &random, uint64_t &) {
    std::string spec = "type=" + random.pick({"u8", "i16", "i32", "f32", "i64"}) + " ";
    spec += random.below(3) == 0
                ? random.pick({"test=compare", "test=compare", "test=flags", "rejects=back", "test=unique"})
                : random.pick({"nullable=1", "test=where", "test=mask", "indices=4 no_items=1", "test=unique lengths=4",
                               "test=unique values=4"});
    spec += draw_device_count(random);
    return spec + " keep=" + random.pick({"0", "1", "10", "30", "50", "70", "90", "99", "100"}) +
           " run=" + std::to_string(random.magnitude(10)) + " data=" + random.pick({"random", "random", "bursts"});
}

const family_baselines registered("select", CUB_VERSION, make, nullptr, draw);

} // namespace

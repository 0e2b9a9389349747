// The select family's jobs, done with cub::DeviceSelect and cub::DevicePartition.
#include "tune/bench/cub/types.cuh"

extern "C" {
#include "tune/workloads/select/selection.h"
}

#include <cub/device/device_partition.cuh>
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
        [=, count = static_cast<int>(work->count)](baseline_args &args) {                                              \
            T *const out = args.array<T>(OUT);                                                                         \
            auto *const kept = args.array<uint64_t>(OUT_COUNT);                                                        \
            return cub::function(args.scratch, args.scratch_bytes, args.array<const T>(IN), __VA_ARGS__, args.stream); \
        }                                                                                                              \
    }

template <class T> below<T> test_of(const job *work) {
    below<T> test;
    std::memcpy(static_cast<void *>(&test.limit), &static_cast<const selection *>(work->state)->value, sizeof(T));
    return test;
}

template <class T> baseline select_if(const job *work, T) {
    const below<T> test = test_of<T>(work);
    return CALL(DeviceSelect::If, out, kept, count, test);
}

template <class T> baseline partition_if(const job *work, T) {
    const below<T> test = test_of<T>(work);
    return CALL(DevicePartition::If, out, kept, count, test);
}

template <class T> baseline flagged(const job *work, T) {
    return CALL(DeviceSelect::Flagged, args.array<const uint8_t>(MARKS), out, kept, count);
}

template <class T> baseline unique(const job *work, T) {
    return CALL(DeviceSelect::Unique, out, kept, count);
}

// CUB is slow to compile, so the draws take one type of each size, and floats.
template <class... Types, class Make> baseline with_select_type(wt_type type, Make make) {
    if constexpr (BENCH_DRAWS)
        return with_type<uint8_t, int16_t, int32_t, float, int64_t>(type, make);
    else
        return with_type<Types...>(type, make);
}

baseline make(job *work) {
    const selection &own = *static_cast<const selection *>(work->state);
    for (const int slot : {+OUT_REJECTED, +OUT_NUMBERS, +OUT_MASK, +VALUES, +SLOT_VALIDITY, +SLOT_DEVICE_COUNT})
        if (work->arrays[slot].name)
            return {};
    if (!work->arrays[OUT].name || own.equal)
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
    const std::string spec = "type=" + random.pick({"u8", "i16", "i32", "f32", "i64"}) + " " +
                             random.pick({"test=compare", "test=compare", "test=flags", "rejects=back", "test=unique"});
    return spec + " keep=" + random.pick({"0", "1", "10", "30", "50", "70", "90", "99", "100"}) +
           " run=" + std::to_string(random.magnitude(10)) + " data=" + random.pick({"random", "random", "bursts"});
}

const family_baselines registered("select", CUB_VERSION, make, nullptr, draw);

} // namespace

// CUB has no call that groups unsorted rows, so the aggregate family's jobs are compositions of its calls: a reduce of
// one-hot vectors for a few groups, atomics under cub::DeviceFor, and a sort with a reduce by key.
#include "tune/bench/cub/types.cuh"

extern "C" {
#include "tune/workloads/aggregate/query.h"
}

#include <cub/device/device_for.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/version.cuh>

#include <cuda/std/functional>
#include <thrust/iterator/counting_iterator.h>

#if CUB_VERSION >= 300100
#include <cuda/iterator>
using cuda::make_tabulate_output_iterator;
#else
#include <thrust/iterator/tabulate_output_iterator.h>
using thrust::make_tabulate_output_iterator;
#endif

#include <algorithm>

namespace {

template <class T, int COUNT> struct totals {
    T at[COUNT];

    __device__ totals operator+(totals other) const {
        for (int k = 0; k < COUNT; k++)
            other.at[k] += at[k];
        return other;
    }
};

template <class Total, class Out, class OfRow>
cudaError_t sum_rows(baseline_args &args, Out out, int count, OfRow of_row) {
    return cub::DeviceReduce::TransformReduce(args.scratch, args.scratch_bytes, thrust::counting_iterator<int>(0), out,
                                              count, cuda::std::plus<>{}, of_row, Total{}, args.stream);
}

// ---- Sums of one column by a key, or by a sample's bin

struct by_key {
    using item = int;
    __device__ int operator()(int key) const {
        return key;
    }
};

struct by_bin {
    using item = float;
    float scale;
    int last;
    __device__ int operator()(float sample) const {
        return min(static_cast<int>(sample * scale), last);
    }
};

constexpr int ONE_HOT_GROUPS = 8;
using one_hot = totals<float, ONE_HOT_GROUPS>;

struct one_hot_row {
    const int *keys;
    const float *values;
    __device__ one_hot operator()(int row) const {
        const int key = keys[row];
        const float value = values[row];
        one_hot made;
        for (int group = 0; group < ONE_HOT_GROUPS; group++)
            made.at[group] = key == group ? value : 0;
        return made;
    }
};

baseline by_one_hot(int count) {
    return {[=](baseline_args &args) {
        return sum_rows<one_hot>(args, args.array<one_hot>(SLOT_RESULTS), count,
                                 one_hot_row{args.array<const int>(0), args.array<const float>(1)});
    }};
}

template <class Group> struct add_row {
    const typename Group::item *keys;
    const float *values;
    float *out;
    Group group;
    __device__ void operator()(int row) const {
        atomicAdd(out + group(keys[row]), values[row]);
    }
};

template <class Group> baseline by_atomics(int count, int groups, Group group) {
    return {[=](baseline_args &args) {
        float *out = args.array<float>(SLOT_RESULTS);
        if (const cudaError_t error =
                args.scratch ? cudaMemsetAsync(out, 0, sizeof *out * groups, args.stream) : cudaSuccess)
            return error;
        const add_row<Group> add = {args.array<const typename Group::item>(0), args.array<const float>(1), out, group};
        return cub::DeviceFor::Bulk(args.scratch, args.scratch_bytes, count, add, args.stream);
    }};
}

template <class Group> struct write_key {
    const typename Group::item *items;
    unsigned *keys;
    Group group;
    __device__ void operator()(int row) const {
        keys[row] = group(items[row]);
    }
};

struct place_sum {
    const unsigned *keys;
    const float *sums;
    const int *runs;
    float *out;
    __device__ void operator()(int run) const {
        if (run < *runs)
            out[keys[run]] = sums[run];
    }
};

// Only the keys' bits that `groups` needs are sorted.
template <class Group> baseline by_sorting(int count, int groups, Group group) {
    return {[=](baseline_args &args) {
        const int bits = groups > 1 ? 32 - __builtin_clz(groups - 1) : 1;
        const size_t column_bytes = (4 * size_t{1} * count + 255) / 256 * 256, own_bytes = 4 * column_bytes + 256;
        const auto column = [&](int k) { return static_cast<char *>(args.scratch) + k * column_bytes; };
        auto *keys = reinterpret_cast<unsigned *>(column(0)), *sorted_keys = reinterpret_cast<unsigned *>(column(1));
        auto *sums = reinterpret_cast<float *>(column(2)), *sorted_values = reinterpret_cast<float *>(column(3));
        auto *runs = reinterpret_cast<int *>(column(4));
        constexpr bool has_keys = std::is_same_v<Group, by_key>;
        void *rest = args.scratch ? column(4) + 256 : nullptr;
        size_t sort_bytes = args.scratch_bytes - own_bytes, reduce_bytes = sort_bytes;
        float *out = args.array<float>(SLOT_RESULTS);

        cudaError_t error = rest ? cudaMemsetAsync(out, 0, sizeof *out * groups, args.stream) : cudaSuccess;
        if (rest && !error && !has_keys)
            error = cub::DeviceFor::Bulk(
                count, write_key<Group>{args.array<const typename Group::item>(0), keys, group}, args.stream);
        if (!error)
            error = cub::DeviceRadixSort::SortPairs(rest, sort_bytes, has_keys ? args.array<const unsigned>(0) : keys,
                                                    sorted_keys, args.array<const float>(1), sorted_values, count, 0,
                                                    bits, args.stream);
        if (!error)
            error = cub::DeviceReduce::ReduceByKey(rest, reduce_bytes, sorted_keys, keys, sorted_values, sums, runs,
                                                   cuda::std::plus<>{}, count, args.stream);
        if (!rest)
            args.scratch_bytes = own_bytes + std::max(sort_bytes, reduce_bytes);
        else if (!error)
            error = cub::DeviceFor::Bulk(std::min(count, groups), place_sum{keys, sums, runs, out}, args.stream);
        return error;
    }};
}

// Atomics on a few addresses take seconds on large inputs, so there they are not timed.
template <class Group> baseline sums_by(const job *work, const query &own, Group group) {
    const int count = static_cast<int>(work->count), groups = static_cast<int>(own.groups);
    baseline made = by_sorting(count, groups, group);
    made.inexact = "floats are summed in f32, and by atomics in any order";
    if (count <= 1 << 22 || (groups >= 1000 && own.keys == KEYS_UNIFORM))
        made.offer(by_atomics(count, groups, group));
    if (own.kind == QUERY_PLAIN && groups == ONE_HOT_GROUPS)
        made.offer(by_one_hot(count));
    return made;
}

// ---- TPC-H

struct line_items {
    const int *ship_date;
    const double *discount, *quantity, *price, *tax;
    const uint8_t *return_flag, *line_status;

    explicit line_items(const baseline_args &args)
        : ship_date(args.array<int>(SHIP_DATE)), discount(args.array<double>(DISCOUNT)),
          quantity(args.array<double>(QUANTITY)), price(args.array<double>(PRICE)), tax(args.array<double>(TAX)),
          return_flag(args.array<uint8_t>(RETURN_FLAG)), line_status(args.array<uint8_t>(LINE_STATUS)) {}
};

// With SKIPS, a column is loaded only for the rows that have passed the tests before it.
template <bool SKIPS> struct q6_row : line_items {
    using line_items::line_items;
    __device__ double operator()(int row) const {
        const bool in_year = ship_date[row] >= Q6_FIRST_DAY && ship_date[row] < Q6_END_DAY;
        if (SKIPS && !in_year)
            return 0;
        const double off = discount[row];
        if (SKIPS)
            return off >= 0.045 && off < 0.075 && quantity[row] < 24 ? price[row] * off : 0;
        const double revenue = price[row] * off;
        return (in_year & (off >= 0.045) & (off < 0.075) & (quantity[row] < 24)) ? revenue : 0;
    }
};

template <bool SKIPS> baseline q6(int count) {
    return {[=](baseline_args &args) {
        return sum_rows<double>(args, args.array<double>(SLOT_RESULTS), count, q6_row<SKIPS>(args));
    }};
}

constexpr int Q1_GROUPS = 6, Q1_AGGREGATES = 6;

// So many of Q1's aggregates from FIRST on, for every group. The count is the last.
template <int FIRST, int COUNT> struct q1_part : line_items {
    using total = totals<double, Q1_GROUPS * COUNT>;
    void *out[COUNT];

    explicit q1_part(const baseline_args &args) : line_items(args) {
        std::copy_n(args.arrays + SLOT_RESULTS + FIRST, COUNT, out);
    }

    __device__ total operator()(int row) const {
        const int own = ship_date[row] <= Q1_LAST_DAY ? 2 * return_flag[row] + line_status[row] : -1;
        const double paid = price[row] * (1 - discount[row]);
        const double values[Q1_AGGREGATES] = {quantity[row], price[row], paid, paid * (1 + tax[row]), discount[row], 1};
        total made;
#pragma unroll
        for (int k = 0; k < Q1_GROUPS * COUNT; k++)
            made.at[k] = k % Q1_GROUPS == own ? values[FIRST + k / Q1_GROUPS] : 0;
        return made;
    }

    __device__ void operator()(ptrdiff_t, const total &sums) const {
#pragma unroll
        for (int k = 0; k < Q1_GROUPS * COUNT; k++)
            if (FIRST + k / Q1_GROUPS == Q1_AGGREGATES - 1)
                static_cast<uint64_t *>(out[k / Q1_GROUPS])[k % Q1_GROUPS] = static_cast<uint64_t>(sums.at[k]);
            else
                static_cast<double *>(out[k / Q1_GROUPS])[k % Q1_GROUPS] = sums.at[k];
    }
};

// Narrower vectors take more passes, but fewer registers.
template <int COUNT, int FIRST = 0> cudaError_t q1_passes(baseline_args &args, int count) {
    const q1_part<FIRST, COUNT> part(args);
    const cudaError_t error =
        sum_rows<typename q1_part<FIRST, COUNT>::total>(args, make_tabulate_output_iterator(part), count, part);
    if constexpr (FIRST + COUNT < Q1_AGGREGATES)
        return error ? error : q1_passes<COUNT, FIRST + COUNT>(args, count);
    else
        return error;
}

template <int COUNT> baseline q1(int count) {
    return {[=](baseline_args &args) { return q1_passes<COUNT>(args, count); }};
}

baseline compose(job *work) {
    const query &own = *static_cast<const query *>(work->state);
    const int count = static_cast<int>(work->count), groups = static_cast<int>(own.groups);
    if (work->arrays[SLOT_DEVICE_COUNT].name || work->arrays[SLOT_VALIDITY].name || work->arrays[SLOT_EDGES].name)
        return {};
    const wt_type result = own.aggregates[0].type;
    if (own.kind == QUERY_Q6 && result == WT_F64)
        return q6<true>(count).offer(q6<false>(count));
    if (own.kind == QUERY_Q1 && result == WT_F64)
        return q1<6>(count).offer(q1<3>(count));
    if (own.aggregates[0].op != WT_SUM || result != WT_F32 || own.columns[1].type != WT_F32 || own.keys == KEYS_STRAY)
        return {};
    if (own.kind == QUERY_PLAIN && own.columns[0].type == WT_I32)
        return sums_by(work, own, by_key{});
    if (own.kind == QUERY_WEIGHTED && own.columns[0].type == WT_F32 && !own.accumulate)
        return sums_by(work, own, by_bin{static_cast<float>(groups / own.bins.upper), groups - 1});
    return {};
}

baseline no_call(job *) {
    return {};
}

std::string draw(dice &random, uint64_t &) {
    const std::string query = random.pick({"plain", "plain", "plain", "plain", "plain", "weighted", "q1", "q6"});
    if (query[0] == 'q')
        return "query=" + query;
    return "query=" + query + " groups=" + std::to_string(random.magnitude(query == "plain" ? 24 : 16)) +
           " data=" + random.pick({"uniform", "uniform", "zipf", "zipf", "rising", "equal"});
}

const family_baselines registered("aggregate", CUB_VERSION, no_call, compose, draw);

} // namespace

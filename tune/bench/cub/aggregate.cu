// CUB has no call that groups unsorted rows, so the aggregate family's jobs are compositions of its calls: a reduce of
// one-hot vectors for a few groups, atomics under cub::DeviceFor, and a sort with a reduce by key.
#include "tune/bench/cub/types.cuh"

extern "C" {
#include "tune/workloads/aggregate/query.h"
}

#include <cub/device/device_for.cuh>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/version.cuh>

#include <cuda/functional>
#include <cuda/std/functional>

#if CUB_VERSION >= 300100
#include <cuda/iterator>
using cuda::make_tabulate_output_iterator;
#else
#include <thrust/iterator/tabulate_output_iterator.h>
using thrust::make_tabulate_output_iterator;
#endif

#include <algorithm>

namespace {

const query &query_of(const job *work) {
    return *static_cast<const query *>(work->state);
}

int groups_of(const job *work) {
    return static_cast<int>(query_of(work).groups);
}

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

// ---- One aggregate of one column, by a key or by a sample's bin

// These give a row's group, or if they drop the row, the number of groups.
struct by_key {
    static constexpr bool drops = false;
    const int *keys;

    by_key(const baseline_args &args, const job *) : keys(args.array<const int>(0)) {}
    __device__ int operator()(int row) const {
        return keys[row];
    }
};

struct by_bin {
    static constexpr bool drops = false;
    const float *samples;
    float scale;
    int last;

    by_bin(const baseline_args &args, const job *work)
        : samples(args.array<const float>(0)), scale(static_cast<float>(groups_of(work) / query_of(work).bins.upper)),
          last(groups_of(work) - 1) {}
    __device__ int operator()(int row) const {
        return min(static_cast<int>(samples[row] * scale), last);
    }
};

// Each operator starts from zero bytes.
template <class T> struct summing {
    using value = T;
    using combine = cuda::std::plus<>;
    __device__ static void add(T *total, const T *x) {
        atomicAdd(total, *x);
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

struct write_groups {
    float *out;
    int groups;
    __device__ void operator()(ptrdiff_t, const one_hot &sums) const {
#pragma unroll
        for (int group = 0; group < ONE_HOT_GROUPS; group++)
            if (group < groups)
                out[group] = sums.at[group];
    }
};

baseline by_one_hot(int count, int groups) {
    return {[=](baseline_args &args) {
        return sum_rows<one_hot>(args,
                                 make_tabulate_output_iterator(write_groups{args.array<float>(SLOT_RESULTS), groups}),
                                 count, one_hot_row{args.array<const int>(0), args.array<const float>(1)});
    }};
}

template <class Op, class Group> struct add_row {
    Group group_of;
    const typename Op::value *values;
    typename Op::value *out;
    int groups;
    __device__ void operator()(int row) const {
        const int group = group_of(row);
        if (!Group::drops || group < groups)
            Op::add(out + group, values + row);
    }
};

// Atomics on a few addresses take seconds on large inputs, so there they are not timed.
template <class Op, class Group> baseline by_atomics(job *work) {
    const int count = count_of(work), groups = groups_of(work);
    const key_kind keys = query_of(work).keys;
    if (count > 1 << 22 && (groups < 1000 || keys == KEYS_ZIPF || keys == KEYS_EQUAL))
        return {};
    return {[=](baseline_args &args) {
        auto *out = args.array<typename Op::value>(SLOT_RESULTS);
        if (const cudaError_t error =
                args.scratch ? cudaMemsetAsync(out, 0, sizeof *out * groups, args.stream) : cudaSuccess)
            return error;
        const add_row<Op, Group> add = {{args, work}, args.array<const typename Op::value>(1), out, groups};
        return cub::DeviceFor::Bulk(args.scratch, args.scratch_bytes, count, add, args.stream);
    }};
}

template <class Group> struct write_key {
    Group group_of;
    unsigned *keys;
    __device__ void operator()(int row) const {
        keys[row] = group_of(row);
    }
};

template <class T> struct place_total {
    const unsigned *keys;
    const T *of_runs;
    const int *runs;
    T *out;
    unsigned groups;
    __device__ void operator()(int run) const {
        if (run < *runs && keys[run] < groups)
            out[keys[run]] = of_runs[run];
    }
};

// Only the keys' bits that the groups need are sorted.
template <class Op, class Group> baseline by_sorting(job *work) {
    using T = typename Op::value;
    const int count = count_of(work), groups = groups_of(work), bits = 32 - __builtin_clz((groups - !Group::drops) | 1);
    const size_t column_bytes = (sizeof(T) * count + 255) / 256 * 256;
    const auto steps = [=](baseline_args &rest, void *room) {
        const auto column = [&](int k) { return room ? static_cast<char *>(room) + k * column_bytes : nullptr; };
        auto *keys = reinterpret_cast<unsigned *>(column(0)), *sorted_keys = reinterpret_cast<unsigned *>(column(1));
        auto *of_runs = reinterpret_cast<T *>(column(2)), *sorted_values = reinterpret_cast<T *>(column(3));
        auto *runs = reinterpret_cast<int *>(column(4));
        constexpr bool has_keys = std::is_same_v<Group, by_key>;
        size_t sort_bytes = rest.scratch_bytes, reduce_bytes = sort_bytes;
        T *out = rest.array<T>(SLOT_RESULTS);

        cudaError_t error = room ? cudaMemsetAsync(out, 0, sizeof *out * groups, rest.stream) : cudaSuccess;
        if (room && !error && !has_keys)
            error = cub::DeviceFor::Bulk(count, write_key<Group>{{rest, work}, keys}, rest.stream);
        if (!error)
            error = cub::DeviceRadixSort::SortPairs(rest.scratch, sort_bytes,
                                                    has_keys ? rest.array<const unsigned>(0) : keys, sorted_keys,
                                                    rest.array<const T>(1), sorted_values, count, 0, bits, rest.stream);
        if (!error)
            error = cub::DeviceReduce::ReduceByKey(rest.scratch, reduce_bytes, sorted_keys, keys, sorted_values,
                                                   of_runs, runs, typename Op::combine{}, count, rest.stream);
        rest.scratch_bytes = std::max(sort_bytes, reduce_bytes);
        const place_total<T> place = {keys, of_runs, runs, out, static_cast<unsigned>(groups)};
        return room && !error ? cub::DeviceFor::Bulk(std::min(count, groups), place, rest.stream) : error;
    };
    return {[=](baseline_args &args) { return with_room(args, 4 * column_bytes + sizeof(int), steps); }};
}

template <class Op, class Group> baseline totals_by(job *work) {
    baseline made = by_sorting<Op, Group>(work).offer(by_atomics<Op, Group>(work));
    if (std::is_floating_point_v<typename Op::value>)
        made.inexact = "floats are summed in their own type, and by atomics in any order";
    if (std::is_same_v<Op, summing<float>> && std::is_same_v<Group, by_key> && groups_of(work) <= ONE_HOT_GROUPS)
        made.offer(by_one_hot(count_of(work), groups_of(work)));
    return made;
}

#if BENCH_DRAWS
struct by_valid_key : by_key {
    static constexpr bool drops = true;
    validity_bits valid_key, valid_value;
    int groups;

    by_valid_key(const baseline_args &args, const job *work)
        : by_key(args, work), valid_key(args.array<const uint8_t>(bitmap_slot(0)), first_bit_of(work, 0)),
          valid_value(args.array<const uint8_t>(bitmap_slot(1)), first_bit_of(work, 1)), groups(groups_of(work)) {}
    __device__ int operator()(int row) const {
        const int key = keys[row];
        return valid_key(row) & valid_value(row) ? key : groups;
    }
};

struct greatest {
    using value = uint32_t;
    using combine = cuda::maximum<>;
    __device__ static void add(uint32_t *total, const uint32_t *x) {
        atomicMax(total, *x);
    }
};

struct counting {
    using value = uint32_t;
    __device__ static void add(uint32_t *total, const uint32_t *) {
        atomicAdd(total, 1);
    }
};

// CUB's histogram keeps every bin for each block, so many groups are counted by atomics alone.
baseline counts(job *work) {
    baseline made = by_atomics<counting, by_key>(work);
    if (groups_of(work) <= 1 << 18)
        made.offer(baseline{[count = count_of(work), groups = groups_of(work)](baseline_args &args) {
            return cub::DeviceHistogram::HistogramEven(args.scratch, args.scratch_bytes, args.array<const int>(0),
                                                       args.array<unsigned>(SLOT_RESULTS), groups + 1, 0, groups, count,
                                                       args.stream);
        }});
    return made;
}

baseline drawn_only(job *work, wt_op op, wt_type type) {
    if (query_of(work).columns[0].nullable)
        return op == WT_SUM && type == WT_F32 ? totals_by<summing<float>, by_valid_key>(work) : baseline{};
    if (op == WT_SUM)
        return with_type<uint32_t, double>(type,
                                           [=](auto item) { return totals_by<summing<decltype(item)>, by_key>(work); });
    return type != WT_U32   ? baseline{}
           : op == WT_MAX   ? totals_by<greatest, by_key>(work)
           : op == WT_COUNT ? counts(work)
                            : baseline{};
}
#else
baseline drawn_only(job *, wt_op, wt_type) {
    return {};
}
#endif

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
    const query &own = query_of(work);
    const int count = count_of(work);
    const wt_op op = own.aggregates[0].op;
    const wt_type result = own.aggregates[0].type;
    if (own.kind == QUERY_Q6 && result == WT_F64)
        return q6<true>(count).offer(q6<false>(count));
    if (own.kind == QUERY_Q1 && result == WT_F64)
        return q1<6>(count).offer(q1<3>(count));
    if (!own.groups || own.columns[1].type != result || own.keys == KEYS_STRAY || work->arrays[SLOT_EDGES].name)
        return {};
    const bool sums_floats = op == WT_SUM && result == WT_F32 && !own.columns[0].nullable;
    if (own.kind == QUERY_PLAIN && own.columns[0].type == WT_I32)
        return sums_floats ? totals_by<summing<float>, by_key>(work) : drawn_only(work, op, result);
    if (own.kind == QUERY_WEIGHTED && own.columns[0].type == WT_F32 && !own.accumulate && sums_floats)
        return totals_by<summing<float>, by_bin>(work);
    return {};
}

baseline no_call(job *) {
    return {};
}

std::string draw(dice &random, uint64_t &) {
    const std::string query = random.pick({"plain", "plain", "plain", "plain", "plain", "weighted", "q1", "q6"});
    std::string spec = "query=" + query + draw_device_count(random);
    if (query[0] == 'q')
        return spec;
    if (query == "plain")
        spec += random.pick(
            {"", "", " nullable=1", " type=f64", " type=u32", " op=max type=u32", " op=count type=u32 out=u32"});
    spec += " groups=" + std::to_string(random.magnitude(query == "plain" ? 24 : 16));
    return spec + " data=" + random.pick({"uniform", "uniform", "zipf", "zipf", "rising", "equal"});
}

const family_baselines registered("aggregate", CUB_VERSION, no_call, compose, draw);

} // namespace

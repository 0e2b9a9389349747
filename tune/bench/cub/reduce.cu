// The reduce family's jobs, done with cub::DeviceReduce.
#include "tune/bench/cub/determinism.cuh"
#include "tune/bench/cub/operators.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/version.cuh>

#include <cuda/std/functional>
#include <thrust/iterator/counting_iterator.h>

namespace {

enum { IN, OUT, OUT_INDEX };

// The narrowest type that a sum of many such items is useful in.
template <class T>
using sum_type = std::conditional_t<
    is_half<T>, float,
    std::conditional_t<(sizeof(T) >= 4), T, std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>>;

template <class In, class Out, class Op> baseline fold(job *work, Op op, Out identity) {
    return with_count<In, Out>(work, [=](baseline_args &args, const In *in, Out *out, auto count) {
        return cub::DeviceReduce::Reduce(args.scratch, args.scratch_bytes, in, out, count, op, identity, args.stream);
    });
}

// For the functions that take (scratch, scratch_bytes, in, out, count, stream).
#define PLAIN(function, In, Out)                                                                                       \
    with_count<In, Out>(work, [](baseline_args &args, const In *in, Out *out, auto count) {                            \
        return cub::DeviceReduce::function(args.scratch, args.scratch_bytes, in, out, count, args.stream);             \
    })

#define INDEXED(function, In)                                                                                          \
    with_count<In, In>(work, [](baseline_args &args, const In *in, In *out, int64_t count) {                           \
        return cub::DeviceReduce::function(args.scratch, args.scratch_bytes, in, out, args.array<uint64_t>(OUT_INDEX), \
                                           count, args.stream);                                                        \
    })

// One kernel, whose blocks add their sums with atomics. A float sum then differs from run to run.
template <class In> baseline sum_by_atomics([[maybe_unused]] job *work) {
#if CUB_TAKES_DETERMINISM
    using Out = sum_type<In>;
    if (!job_number(work, "fixed_order", 0))
        return with_count<In, Out>(work, [](baseline_args &args, const In *in, Out *out, auto count) {
            return with_determinism(args, cuda::execution::determinism::not_guaranteed, [=](const auto &environment) {
                using plus = cuda::std::plus<std::conditional_t<is_half<In>, float, void>>;
                return cub::DeviceReduce::Reduce(in, out, count, plus{}, Out{0}, environment);
            });
        });
#endif
    return {};
}

template <class In> baseline sum(job *work, In) {
    if constexpr (is_half<In>)
        return fold<In>(work, cuda::std::plus<float>{}, 0.0F).offer(sum_by_atomics<In>(work));
    else
        return PLAIN(Sum, In, sum_type<In>).offer(sum_by_atomics<In>(work));
}

template <class In> baseline maximum(job *work, In) {
    return PLAIN(Max, In, In);
}

template <class In> baseline argmax(job *work, In) {
    return INDEXED(ArgMax, In);
}

#if BENCH_DRAWS
template <class In> baseline other_operator(job *work, wt_op op, In) {
    if (op == WT_MIN)
        return PLAIN(Min, In, In);
    if (op == WT_ARGMIN)
        return INDEXED(ArgMin, In);
    if constexpr (std::is_unsigned_v<In>) {
        if (op == WT_XOR)
            return fold<In>(work, cuda::std::bit_xor<In>{}, In{0});
        if (op == WT_OR)
            return fold<In>(work, cuda::std::bit_or<In>{}, In{0});
        if (op == WT_AND)
            return fold<In>(work, cuda::std::bit_and<In>{}, static_cast<In>(~In{0}));
    }
    if constexpr (sizeof(In) >= 4 && (std::is_unsigned_v<In> || std::is_floating_point_v<In>))
        if (op == WT_PRODUCT)
            return fold<In>(work, cuda::std::multiplies<In>{}, In{1});
    return {};
}

using further_operators =
    operator_list<both_extremes<uint8_t>, both_extremes<int16_t>, both_extremes<int32_t>, both_extremes<float>,
                  both_extremes<double>, averaging<float>, averaging<__nv_bfloat16>, welford<float, WT_VARIANCE>,
                  welford<double>, welford<__half>, with_nulls<summing<float>>, with_nulls<summing<int64_t>>,
                  with_nulls<summing<uint8_t, uint64_t>>, with_nulls<greatest<int32_t>>, with_nulls<averaging<double>>,
                  mapped<summing<float>>, mapped<summing<int32_t>>, mapped<summing<__half, float>>>;

template <class Op> baseline reduce(job *work, Op) {
    return {[extent = extent_of(work)](baseline_args &args) {
        return cub::DeviceReduce::Reduce(args.scratch, args.scratch_bytes, values_of<Op>(args, extent),
                                         lowered<Op>(args.array<typename Op::written>(OUT)),
                                         static_cast<int>(extent.count), typename Op::combine{}, Op::identity(),
                                         args.stream);
    }};
}

template <class In> struct item_of_region {
    const In *in;
    unsigned row_length, row_gap;
    __device__ sum_type<In> operator()(unsigned index) const {
        return in[index + size_t{index / row_length} * row_gap];
    }
};

template <class In> baseline sum_of_region(job *work, In) {
    const auto length = static_cast<unsigned>(job_number(work, "row_length", 0));
    const auto gap = static_cast<unsigned>(job_number(work, "row_gap", 0));
    return {[=, count = count_of(work)](baseline_args &args) {
        return cub::DeviceReduce::TransformReduce(
            args.scratch, args.scratch_bytes, thrust::counting_iterator<unsigned>(0), args.array<sum_type<In>>(OUT),
            count, cuda::std::plus<>{}, item_of_region<In>{args.array<const In>(IN), length, gap}, sum_type<In>{0},
            args.stream);
    }};
}

// The one struct among the workloads' whose operator commutes, as DeviceReduce requires.
struct colour {
    uint8_t r, g, b;
    __host__ __device__ colour operator+(colour other) const {
        return {uint8_t(r + other.r), uint8_t(g + other.g), uint8_t(b + other.b)};
    }
};

baseline sum_of_colours(job *work) {
    return {[count = count_of(work)](baseline_args &args) {
        return cub::DeviceReduce::Reduce(args.scratch, args.scratch_bytes, args.array<const colour>(IN),
                                         args.array<colour>(OUT), count, cuda::std::plus<>{}, colour{}, args.stream);
    }};
}

// `type` as it is summed.
std::string sum_fields(const std::string &type) {
    const wt_type_info *info = wt_type_of(wt_type_named(type.c_str()));
    const char *wider = info->kind == WT_FLOAT ? " out=f32" : info->kind == WT_SIGNED ? " out=i64" : " out=u64";
    return " type=" + type + (info->size < 4 ? wider : "");
}

// The map's sums pass 2^24, so as floats they round.
std::string with_data(const std::string &spec) {
    return spec.find("map=") == std::string::npos ? spec : spec + " data=real";
}

std::string draw_job(dice &random, uint64_t &count) {
    if (random.below(5) < 2)
        return with_data(further_operators::draw(random));
    const std::string kind = random.pick({"sum", "sum", "sum", "custom", "min", "max", "argmin", "argmax", "product",
                                          "and", "or", "xor", "struct", "region"});
    if (kind == "struct")
        return "op=custom own=rgb";
    if (kind == "region") {
        const std::string rows = draw_rows(random, count);
        return "op=sum" + rows + sum_fields(random.pick({"u8", "f32"}));
    }
    const std::string type = draw_type(random);
    const std::string data = kind == "product" ? "mixed" : random.pick({"mixed", "mixed", "constant", "rising"});
    return "op=" + kind + (kind == "sum" || kind == "custom" ? sum_fields(type) : " type=" + type) + " data=" + data;
}

std::string draw(dice &random, uint64_t &count) {
    const std::string spec = draw_job(random, count);
    return spec.find("rows=") == std::string::npos ? spec + draw_device_count(random) : spec;
}

baseline drawn_only(job *work, wt_op op, wt_type type) {
    if (op == WT_MINMAX || wt_is_moment(op) || reads_otherwise(work))
        return further_operators::find(work, [=](auto each) { return reduce(work, each); });
    if (type == WT_STRUCT)
        return sum_of_colours(work);
    if (op == WT_SUM)
        return with_type<uint8_t, float>(type, [=](auto item) { return sum_of_region(work, item); });
    return with_drawn_type(type, [=](auto item) { return other_operator(work, op, item); });
}
#else
constexpr family_baselines::drawer draw = nullptr;

baseline drawn_only(job *, wt_op, wt_type) {
    return {};
}
#endif

// A custom operator on a built-in type is a sum, written as a user's text.
baseline by_operator(job *work) {
    const wt_type type = work->arrays[IN].type;
    const wt_op op = wt_op_named(job_word(work, "op", "sum"));
    if (reads_otherwise(work))
        return drawn_only(work, op, type);
    if ((op == WT_SUM || op == WT_CUSTOM) && type != WT_STRUCT && !job_number(work, "rows", 0))
        return with_drawn_type<uint8_t, __half, int32_t, float, double>(type,
                                                                        [=](auto item) { return sum(work, item); });
    if (op == WT_MAX)
        return with_drawn_type<uint8_t>(type, [=](auto item) { return maximum(work, item); });
    if (op == WT_ARGMAX)
        return with_drawn_type<uint8_t, float>(type, [=](auto item) { return argmax(work, item); });
    return drawn_only(work, op, type);
}

baseline make(job *work) {
    baseline made = by_operator(work);
    if (work->arrays[OUT].tolerance > 0)
        made.inexact = "CUB states no bound on the rounding error of a sum";
    return made;
}

const family_baselines registered("reduce", CUB_VERSION, make, nullptr, draw);

} // namespace

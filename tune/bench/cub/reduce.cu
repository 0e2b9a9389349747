// The reduce family's jobs, done with cub::DeviceReduce.
#include "tune/bench/cub/types.cuh"

#include <cub/device/device_reduce.cuh>
#include <cub/version.cuh>

#include <cuda/std/functional>

namespace {

enum { IN, OUT, OUT_INDEX };

template <class T> constexpr bool is_half = std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16>;

// The narrowest type that a sum of many such items is useful in.
template <class T>
using sum_type = std::conditional_t<
    is_half<T>, float,
    std::conditional_t<(sizeof(T) >= 4), T, std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>>;

// `reduce(args, in, out, count)`, with 32-bit counts unless there are too many items for them.
template <class In, class Out, class Reduce> baseline with_count(const job *work, Reduce reduce) {
    if (work->arrays[OUT].type != type_number<Out>)
        return {};
    const auto counted_as = [reduce](auto count) {
        const auto call = [=](baseline_args &args) {
            return reduce(args, args.array<const In>(IN), args.array<Out>(OUT), count);
        };
        return baseline{call, nullptr, cuda::std::numeric_limits<decltype(count)>::max()};
    };
    if constexpr (BENCH_DRAWS && sizeof(In) == 1)
        if (work->count > INT_MAX)
            return counted_as(static_cast<int64_t>(work->count));
    return counted_as(static_cast<int>(work->count));
}

template <class In, class Out, class Op> baseline fold(const job *work, Op op, Out identity) {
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

template <class In> baseline sum(const job *work, In) {
    if constexpr (is_half<In>)
        return fold<In>(work, cuda::std::plus<float>{}, 0.0F);
    else
        return PLAIN(Sum, In, sum_type<In>);
}

template <class In> baseline maximum(const job *work, In) {
    return PLAIN(Max, In, In);
}

template <class In> baseline argmax(const job *work, In) {
    return INDEXED(ArgMax, In);
}

#if BENCH_DRAWS
template <class In> baseline drawn_only(const job *work, wt_op op, In) {
    if (op == WT_MIN)
        return PLAIN(Min, In, In);
    if (op == WT_ARGMIN)
        return INDEXED(ArgMin, In);
    if constexpr (std::is_integral_v<In> && std::is_unsigned_v<In>) {
        if (op == WT_XOR)
            return fold<In>(work, cuda::std::bit_xor<In>{}, In{0});
        if (op == WT_OR)
            return fold<In>(work, cuda::std::bit_or<In>{}, In{0});
        if (op == WT_AND)
            return fold<In>(work, cuda::std::bit_and<In>{}, static_cast<In>(~In{0}));
    }
    if constexpr (sizeof(In) >= 4 && !(std::is_integral_v<In> && std::is_signed_v<In>))
        if (op == WT_PRODUCT)
            return fold<In>(work, cuda::std::multiplies<In>{}, In{1});
    return {};
}

std::string draw(dice &random, uint64_t &) {
    const std::string op =
        random.pick({"sum", "sum", "sum", "min", "max", "argmin", "argmax", "product", "and", "or", "xor"});
    const std::string type = draw_type(random);
    std::string spec = "op=" + op + " type=" + type;
    const wt_type_info *info = wt_type_of(wt_type_named(type.c_str()));
    if (op == "sum" && info->size < 4)
        spec += info->kind == WT_FLOAT ? " out=f32" : info->kind == WT_SIGNED ? " out=i64" : " out=u64";
    return spec;
}
#else
constexpr family_baselines::drawer draw = nullptr;
#endif

baseline make(job *work) {
    const wt_type type = work->arrays[IN].type;
    const wt_op op = wt_op_named(job_word(work, "op", "sum"));
    if (op == WT_SUM)
        return with_drawn_type<uint8_t, __half, int32_t, float, double>(type,
                                                                        [=](auto item) { return sum(work, item); });
    if (op == WT_MAX)
        return with_drawn_type<uint8_t>(type, [=](auto item) { return maximum(work, item); });
    if (op == WT_ARGMAX)
        return with_drawn_type<uint8_t, float>(type, [=](auto item) { return argmax(work, item); });
#if BENCH_DRAWS
    return with_drawn_type(type, [=](auto item) { return drawn_only(work, op, item); });
#else
    return {};
#endif
}

const family_baselines registered("reduce", CUB_VERSION, make, nullptr, draw);

} // namespace

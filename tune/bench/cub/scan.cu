// The scan family's jobs, done with cub::DeviceScan.
#include "tune/bench/cub/determinism.cuh"
#include "tune/bench/cub/operators.cuh"

#include <cub/device/device_scan.cuh>
#include <cub/version.cuh>

#include <cuda/functional>
#include <cuda/std/functional>

namespace {

enum { IN, OUT };

// On sm_90, a float sum that must repeat looks ahead, and the plain call looks back.
template <class T, bool EXCLUSIVE> baseline repeatable_sum([[maybe_unused]] job *work) {
#if CUB_TAKES_DETERMINISM
    if constexpr (std::is_floating_point_v<T>)
        return with_count<T, T>(work, [](baseline_args &args, const T *in, T *out, auto count) {
            return with_determinism(args, cuda::execution::determinism::run_to_run, [=](const auto &environment) {
                if constexpr (EXCLUSIVE)
                    return cub::DeviceScan::ExclusiveSum(in, out, count, environment);
                else
                    return cub::DeviceScan::InclusiveSum(in, out, count, environment);
            });
        });
    else
#endif
        return {};
}

template <class T> baseline inclusive_sum(job *work, T) {
    baseline plain = with_count<T, T>(work, [](baseline_args &args, const T *in, T *out, auto count) {
        return cub::DeviceScan::InclusiveSum(args.scratch, args.scratch_bytes, in, out, count, args.stream);
    });
    return plain.offer(repeatable_sum<T, false>(work));
}

template <class T> baseline exclusive_sum(job *work, T) {
    baseline plain = with_count<T, T>(work, [](baseline_args &args, const T *in, T *out, auto count) {
        return cub::DeviceScan::ExclusiveSum(args.scratch, args.scratch_bytes, in, out, count, args.stream);
    });
    return plain.offer(repeatable_sum<T, true>(work));
}

#if BENCH_DRAWS
template <class T, class Op> baseline inclusive(job *work, Op op) {
    return with_count<T, T>(work, [=](baseline_args &args, const T *in, T *out, auto count) {
        return cub::DeviceScan::InclusiveScan(args.scratch, args.scratch_bytes, in, out, op, count, args.stream);
    });
}

// The type of the initial value is the one that CUB sums in.
template <class In, class Out> baseline widening_sum(job *work) {
    return with_count<In, Out>(work, [](baseline_args &args, const In *in, Out *out, auto count) {
        return cub::DeviceScan::ExclusiveScan(args.scratch, args.scratch_bytes, in, out, cuda::std::plus<Out>{}, Out{0},
                                              count, args.stream);
    });
}

// The workloads' own=affine.
struct affine {
    uint32_t m, c;
    __device__ affine operator+(affine then) const {
        return {m * then.m, c * then.m + then.c};
    }
};

using further_operators = operator_list<with_nulls<summing<float>>, with_nulls<summing<int64_t>>,
                                        mapped<summing<int32_t>>, summing<__nv_bfloat16>>;

template <class Op> baseline scan(job *work, Op) {
    return {[extent = extent_of(work)](baseline_args &args) {
        return cub::DeviceScan::InclusiveScan(args.scratch, args.scratch_bytes, values_of<Op>(args, extent),
                                              lowered<Op>(args.array<typename Op::written>(OUT)),
                                              typename Op::combine{}, static_cast<int>(extent.count), args.stream);
    }};
}

std::string draw_job(dice &random) {
    if (random.below(3) == 0)
        return further_operators::draw(random);
    const std::string kind = random.pick(
        {"sum", "sum", "exclusive", "exclusive", "wider", "custom", "min", "max", "xor", "product", "struct"});
    if (kind == "struct")
        return "op=custom own=affine";
    if (kind == "wider")
        return "op=sum exclusive=1 " +
               random.pick({"type=u8 out=u32", "type=i16 out=i32", "type=i32 out=i64", "type=f16 out=f32"});
    if (kind == "sum" || kind == "exclusive" || kind == "custom")
        return (kind == "exclusive" ? "op=sum exclusive=1" : "op=" + kind) + " type=" + draw_type(random);
    return "op=" + kind + " type=" + draw_type(random);
}

std::string draw(dice &random, uint64_t &) {
    const std::string spec = draw_job(random);
    return spec + draw_device_count(random);
}

baseline drawn_only(job *work, wt_op op, wt_type type) {
    if (reads_otherwise(work) || (type == WT_BF16 && !job_number(work, "exclusive", 0)))
        return further_operators::find(work, [=](auto each) { return scan(work, each); });
    if (type == WT_STRUCT)
        return inclusive<affine>(work, cuda::std::plus<>{});
    if (op == WT_MIN)
        return with_type<int8_t, uint16_t, int32_t, double>(
            type, [=](auto item) { return inclusive<decltype(item)>(work, cuda::minimum<>{}); });
    if (op == WT_MAX)
        return with_type<uint8_t, int16_t, __half, float, int64_t>(
            type, [=](auto item) { return inclusive<decltype(item)>(work, cuda::maximum<>{}); });
    if (op == WT_XOR)
        return with_type<uint8_t, uint32_t>(
            type, [=](auto item) { return inclusive<decltype(item)>(work, cuda::std::bit_xor<>{}); });
    if (op == WT_PRODUCT)
        return with_type<uint64_t, float>(
            type, [=](auto item) { return inclusive<decltype(item)>(work, cuda::std::multiplies<>{}); });
    return type == WT_U8    ? widening_sum<uint8_t, uint32_t>(work)
           : type == WT_I16 ? widening_sum<int16_t, int32_t>(work)
           : type == WT_I32 ? widening_sum<int32_t, int64_t>(work)
           : type == WT_F16 ? widening_sum<__half, float>(work)
                            : baseline{};
}

// With plain pointers CUB would sum 16-bit floats in 16 bits, which is another job.
#define INCLUSIVE_TYPES int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, uint64_t, float, double
#define EXCLUSIVE_TYPES uint8_t, int16_t, int32_t, uint32_t, int64_t, float, double
#else
constexpr family_baselines::drawer draw = nullptr;

baseline drawn_only(job *, wt_op, wt_type) {
    return {};
}

#define INCLUSIVE_TYPES uint8_t, uint16_t, float, double
#define EXCLUSIVE_TYPES int32_t, int64_t
#endif

// A custom operator on a built-in type is a sum, written as a user's text.
baseline make(job *work) {
    const wt_type type = work->arrays[IN].type;
    const wt_op op = wt_op_named(job_word(work, "op", "sum"));
    if ((op != WT_SUM && op != WT_CUSTOM) || type == WT_STRUCT || work->arrays[OUT].type != type || type == WT_BF16 ||
        reads_otherwise(work))
        return drawn_only(work, op, type);
    if (job_number(work, "exclusive", 0))
        return with_type<EXCLUSIVE_TYPES>(type, [=](auto item) { return exclusive_sum(work, item); });
    return with_type<INCLUSIVE_TYPES>(type, [=](auto item) { return inclusive_sum(work, item); });
}

const family_baselines registered("scan", CUB_VERSION, make, nullptr, draw);

} // namespace

// What every kernel starts with. Kernels include no headers of the toolkit, which would dominate the time to compile
// them.
#define SCALAR_WORDS $(problem.op == "custom" and (problem.result.size + 7) // 8 or 1)
//@ include("common/args.h")
#undef SCALAR_WORDS

#define WT_FLAT_BLOCKS
//@ include("warptune/base.cuh")
using wt::lane, wt::warp, wt::words_of, wt::to_words, wt::room_for; // NOLINT(misc-unused-using-decls)

#define DEVICE __device__ __forceinline__
//@ local bounds = geometry.threads .. (geometry.min_blocks and ", " .. geometry.min_blocks or "")
#define KERNEL extern "C" __global__ void __launch_bounds__($bounds)

// A small call's time goes mostly by the instructions that it runs, so rare cases should be branches that it skips.
#define RARELY(condition) __builtin_expect(!!(condition), 0)
#define USUALLY(condition) __builtin_expect(!!(condition), 1)

typedef float f32;
typedef double f64;

constexpr u32 THREADS = $geometry.threads;
constexpr u32 WARPS = THREADS / 32;
constexpr u32 ALL_LANES = wt::all_lanes;

// Constants in a kernel whose grid is always one block, which then loses all its code for more.
constexpr bool ONE_BLOCK = $(geometry.max_blocks == 1);

DEVICE u32 block_index() {
    return ONE_BLOCK ? 0 : blockIdx.x;
}

DEVICE u32 grid_blocks() {
    return ONE_BLOCK ? 1 : gridDim.x;
}

// The first bytes of `from`, as another type.
template <class To, class From> DEVICE To bits_as(const From &from) {
    static_assert(sizeof(To) <= sizeof(From), "too few bytes");
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

template <class Value> DEVICE Value read_scalar(const scalar_args &scalar) {
    return scalar.device ? *(const Value *)scalar.device : bits_as<Value>(scalar.words);
}
//@ include("arch/memory.cu")
//@ include("arch/launch.cu")

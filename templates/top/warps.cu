// The variant `warps`: a warp for each short row.
//@ include("top/warp.cu")

KERNEL wt_top(const __grid_constant__ top_args args) {
    const u32 own_warp = uniform_warp();
    enter_kernel();
#pragma unroll 1
    for (u64 row = (u64)blockIdx.x * WARPS + own_warp; row < args.segments; row += (u64)gridDim.x * WARPS)
        warp_segment(args, segment_at(args, row), own_warp);
}

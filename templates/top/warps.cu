// A warp for each short row, and `turns` rows for each warp.
//@ include("top/warp.cu")

constexpr u32 TURNS = $turns;

KERNEL wt_top(const __grid_constant__ top_args args) {
    enter_kernel();
    const u64 rows = args.segments;
    for (u64 first = ((u64)blockIdx.x * WARPS + warp()) * TURNS; first < rows;
         first += (u64)gridDim.x * WARPS * TURNS) {
        const u32 own_rows = min(rows - first, (u64)TURNS);
        if (TURNS > 1) {
            const u64 end = min((first + TURNS) * args.length, input_count(args.input));
            for (u64 at = (first + 1) * args.length + lane() * (64 / sizeof(item_bits)); at < end;
                 at += 2048 / sizeof(item_bits))
                ptx_prefetch((const item_bits *)args.input.items + at);
        }
#pragma unroll 1
        for (u32 turn = 0; turn < own_rows; turn++)
            warp_segment(args, segment_at(args, first + turn));
    }
}

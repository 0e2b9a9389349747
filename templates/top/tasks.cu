// The kernel that deals segments out to blocks. A long one, a giant, is cut into parts, each for a block.
//
// Rows all have the same number of parts. Segments by offsets take two launches. In the first, warps do the short ones
// and blocks the middling ones, and each giant claims some blocks of the second.
// Whoever includes this has defined block_task().
//@ include("top/task.cu")

//@ if problem.by == "offsets" then
//@ include("top/warp.cu")
constexpr u32 BLOCK_SEGMENTS = $geometry.block_segments; // at most

// What a block of the second launch finds in the zeroed scratch, after a word that counts the blocks claimed.
struct claim {
    u64 segment;
    u32 first_block, parts;
};

DEVICE claim *claims_of(const top_args &args) {
    return (claim *)args.scratch.zeroed + 1;
}

// Only offsets that fall can claim too many blocks, and then a giant stays whole.
DEVICE bool claim_blocks(const top_args &args, const segment &own, u32 blocks) {
    if (USUALLY(own.length < 2 * LEAST_PART || !blocks))
        return false;
    const u32 parts = own.length / max(ceil_div(input_count(args.input), blocks), (u64)LEAST_PART);
    const u64 first = parts > 1 ? atomicAdd((u64 *)args.scratch.zeroed, (u64)parts) : blocks;
    if (first + parts > blocks || parts < 2)
        return false;
    for (u32 part = 0; part < parts; part++)
        claims_of(args)[first + part] = {own.number, (u32)first, parts};
    return true;
}

KERNEL wt_top(item_bits *buffer, u32 giant_blocks, u32 is_second, const __grid_constant__ top_args args) {
    __shared__ task queue[BLOCK_SEGMENTS];
    __shared__ segment shorts[BLOCK_SEGMENTS];
    __shared__ u32 queued, short_count;
    if (threadIdx.x == 0)
        queued = short_count = 0;
    __syncthreads();
    enter_kernel();

    if (!is_second) {
        const u32 each = ceil_div(args.segments, gridDim.x);
        const u64 number = (u64)blockIdx.x * each + threadIdx.x;
        if (threadIdx.x < each && number < args.segments) {
            const segment own = segment_at(args, number);
            for (u32 at = 0; at < min(own.length, (position)WARP_ITEMS); at += 64 / sizeof(item_bits))
                ptx_prefetch(own.items + at);
            if (suits_warp(args, own))
                shorts[atomicAdd(&short_count, 1)] = own;
            else if (!claim_blocks(args, own, giant_blocks))
                queue[atomicAdd(&queued, 1)] = {own, 0, 0, 1};
        }
    } else if (threadIdx.x == 0) {
        const claim mine = claims_of(args)[blockIdx.x];
        claims_of(args)[blockIdx.x] = {};
        *(u64 *)args.scratch.zeroed = 0;
        if (mine.parts)
            queue[queued++] = {segment_at(args, mine.segment), mine.first_block / 2, blockIdx.x - mine.first_block,
                               mine.parts};
    }
    __syncthreads();

    const u32 own_warp = uniform_warp();
    for (u32 k = own_warp; k < short_count; k += WARPS)
        warp_segment(args, shorts[k], own_warp);
    for (u32 k = 0; k < queued; k++) {
        __syncthreads();
        block_task(args, buffer, task(queue[k]));
    }
}
//@ else
// The grid's x counts rows, and its y their parts.
KERNEL wt_top(item_bits *buffer, const __grid_constant__ top_args args) {
    const u32 part = SHARES ? blockIdx.y : 0, parts = SHARES ? gridDim.y : 1;
    enter_kernel();
    //@ if problem.by then
    for (u64 row = blockIdx.x; row < args.segments; row += gridDim.x) {
        block_task(args, buffer, {segment_at(args, row), blockIdx.x, part, parts});
        __syncthreads();
    }
    //@ else
    block_task(args, buffer, {segment_at(args, 0), 0, part, parts});
    //@ end
}
//@ end

// Combines one value from every thread of the grid, in the order of blocks and threads, within the same launch.
//
// Each block draws a ticket as it starts and posts its value as it ends. The holder of the last ticket knows that all
// the others are running, so it can wait for their values. After the last load only one trip through L2 remains.
//@ include("block/reduce.cu")
//@ include("block/mailbox.cu")

constexpr u32 BOXES_PER_THREAD = 4; // so a grid has at most 4 * THREADS blocks

DEVICE u64 *box_of_block(const scratch_args &scratch, u32 block) {
    return mailbox_words(scratch) + block * BOX_WORDS<value>;
}

// Every thread calls this after enter_kernel() and before its loads, and passes what it gives to grid_reduce.
DEVICE u64 start_grid_reduce(const scratch_args &scratch) {
    if (gridDim.x == 1 || threadIdx.x != 0)
        return 0;
    ptx_prefetch(box_of_block(scratch, blockIdx.x));
    return draw_ticket(scratch);
}

DEVICE value collect_blocks(const scratch_args &scratch, u32 tag) {
    value values[BOXES_PER_THREAD];
#pragma unroll
    for (u32 k = 0; k < BOXES_PER_THREAD; k++)
        values[k] = neutral();
    for (bool missing = true; missing;) {
        missing = false;
#pragma unroll
        for (u32 k = 0; k < BOXES_PER_THREAD; k++) {
            const u32 block = threadIdx.x * BOXES_PER_THREAD + k;
            if (block < gridDim.x)
                missing |= !peek(box_of_block(scratch, block), values[k], tag);
        }
    }
    return fold(values);
}

// True in the one thread of the grid that then holds the total in `mine`.
DEVICE bool grid_reduce(const scratch_args &scratch, u64 drawn, value &mine) {
    mine = block_reduce(mine);
    if (gridDim.x == 1)
        return threadIdx.x == 0;

    __shared__ ticket held;
    if (threadIdx.x == 0) {
        held = read_ticket(scratch, drawn, gridDim.x);
        post(box_of_block(scratch, blockIdx.x), mine, held.tag + 1);
    }
    __syncthreads();
    if (held.number != gridDim.x - 1)
        return false;

    mine = block_reduce(collect_blocks(scratch, held.tag));
    return threadIdx.x == 0;
}

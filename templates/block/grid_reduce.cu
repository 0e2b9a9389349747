// Combines one value from every thread of the grid, in the order of blocks and threads, within the same launch.
//
// Each block draws a ticket as it starts and posts its value as it ends. The holder of the last ticket knows that all
// the others are running, so it can wait for their values. After the last load only one round trip through L2 remains.
// Each thread of that last block takes one block's value, so a grid has at most THREADS blocks.
//@ include("block/reduce.cu")
//@ include("block/mailbox.cu")

constexpr u32 PRESENT = 1, ABSENT = 2; // the stages of a box

// Each box has a 32-byte sector of its own, since stores to one sector wait for each other.
DEVICE u64 *box_of_block(const scratch_args &scratch, u32 block) {
    return mailbox_words(scratch) + block * max(BOX_WORDS<bare_value>, 4u);
}

// Every thread calls this after enter_kernel() and before its loads, and passes what it gives to grid_reduce.
DEVICE u64 start_grid_reduce(const scratch_args &scratch) {
    if (grid_blocks() == 1 || threadIdx.x != 0)
        return 0;
    ptx_prefetch(box_of_block(scratch, block_index()));
    return draw_ticket(scratch);
}

// True in the one thread of the grid that then holds the total in `mine`.
DEVICE bool grid_reduce(const scratch_args &scratch, u64 drawn, value &mine) {
    __shared__ ticket held; // block_reduce's barrier publishes it
    if (grid_blocks() > 1 && threadIdx.x == 0)
        held = read_ticket(scratch, drawn, grid_blocks());
    mine = block_reduce(mine);
    if (grid_blocks() == 1)
        return threadIdx.x == 0;

    if (threadIdx.x == 0)
        post(box_of_block(scratch, block_index()), bare(mine), held.tag + (is_present(mine) ? PRESENT : ABSENT));
    if (held.number != grid_blocks() - 1)
        return false;

    bare_value seen = bare(neutral());
    u32 stage = 0;
    __syncthreads();
    while (threadIdx.x < grid_blocks() && !(stage = peek(box_of_block(scratch, threadIdx.x), seen, held.tag))) {
    }
    mine = block_reduce(from_bare(seen, stage == PRESENT));
    return threadIdx.x == 0;
}

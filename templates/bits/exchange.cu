// How the blocks of bits/strips.cu learn the number of set bits before their own. Each posts its count, and then its
// threads read those of all the blocks with lower tickets.
//@ include("bits/field.cu")
//@ include("block/mailbox.cu")

DEVICE u64 *box_of(const scratch_args &scratch, u32 block) {
    return mailbox_words(scratch) + block * $(geometry.tagged.per_block // 8);
}

DEVICE void prefetch_box(const scratch_args &scratch) {
    if (threadIdx.x == 32)
        ptx_prefetch(box_of(scratch, blockIdx.x));
}

// Every thread calls these three. Only thread 0's `drawn` and `count` are used.
DEVICE ticket share_ticket(const scratch_args &scratch, u64 drawn) {
    __shared__ ticket held;
    if (threadIdx.x == 0)
        held = read_ticket(scratch, drawn, gridDim.x);
    __syncthreads();
    return held;
}

DEVICE void post_count(const scratch_args &scratch, const ticket &held, u32 count) {
    if (threadIdx.x == 0)
        post(box_of(scratch, held.number), count, held.tag + 1);
}

DEVICE u32 add_earlier_blocks(const scratch_args &scratch, const ticket &held) {
    __shared__ u32 sums[WARPS];
    u32 own = 0;
#pragma unroll 1
    for (u32 block = threadIdx.x; block < held.number; block += THREADS) {
        u32 count = 0;
        while (!peek(box_of(scratch, block), count, held.tag)) {
        }
        own += count;
    }
    own = warp_reduce(own);
    if (lane() == 0)
        sums[warp()] = own;
    __syncthreads();
    return warp_total(lane() < WARPS ? sums[lane()] : 0);
}

// For reduces in which the gridDim.y blocks of one blockIdx.x share the same results. Each posts its partial results,
// and the last of them to start, which knows that the others are running, waits for them all.
//@ include("segments/base.cu")
//@ include("block/mailbox.cu")

struct split {
    const scratch_args &scratch;
    u64 drawn = 0;
    u32 order = 0, tag = 0;

    static DEVICE bool is_shared() {
        return $(blocks_per_sm > 0) && gridDim.y > 1;
    }

    // After enter_kernel() and before the loads, which hide its round trip.
    DEVICE split(const scratch_args &given) : scratch(given) {
        if (is_shared() && threadIdx.x == 0)
            drawn = draw_ticket(scratch), order = atomicInc(scratch.zeroed + blockIdx.x, gridDim.y - 1);
    }

    // The whole block calls this before it posts. It says whether this block is the one that waits.
    DEVICE bool meet() {
        __shared__ ticket held;
        if (threadIdx.x == 0)
            held = {order, read_ticket(scratch, drawn, gridDim.x * gridDim.y).tag + 1};
        __syncthreads();
        tag = held.tag;
        return held.number == gridDim.y - 1;
    }

    // Of the `boxes` that each block has.
    template <class Value> DEVICE u64 *box_of(u32 block, u32 box, u32 boxes) const {
        return mailbox_words(scratch) + ((blockIdx.x * gridDim.y + block) * boxes + box) * BOX_WORDS<Value>;
    }
};

// Work that needs every block's results, done within the same launch: for buckets.cu. It is cut into shares, which go
// to the holders of the last tickets. A holder may wait for the other blocks only if it has seen that all tickets are
// drawn, so that every block is running or done. Otherwise it leaves its share to the holder of the very last ticket,
// for which that is always true.
//
// This uses one word of the mailbox for each block.
//@ include("block/mailbox.cu")

__shared__ ticket held_ticket;

struct last_work {
    const scratch_args &scratch;
    u64 drawn = 0;

    // Call this after enter_kernel(). If any block calls draw and share_out, every thread of the grid must.
    DEVICE void draw() {
        if (threadIdx.x == 0) {
            drawn = draw_ticket(scratch);
            ptx_prefetch(reports() + blockIdx.x);
        }
    }

    // Some whole block calls `work(share)` for each share, and sees all that any block wrote before its share_out.
    template <class Work> DEVICE void share_out(u32 shares, Work work) const {
        if (threadIdx.x == 0)
            held_ticket = read_ticket(scratch, drawn, gridDim.x);
        __syncthreads();
        const u32 own = gridDim.x - 1 - held_ticket.number;
        const bool leaves = __syncthreads_or(threadIdx.x == 0 && own > 0 && own < shares && !are_all_drawn());
        if (threadIdx.x == 0)
            ptx_store_release(reports() + own, (u64)(held_ticket.tag + 1) << 32 | leaves);
        if (own >= shares || leaves)
            return;
        const bool are_left = await_reports();
#pragma unroll 1
        for (u32 share = own; share < shares;) {
            work(share);
            if (own > 0 || !are_left)
                return;
            do
                share++;
            while (share < shares && !(ptx_load_relaxed(reports() + share) & 1));
        }
    }

  private:
    // A block's report says that its results are written, and in its lowest bit, whether it leaves its share.
    DEVICE u64 *reports() const {
        return mailbox_words(scratch);
    }

    DEVICE bool are_all_drawn() const {
#pragma unroll 1
        for (u32 tries = 0; tries < 4; tries++) {
            const u64 counter = ptx_load_relaxed(scratch.tagged);
            if (counter >> 32 != drawn >> 32 || (u32)counter == gridDim.x)
                return true;
        }
        return false;
    }

    // Gives whether any block leaves its share.
    DEVICE bool await_reports() const {
        u64 words = 0;
#pragma unroll 1
        for (u32 k = threadIdx.x; k < gridDim.x; k += THREADS) {
            u64 word;
            do
                word = ptx_load_acquire(reports() + k);
            while (word >> 32 != held_ticket.tag + 1);
            words |= word;
        }
        return __syncthreads_or((int)(words & 1));
    }
};

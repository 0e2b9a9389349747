// For reduces in which several blocks work on the same results. A cluster's blocks send their partial results to its
// first block. Where gridDim.y clusters share the results, each first block posts its cluster's part. The last of those
// blocks to start knows that the others are running, and waits for them all.
//@ include("axes/parts.cu")
//@ if cluster > 1 then include("axes/inbox.cu") end

constexpr u32 CLUSTER = $cluster;

struct split {
    const scratch_args &scratch;
    u32 boxes; // for each cluster, rounded up to whole cache lines
    u64 drawn = 0;
    u32 order = 0, tag = 0;

    static DEVICE u32 clusters() {
        return $(blocks_per_sm > 0) ? gridDim.y : 1;
    }

    static DEVICE u32 blocks() {
        return clusters() * CLUSTER;
    }

    // Which results the block works on.
    static DEVICE u32 group() {
        return blockIdx.x / CLUSTER;
    }

    static DEVICE u32 rank() {
        return blockIdx.x % CLUSTER;
    }

    static DEVICE u32 block() {
        return ($(blocks_per_sm > 0) ? blockIdx.y : 0) * CLUSTER + rank();
    }

    // After enter_kernel() and before the loads, which hide the round trips.
    DEVICE split(const scratch_args &given, u32 results) : scratch(given), boxes((results + 15) & ~15) {
        if (clusters() == 1 || rank() > 0)
            return;
        if (threadIdx.x == 0)
            drawn = draw_ticket(scratch), order = atomicInc(scratch.zeroed + group(), gridDim.y - 1);
        if (threadIdx.x < results)
            ptx_prefetch(box_of(blockIdx.y, threadIdx.x));
    }

    // The whole of a first block calls this before it posts. It says whether this block is the one that waits.
    DEVICE bool meet() {
        __shared__ ticket held;
        if (threadIdx.x == 0)
            held = {order, read_ticket(scratch, drawn, gridDim.x / CLUSTER * gridDim.y).tag + 1};
        __syncthreads();
        tag = held.tag;
        return held.number == gridDim.y - 1;
    }

    DEVICE u64 *box_of(u32 cluster, u32 result) const {
        return mailbox_words(scratch) + (group() * gridDim.y * boxes + result) * BOX_WORDS<part> +
               (u64)cluster * (boxes * BOX_WORDS<part>);
    }
};

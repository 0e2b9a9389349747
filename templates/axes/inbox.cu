// An inbox is shared memory in which a block receives values from the blocks of its cluster. It needs no scratch, and
// takes a quarter of the time of a trip through global memory.
//@ include("arch/cluster.cu")
//@ include("arch/send.cu")

// A block that is sent anything must wait for it before the block ends.
template <class Value, u32 COUNT> struct inbox {
    static_assert(sizeof(Value) % 4 == 0, "values are sent as words");
    room_for<Value, COUNT> values;
    u64 barrier;

    // One thread calls this, before open_inboxes().
    DEVICE void prepare(u32 count) {
        ptx_barrier_init(&barrier, 1);
        expect(count);
    }

    // One thread calls this after each wait that is not the last.
    DEVICE void expect(u32 count) {
        ptx_barrier_arrive_expecting(&barrier, count * sizeof(Value));
    }

    DEVICE void send(u32 rank, u32 slot, const Value &sent) {
        const words_of<Value> bits = to_words(sent);
#pragma unroll
        for (u32 k = 0; k < bits.count; k++)
            ptx_send((u32 *)&values[slot] + k, bits.words[k], &barrier, rank);
    }

    // Waits are numbered from 0.
    DEVICE void wait(u32 number) {
        while (!ptx_try_receive(&barrier, number % 2)) {
        }
    }
};

// Every thread of the cluster calls these two before it sends or waits. Its loads are best put between them.
DEVICE void open_inboxes() {
    if (threadIdx.x == 0)
        ptx_fence_barrier_init();
    __syncwarp();
    ptx_cluster_arrive_relaxed();
}

DEVICE void await_inboxes() {
    ptx_cluster_wait();
}

// The merge for a slice that one cluster counts alone. Each block owns a part of the bins. Every block sends its counts
// for that part to the owner's inbox, in shared memory, and the owner writes their sums.
//@ include("histogram/bin_totals.cu")
//@ include("arch/cluster.cu")
//@ include("arch/send.cu")

constexpr u32 OWNED = PLACES / CLUSTER;
__shared__ u64 inbox_barrier;

// What the cluster's block `sender` has counted in this block's part.
DEVICE u32 *inbox(u32 sender) {
    return (u32 *)(dynamic_shared + $geometry.layout.inbox_at) + sender * OWNED;
}

DEVICE void open_merge(const histogram_args &) {
    if (threadIdx.x == 0) {
        ptx_barrier_init(&inbox_barrier, 1);
        ptx_fence_barrier_init();
    }
    ptx_cluster_arrive_relaxed();
    open_bin_totals();
}

DEVICE void merge(const histogram_args &args) {
    const u32 rank = blockIdx.x % CLUSTER;
    ptx_cluster_wait(); // nobody sends to a block before it has opened its barrier
    close_bin_totals(args);
    if (threadIdx.x == 0)
        ptx_barrier_arrive_expecting(&inbox_barrier, 4 * PLACES);
    visit_places([&](u32, u32 place) {
        ptx_send(inbox(rank) + place % OWNED, bin_total(place), &inbox_barrier, place / OWNED);
    });
    while (!ptx_try_receive(&inbox_barrier, 0)) {
    }
    visit_places<OWNED>([&](u32, u32 own) {
        const u32 place = rank * OWNED + own;
        u32 total = 0;
#pragma unroll
        for (u32 sender = 0; sender < CLUSTER; sender++)
            total += inbox(sender)[own];
        if (is_bin(args, place))
            output_of(args, place) = total;
    });
}

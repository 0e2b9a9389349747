// Merges the tables of one cluster's blocks, for merge.cu. Each block takes a share of the groups. Its inbox is the
// shared memory to which every block of the cluster sends its results for those groups.
//@ include("aggregate/operators.cu")
//@ include("arch/cluster.cu")
//@ include("arch/send.cu")

constexpr u32 SENDERS = $cluster, SHARE = (WIDTH + SENDERS - 1) / SENDERS;

__shared__ u64 inbox_barrier;

// For each sender, the results of SHARE groups.
template <class Aggregate> DEVICE words_of<typename Aggregate::operand> *inbox_of(const Aggregate &) {
    return (words_of<typename Aggregate::operand> *)(dynamic_shared + $geometry.inbox_at +
                                                     Aggregate::PARTIAL_AT * SENDERS * SHARE);
}

DEVICE u32 own_share(u32 groups) {
    return min(groups - min(groups, blockIdx.x * SHARE), SHARE);
}

// Every thread calls this first, and ptx_cluster_wait() before it sends.
DEVICE void open_inbox(u32 groups) {
    if (threadIdx.x == 0) {
        ptx_barrier_init(&inbox_barrier, 1);
        ptx_fence_barrier_init();
        ptx_barrier_arrive_expecting(&inbox_barrier, SENDERS * own_share(groups) * $problem.query.partial_bytes);
    }
    ptx_cluster_arrive_relaxed();
}

template <class Aggregate>
DEVICE void send_result(const Aggregate &aggregate, u32 group, typename Aggregate::operand result) {
    const auto sent = to_words(result);
    u32 *to = inbox_of(aggregate)[blockIdx.x * SHARE + group % SHARE].words;
    each_below<sent.count>([&](u32 k) { ptx_send(to + k, sent.words[k], &inbox_barrier, group / SHARE); });
}

// Each aggregate of a small share starts at another warp.
DEVICE void join_inbox(const table_args &args, const group_range &slice) {
    const u32 groups = own_share(slice.count);
    while (groups && !ptx_try_receive(&inbox_barrier, 0)) {
    }
    each_aggregate(args, [&](auto aggregate) {
        typedef decltype(aggregate) Aggregate;
#pragma unroll 1
        for (u32 group = (threadIdx.x - Aggregate::INDEX * max(SHARE, 32u)) % THREADS; group < groups;
             group += THREADS) {
            typename Aggregate::total totals[SENDERS];
            each_below<SENDERS>([&](u32 k) {
                totals[k] = bits_as<typename Aggregate::operand>(inbox_of(aggregate)[k * SHARE + group]);
            });
            write_results(aggregate, slice.first + blockIdx.x * SHARE + group,
                          {combine_every<SENDERS, 1>(aggregate, totals)}, 1);
        }
    });
}

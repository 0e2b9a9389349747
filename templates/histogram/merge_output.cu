// The merge in which blocks add their counts to the output. A cluster first adds its blocks' counters up, each block
// taking a part of them.
//@ local halves = policy.halves == 1
//@ if cluster > 1 then include("arch/cluster.cu") end

DEVICE void open_merge(const histogram_args &args) {
    prefetch_claim(args.scratch);
}

// The cluster's total for a word's slot, and for the slot in its upper half.
DEVICE uint2 totals_of(u32 channel, u32 word) {
    //@ if halves or cluster > 1 then
    u32 *counter = counters_of(channel) + word;
    uint2 totals = {0, 0};
#pragma unroll
    for (u32 k = 0; k < CLUSTER; k++) {
        const u32 found =
            $(cluster > 1 and "*(u32 *)ptx_map_shared(counter, (k + blockIdx.x) % CLUSTER)" or "*counter");
        totals.x += $(halves and "found & 0xffff" or "found");
        totals.y += found >> 16;
    }
    return totals;
    //@ else
    return {total_of(channel, word), 0};
    //@ end
}

// Where neighbouring lanes have one bin, the last of them gets their total and the others 0, so that they add once.
DEVICE u32 pool_neighbours(u32 bin, u32 total) {
    const u32 lasts = __ballot_sync(ALL_LANES, shuffle_down(bin, 1) != bin) | 1u << 31;
    if (USUALLY(lasts == ALL_LANES))
        return total;
    const u32 through = count_through(total), earlier = lasts & ((1u << lane()) - 1);
    const u32 before = shuffle(through, 31 - __clz(earlier | 1));
    return lasts >> lane() & 1 ? through - (earlier ? before : 0) : 0;
}

DEVICE void merge_slot(const histogram_args &args, u32 channel, u32 slot, u32 total) {
    const u32 bin = bin_of_slot(args, channel, slot);
    //@ if policy.variant == "single" and not problem.raw and not problem.accumulate then
    if (bin < args.channels[channel].bins)
        ((counter *)args.channels[channel].out)[bin] = total;
    //@ else
    add_to_output(args, channel, bin, $(problem.raw and "pool_neighbours(bin, total)" or "total"));
    //@ end
}

DEVICE void merge_word(const histogram_args &args, u32 channel, u32 word) {
    const uint2 totals = totals_of(channel, word);
    merge_slot(args, channel, word, totals.x);
    if ($halves)
        merge_slot(args, channel, word + WORDS, totals.y);
}

DEVICE void merge(const histogram_args &args) {
    if ($(not halves) && threadIdx.x < CLUSTER)
        await_output(args.scratch, threadIdx.x);
    //@ if cluster > 1 then
    ptx_cluster_arrive();
    ptx_cluster_wait();
    //@ else
    __syncthreads();
    //@ end

    //@ if halves then
    merge_stand_ins(args);
    //@ end
    // Groups start at different places, so that they do not all queue for the same lines of the output.
    constexpr u32 SHARE = WORDS / CLUSTER;
    const u32 turn = SHARE > THREADS ? blockIdx.x / PARTS * THREADS : 0;
#pragma unroll(SHARE > THREADS ? 2 : 1)
    for (u32 first = 0; first < COUNTED * SHARE; first += THREADS) {
        const u32 k = first + threadIdx.x;
        if (COUNTED * SHARE % THREADS == 0 || k < COUNTED * SHARE)
            merge_word(args, COUNTED == 1 ? 0 : k / SHARE, blockIdx.x % CLUSTER * SHARE + (k + turn) % SHARE);
    }

    //@ if cluster > 1 then
    // A block's shared memory must outlast the others' reads of it.
    ptx_cluster_arrive_relaxed();
    ptx_cluster_wait();
    //@ end
}

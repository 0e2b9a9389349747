// The variant `global`, for any number of bins: samples are added straight to the output, which an earlier step has
// cleared unless the call accumulates.
//
// Additions to one address queue up. So a table in shared memory takes the counts of the first bin that comes to each
// of its places, and bins that are common tend to come first. Of the other samples, the lanes that have the same bin
// add once.
//@ include("histogram/bins.cu")

constexpr u32 PLACES = $places; // for each channel

struct place {
    u32 bin, count;
};

DEVICE place *table_of(u32 channel) {
    return (place *)dynamic_shared + channel * PLACES;
}

// Whether the bin has, or now gets, the place that `factor` hashes it to. If so, it is counted there.
DEVICE bool count_in_table(u32 channel, u32 bin, u32 factor) {
    place &held = table_of(channel)[__umulhi(bin * factor, PLACES)];
    const u32 holder = atomicCAS(&held.bin, NO_BIN, bin);
    if (holder != NO_BIN && holder != bin)
        return false;
    atomicAdd(&held.count, 1u);
    return true;
}

DEVICE void count_bin(const histogram_args &args, u32 channel, u32 bin) {
    if (bin >= args.channels[channel].bins || count_in_table(channel, bin, 0x9e3779b9) ||
        count_in_table(channel, bin, 0x85ebca6b))
        return;
    // Lanes that run together need not have the same channel.
    const u32 peers = __match_any_sync(__activemask(), $(problem.counted > 1 and "(u64)channel << 32 | bin" or "bin"));
    if (lane() == __ffs(peers) - 1)
        atomicAdd((counter *)args.channels[channel].out + bin, (counter)__popc(peers));
}

KERNEL wt_histogram(const __grid_constant__ histogram_args args) {
    prefetch_walk(args.input);
    prefetch_bins(args);
    for (u32 k = threadIdx.x; k < COUNTED * PLACES; k += THREADS)
        table_of(0)[k] = {NO_BIN, 0};
    enter_kernel();
    walk_samples(
        args.input,
        [&](u32 channel, const run &samples) {
            run_bins bins;
            bin_run(args, channel, samples, bins);
#pragma unroll
            for (const u32 bin : bins)
                count_bin(args, channel, bin);
        },
        [&](u32 channel, item x) { count_bin(args, channel, exact_bin(args, channel, x)); },
        [&] {
            stage_bins(args);
            __syncthreads();
            prepare_bins(args);
        });

    __syncthreads();
    for (u32 k = threadIdx.x; k < COUNTED * PLACES; k += THREADS) {
        const place held = table_of(0)[k];
        if (held.count)
            atomicAdd((counter *)args.channels[k / PLACES].out + held.bin, (counter)held.count);
    }
}

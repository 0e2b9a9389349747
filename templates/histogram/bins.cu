// From samples to bins. even.cu and edges.cu each supply:
//
//   prefetch_bins(args)                       every thread calls these three once: this before enter_kernel(),
//   stage_bins(args)                          this before a barrier,
//   prepare_bins(args)                        and this after it
//   exact_bin(args, channel, x)               one sample's bin
//   find_bins(args, channel, samples, bins)   the same for a run, and faster
//   bin_constants                             what find_bins reads of shared memory for every run, which a caller may
//                                             keep in registers and pass; it is made after prepare_bins
//@ include("histogram/samples.cu")

// A binary search for the last edge from `low` + 1 to `high` that passes, or else `low`. Lower edges must pass too.
template <class Passes> DEVICE u32 search_edges(u32 low, u32 high, Passes passes) {
#pragma unroll 1
    while (low < high) {
        const u32 middle = high - (high - low) / 2;
        if (passes(middle))
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

typedef u32 run_bins[run::LENGTH];

template <class BinOf> DEVICE void bin_each(const run &samples, run_bins &bins, BinOf bin_of) {
#pragma unroll
    for (u32 j = 0; j < run::LENGTH; j++)
        bins[j] = bin_of(samples[j]);
}

//@ include(problem.edges and "histogram/edges.cu" or "histogram/even.cu")

// As find_bins, but the samples that do not count get no bin.
DEVICE void bin_run(const histogram_args &args, u32 channel, const run &samples, run_bins &bins,
                    const bin_constants &held = {}) {
    find_bins(args, channel, samples, bins, held);
#pragma unroll
    for (u32 j = 0; j < run::LENGTH; j++)
        bins[j] = samples.live >> j & 1 ? bins[j] : NO_BIN;
}

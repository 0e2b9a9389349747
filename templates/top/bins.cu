// A block's histogram in shared memory, and its running totals.
//@ include("top/base.cu")
//@ include("warptune/scan.cuh")

constexpr u32 BIN_BITS = $geometry.bin_bits, BINS = 1 << BIN_BITS, THREAD_BINS = BINS / THREADS;

DEVICE void clear_bins(u32 *bins) {
#pragma unroll
    for (u32 k = 0; k < THREAD_BINS; k++)
        bins[threadIdx.x + k * THREADS] = 0;
}

// A thread's consecutive bins, and their place among all the block's.
template <class Count> struct scanned_bins {
    struct alignas(THREAD_BINS * sizeof(Count) < 16 ? THREAD_BINS * sizeof(Count) : 16) {
        Count of[THREAD_BINS];
    } counts;
    Count before, sum = 0;

    // The whole block calls it, once `counts` is filled.
    DEVICE void scan() {
#pragma unroll
        for (u32 k = 0; k < THREAD_BINS; k++)
            sum += counts.of[k];
        __shared__ block_sums<Count> sums;
        before = sums.before(sum);
    }

    DEVICE void take(const u32 *bins) {
        if constexpr (sizeof(Count) == 4)
            counts = ((const decltype(counts) *)bins)[threadIdx.x];
        else
#pragma unroll
            for (u32 k = 0; k < THREAD_BINS; k++)
                counts.of[k] = bins[threadIdx.x * THREAD_BINS + k];
    }

    // Writes over each count the number of entries up to its bin's end.
    DEVICE void store_ends(u32 *bins) {
#pragma unroll
        for (u32 k = 0; k < THREAD_BINS; k++)
            counts.of[k] += k ? counts.of[k - 1] : before;
        ((decltype(counts) *)bins)[threadIdx.x] = counts;
    }

    // The one thread whose bin holds the entry at `place` calls found(bin, entries before the bin, entries in it).
    template <class Found> DEVICE void find(Count place, Found found) const {
        if (place - before >= sum)
            return;
        Count start = before, size = counts.of[0];
        u32 bin = threadIdx.x * THREAD_BINS;
#pragma unroll
        for (u32 k = 1; k < THREAD_BINS; k++)
            if (place - start >= size)
                start += size, size = counts.of[k], bin++;
        found(bin, start, size);
    }
};

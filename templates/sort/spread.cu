// The quick way to sort a block's words, if they are spread about evenly. One counting pass, which need not be stable,
// leaves a few words in each bin. Each thread then sorts a run of words in registers, and then a seam: the last SEAM
// words of one run with the first SEAM of the next. sort/block.cu falls back on other ways.
//@ include("block/network.cu")
//@ include("sort/even.cu")

// A bin with up to SEAM + 1 words lies within a run or a seam. A run is an odd number of vectors, so that the runs of
// neighbouring threads start in different banks.
constexpr u32 SPREAD_RUN = $geometry.spread_run, SEAM = (SPREAD_RUN - 4) / 2;

template <u32 COUNT, class Work> DEVICE void in_registers(u32 *words, Work work) {
    u32 run[COUNT];
#pragma unroll
    for (u32 k = 0; k < COUNT / 4; k++) {
        const uint4 four = ((uint4 *)words)[k];
        memcpy(run + 4 * k, &four, 16);
    }
    work(run);
#pragma unroll
    for (u32 k = 0; k < COUNT / 4; k++)
        ((uint4 *)words)[k] = {run[4 * k], run[4 * k + 1], run[4 * k + 2], run[4 * k + 3]};
}

// One level of Batcher's odd-even merge sort of 32 entries, of which the run is those from FIRST on. The others stand
// for the least and the greatest words, which never move.
template <u32 HALF, u32 FIRST, u32 COUNT> DEVICE void merge_halves(u32 (&run)[COUNT]) {
#pragma unroll
    for (u32 apart = HALF; apart > 0; apart /= 2)
#pragma unroll
        for (u32 k = 0; k < COUNT; k++) {
            const u32 place = (FIRST + k) % (2 * HALF);
            if (k + apart < COUNT && (apart == HALF ? place < HALF : place & apart && place + apart < 2 * HALF))
                put_in_order(run[k], run[k + apart]);
        }
}

// For words from 0 to `greatest`.
struct word_bins : even_bins<u32> {
    bool is_exact; // the values are so few that each has a bin of its own

    DEVICE word_bins(u32 greatest, u32 bins) : even_bins(greatest, bins), is_exact(greatest < bins / 2) {}

    // Working the slots out again costs less than the registers to keep them.
    DEVICE void forget() {
        hold_until_here(scale);
    }
};

template <u32 ITEMS> struct spreader {
    static constexpr u32 VECTORS = (ITEMS + 7) / 8, SPREAD_BINS = 4 * VECTORS * THREADS;
    typedef numbers<(VECTORS + 1) / 2> fields; // 16 bits for each of a thread's vectors

    uint4 counts[VECTORS][THREADS];
    u32 of_padding[32]; // a select costs less than a branch around an atomic
    block_sums<fields> sums;

    DEVICE void clear() {
#pragma unroll
        for (u32 k = 0; k < VECTORS; k++)
            counts[k][threadIdx.x] = {};
    }

    // Call it after `clear` and a barrier. `words` has room for 32 more than the items, and the words from `count` on
    // are greater than the others. Gives false, and leaves `words` alone, if a bin is too full. Either way it ends with
    // a barrier.
    template <class Bins> DEVICE bool sort(const share<ITEMS> &mine, const u32 (&held)[ITEMS], Bins bins, u32 *words) {
        const auto count_of = [&](u32 k) {
            const u32 slot = bins.slot_of(held[k]);
            return (u32 *)((u8 *)this + (mine.is_real(k) ? slot : 4 * (SPREAD_BINS + lane())));
        };
        mine.each([&](u32 k, u32) { atomicAdd(count_of(k), 1); });
        __syncthreads();
        if (__syncthreads_or(find_starts() > SEAM + 1 && !bins.is_exact))
            return false;

        bins.forget();
        u32 places[share<ITEMS>::GROUP];
        mine.each([&](u32 k, u32 i) {
#pragma unroll
            for (u32 next = 0; next < mine.GROUP && k % mine.GROUP == 0; next++)
                places[next] = atomicAdd(count_of(k + next), 1);
            words[mine.is_real(k) ? places[k % mine.GROUP] : i] = held[k];
        });
        __syncthreads();
        if (!bins.is_exact)
            sort_bins(words, mine.count);
        return true;
    }

  private:
    // Gives the most that one of the thread's bins holds.
    DEVICE u32 find_starts() {
        uint4 own[VECTORS];
        fields sum = {};
        u32 most = 0;
#pragma unroll
        for (u32 k = 0; k < VECTORS; k++) {
            own[k] = counts[k][threadIdx.x];
            sum.at[k / 2] += (own[k].x + own[k].y + own[k].z + own[k].w) << 16 * (k % 2);
            most = max(max(max(own[k].x, own[k].y), max(own[k].z, own[k].w)), most);
        }
        const fields before = sums.before(sum), totals = sums.total();
        const auto field = [](const fields &all, u32 k) { return all.at[k / 2] >> 16 * (k % 2) & 0xffff; };
#pragma unroll
        for (u32 k = 0, earlier = 0; k < VECTORS; earlier += field(totals, k++)) {
            const u32 start = earlier + field(before, k), second = start + own[k].x, third = second + own[k].y;
            counts[k][threadIdx.x] = {start, second, third, third + own[k].z};
        }
        return most;
    }

    static DEVICE void sort_bins(u32 *words, u32 count) {
#pragma unroll 1
        for (u32 first = threadIdx.x * SPREAD_RUN; first < count; first += THREADS * SPREAD_RUN)
            in_registers<SPREAD_RUN>(words + first, [](auto &run) {
                merge_halves<1, 0>(run);
                merge_halves<2, 0>(run);
                merge_halves<4, 0>(run);
                merge_halves<8, 0>(run);
                merge_halves<16, 0>(run);
            });
        __syncthreads();
#pragma unroll 1
        for (u32 seam = (threadIdx.x + 1) * SPREAD_RUN; seam < count; seam += THREADS * SPREAD_RUN)
            in_registers<2 * SEAM>(words + seam - SEAM, [](auto &run) { merge_halves<16, 16 - SEAM>(run); });
        __syncthreads();
    }
};

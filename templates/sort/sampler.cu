// Divides a range's keys among bins of about one size, from a sample of them.
//@ include("block/network.cu")
//@ include("sort/search.cu")

constexpr u32 SAMPLE_ITEMS = $geometry.sample_rows, MOST_SAMPLES_PER_SLOT = 32;

// The tasks that a range needs. Even bins vary less in size, so they may be fuller.
constexpr u32 MEAN_EVEN_TASK = $geometry.mean_even_task;

DEVICE u32 slots_for(position count) {
    return (u32)min(ceil_div(count, MEAN_TASK), (position)BINS - 1);
}

DEVICE u32 even_bins_for(position count) {
    return min(ceil_div(count, MEAN_EVEN_TASK) + 1, slots_for(count));
}

// Chooses splitters from a sample. It divides the sample evenly among `slots`. Neighbouring slots that start at the
// same key have one bin between them.
struct sampler {
    ordinal sorted[THREADS * SAMPLE_ITEMS];
    ordinal starts[BINS]; // of the slots
    ordinal lasts[BINS];  // of the bins
    u32 tallies[BINS + 8];
    u16 bin_of_slot[BINS], first_slots[BINS];
    block_sums<u32> sums;

    block_extremes extremes;

    // It ends with a barrier. Blocks that are given the same get the same.
    DEVICE binning choose(const item_bits *keys, u32 count, u32 slots, u32 even_bins, u32 seed) {
        const u32 each = min(THREADS * SAMPLE_ITEMS / slots, MOST_SAMPLES_PER_SLOT), stratum = ~0u / (each * slots);
        // One key from anywhere in each stratum, so that no period in the data matters.
        ordinal run[SAMPLE_ITEMS];
#pragma unroll
        for (u32 k = 0; k < SAMPLE_ITEMS; k++) {
            const u32 i = threadIdx.x * SAMPLE_ITEMS + k, mixed = (i + seed) * 0x9e3779b9;
            const u32 place = __umulhi(i * stratum + __umulhi((mixed ^ mixed >> 15) * 0x85ebca6b, stratum), count);
            run[k] = i < each * slots ? ordinal_of(keys[place]) : LAST_ORDINAL;
        }
        if (is_even(run, even_bins, each * slots))
            return {even_bins, EVEN};
        sort_in_teams(run, 1u << bit_width((each * slots - 1) / SAMPLE_ITEMS), sorted);
        __syncthreads();
#pragma unroll
        for (u32 k = 0; k < SAMPLE_ITEMS; k++)
            sorted[k * THREADS + threadIdx.x] = run[k];
        __syncthreads();

        const auto sample = [&](u32 place) { return sorted[place % SAMPLE_ITEMS * THREADS + place / SAMPLE_ITEMS]; };
        const cell_grid grid(sample(min(each, each * slots - 1)), sample(each * (slots - 1)));
#pragma unroll 1
        for (u32 slot = threadIdx.x; slot < slots; slot += THREADS)
            starts[slot] = slot ? start_of(slot, slots, each, grid, sample) : 0;
        __syncthreads();
        return {merge_slots(slots), 0};
    }

    // One for each of `room`: a task for each slot, and then empty ones.
    DEVICE void list_tasks(task *tasks, u32 room, const range &own, u32 first_tile, u32 slots, binning chosen) const {
#pragma unroll 1
        for (u32 slot = threadIdx.x; slot < room; slot += THREADS) {
            task made = {};
            if (chosen.flags & EVEN) {
                made = {own.start, slot < chosen.bins ? own.count : 0, first_tile, 0, 1, slot, IN_BUFFER | GATHERS};
            } else if (slot < slots) {
                const u32 bin = bin_of_slot[slot], share = slot - first_slots[bin];
                const bool copies = has_one_key(lasts, bin, chosen);
                made = {own.start,
                        copies || !share ? own.count : 0,
                        first_tile,
                        share,
                        (u32)first_slots[bin + 1] - first_slots[bin],
                        bin,
                        IN_BUFFER | GATHERS | (copies ? COPIES : 0u)};
            }
            tasks[slot] = made;
        }
    }

  private:
    // Whether bins of one width would do: no bin, and no 8 neighbours, have more of the sample than chance explains.
    DEVICE bool is_even(const ordinal (&run)[SAMPLE_ITEMS], u32 slots, u32 samples) {
        const u32 each = ceil_div(samples, max(slots, 2u) - 1);
        const auto is_taken = [=](u32 k) { return threadIdx.x * SAMPLE_ITEMS + k < samples; };
        ordinal least = LAST_ORDINAL, greatest = 0;
#pragma unroll
        for (u32 k = 0; k < SAMPLE_ITEMS; k++) {
            least = min(least, run[k]);
            greatest = is_taken(k) ? max(greatest, run[k]) : greatest;
        }
#pragma unroll 1
        for (u32 slot = threadIdx.x; slot < slots + 8; slot += THREADS)
            tallies[slot] = 0;
        extremes.widen(least, greatest);
        if (slots < 2 || greatest - least < 8 * slots)
            return false;

        // The range's true ends lie a little beyond the sample's, so the first and the last bin are left half empty.
        const ordinal margin = (greatest - least) / (2 * slots - 2);
        least -= min(margin, least);
        greatest += min(margin, LAST_ORDINAL - greatest);
        const even_range even(least, greatest, slots);
#pragma unroll
        for (u32 k = 0; k < SAMPLE_ITEMS; k++)
            if (is_taken(k))
                atomicAdd((u32 *)((u8 *)tallies + even.slot_of(run[k])), 1);
        if (threadIdx.x < 2)
            lasts[threadIdx.x] = threadIdx.x ? greatest : least;
        __syncthreads();
        const auto is_too_many = [](u32 found, u32 expected) {
            return found > expected + 3 && (found - expected - 3) * (found - expected - 3) > 16 * expected;
        };
        bool is_uneven = false;
#pragma unroll 1
        for (u32 slot = threadIdx.x; slot < slots; slot += THREADS) {
            u32 nearby = 0;
#pragma unroll
            for (u32 k = 0; k < 8; k++)
                nearby += tallies[slot + k];
            is_uneven |= is_too_many(tallies[slot], each) || is_too_many(nearby, 8 * each);
        }
        return !__syncthreads_or(is_uneven);
    }

    template <class Sample>
    static DEVICE ordinal start_of(u32 slot, u32 slots, u32 each, const cell_grid &grid, Sample sample) {
        const u32 place = slot * each;
        const ordinal key = sample(place);
        const bool repeats = key == (slot > 1 ? sample(place - each) : 0);
        if (slot + 1 < slots && key == sample(place + each))
            return key;
        // The last slot of a common key closes that key's bin. Any other starts at the nearer end of its key's copies.
        if (repeats || (key == sample(place - each / 2) && key != sample(place + each / 2)))
            return key + (key != LAST_ORDINAL);
        // A splitter at the start of a cell needs no search.
        return sample(place - max(each / 3, 1u)) < grid.start_of_cell(key) ? grid.start_of_cell(key) : key;
    }

    DEVICE u32 merge_slots(u32 slots) {
        constexpr u32 OWN = (BINS + THREADS - 1) / THREADS;
        const auto opens_bin = [&](u32 slot) { return slot > 0 && slot < slots && starts[slot] != starts[slot - 1]; };
        u32 opened = 0;
        for (u32 k = 0; k < OWN; k++)
            opened += opens_bin(threadIdx.x * OWN + k);
        u32 bin = sums.before(opened);
#pragma unroll 1
        for (u32 slot = threadIdx.x * OWN; slot < min(threadIdx.x * OWN + OWN, slots); slot++) {
            if (opens_bin(slot))
                lasts[bin++] = starts[slot] - 1;
            if (opens_bin(slot) || slot == 0)
                first_slots[bin] = (u16)slot;
            if (slot + 1 == slots)
                first_slots[bin + 1] = (u16)slots;
            bin_of_slot[slot] = (u16)bin;
        }
        const u32 bins = sums.total() + 1;
        __syncthreads();
        return bins;
    }
};

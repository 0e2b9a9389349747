// Divides a range's keys among bins of about equal size, from a sample of the keys: for sort/sample.cu and
// sort/partition.cu. Even bins, which need no search, are tried first, and splitters otherwise: see sort/search.cu.
//@ include("block/network.cu")
//@ include("sort/search.cu")

constexpr u32 SAMPLE_ITEMS = $geometry.sample_rows, MOST_SAMPLES_PER_SLOT = 32;
constexpr u32 HALVES = $geometry.sample_halves; // with 2, every other sample is taken only for splitters

// The tasks that a range needs. Even bins vary less in size, so they may be fuller.
constexpr u32 MEAN_EVEN_TASK = $geometry.mean_even_task;

DEVICE u32 slots_for(position count) {
    return (u32)min(ceil_div(count, MEAN_TASK), (position)BINS - 1);
}

DEVICE u32 even_bins_for(position count) {
    return (u32)min(ceil_div(count, MEAN_EVEN_TASK) + 1, (position)slots_for(count));
}

// A slot here is an equal share of the sorted sample, and stands for one task. Neighbouring slots that start at the
// same key share one bin.
struct sampler {
    ordinal sorted[THREADS * SAMPLE_ITEMS];
    ordinal starts[BINS]; // of the slots
    ordinal lasts[BINS];  // of the bins
    even_scale scale;
    u32 tallies[BINS + 8];
    //@ if problem.item.kind == "float" then
    u32 cell_tallies[SCALE_CELLS + 2], fitted_bins;
    //@ end
    u16 bin_of_slot[BINS], first_slots[BINS];
    block_sums<u32> sums;

    block_extremes extremes;

    // Ends with a barrier. Blocks that pass the same arguments get the same bins.
    DEVICE binning choose(const item_bits *keys, position count, u32 slots, u32 even_bins, u32 seed) {
        const u32 each = min(THREADS * SAMPLE_ITEMS / slots, MOST_SAMPLES_PER_SLOT), stratum = ~0u / (each * slots);
        // One key from anywhere in each stratum, so that no period in the data matters.
        ordinal run[SAMPLE_ITEMS];
        const auto take_half = [&](u32 half) {
            item_bits loaded[SAMPLE_ITEMS];
#pragma unroll
            for (u32 k = half; k < SAMPLE_ITEMS; k += HALVES) {
                const u32 i = threadIdx.x * SAMPLE_ITEMS + k, mixed = (i + seed) * 0x9e3779b9;
                const u32 along = i * stratum + __umulhi((mixed ^ mixed >> 15) * 0x85ebca6b, stratum);
                const position place =
                    sizeof count == 4 ? __umulhi(along, (u32)count) : __umul64hi((u64)along << 32, count);
                loaded[k] = i < each * slots ? keys[place] : 0;
            }
#pragma unroll
            for (u32 k = half; k < SAMPLE_ITEMS; k += HALVES)
                run[k] = threadIdx.x * SAMPLE_ITEMS + k < each * slots ? ordinal_of(loaded[k]) : LAST_ORDINAL;
        };
        take_half(0);
        if (const u32 bins = try_even(run, ceil_div(each * slots, HALVES), slots, even_bins))
            return {bins, EVEN};
        if (HALVES == 2)
            take_half(1);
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

    // Writes `room` tasks: one for each slot, and then empty ones.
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
    template <class Visit>
    static DEVICE void each_sample(const ordinal (&run)[SAMPLE_ITEMS], u32 samples, Visit visit) {
#pragma unroll
        for (u32 k = 0; k < SAMPLE_ITEMS; k += HALVES)
            if ((threadIdx.x * SAMPLE_ITEMS + k) / HALVES < samples)
                visit(run[k]);
    }

    // `fit` sets the scale for a sample with these ends, and gives the number of bins, or 0. It ends with a barrier.
    // The range's true ends lie beyond the sample's.
    //@ if problem.item.kind == "float" then
    static constexpr u32 MARGIN_CELLS = 6, TAIL_CELLS = 8, INNER_CELLS = SCALE_CELLS - 2 * MARGIN_CELLS;

    DEVICE u32 fit(const ordinal (&run)[SAMPLE_ITEMS], u32 samples, ordinal least, ordinal greatest, u32 slots,
                   u32 even_bins) {
        const auto value = [](ordinal key) { return real_of(bits_of(key)); };
        const float span = fabsf((float)(value(greatest) - value(least)));
        if (!is_moderate(span) || greatest - least < 8 * even_bins)
            return 0;
        even_range even;
        even.greatest = value(TURN ? least : greatest) + span * ((float)MARGIN_CELLS / INNER_CELLS);
        even.per_width = __fdividef((float)INNER_CELLS / SCALE_CELLS, span);
        each_sample(run, samples, [&](ordinal key) {
            atomicAdd(&cell_tallies[1 + (even.height_of(bits_of(key)) >> 16) % SCALE_CELLS], 1);
        });
        __syncthreads();
        if (warp() == 0) {
            const u32 bins = fit_cells(samples, slots, even_bins);
            if (lane() == 0)
                scale.greatest = even.greatest, scale.per_width = even.per_width, fitted_bins = bins;
        }
        __syncthreads();
        return fitted_bins;
    }

    // One warp deals the bins to the cells, two cells to a lane. If the sample is flat to within its noise, all inner
    // cells weigh the same, and bins may be fuller. Otherwise a cell weighs its smoothed count, plus a margin for
    // noise.
    DEVICE u32 fit_cells(u32 samples, u32 slots, u32 even_bins) {
        const u32 *const found = cell_tallies + 2 * lane();
        const auto weight_of = [=](u32 k) {
            const u32 held = max(found[k] + 2 * found[k + 1] + found[k + 2], 3 * found[k + 1] + found[k + 1] / 2);
            return held + __float2uint_rz(2 * held * rsqrtf((float)held + 1));
        };
        const u32 through = sum_through_lane((weight_of(0) + weight_of(1)) << 16 | (found[1] + found[2]));
        const float flat = (float)samples / INNER_CELLS;
        const auto flat_before = [=](u32 cell) {
            return flat * (min(max(cell, MARGIN_CELLS) - MARGIN_CELLS, INNER_CELLS));
        };
        const float excess = (float)(through & 0xffff) - flat_before(2 * lane() + 2);
        const bool is_flat = __all_sync(ALL_LANES, excess * excess < 2.0f * samples);

        // Bins that follow a curve are half full at most. Where there is room, each tail gets one more, since keys
        // that thin out quickly do not spread well in a block.
        const u32 curved = even_bins * max(MEAN_EVEN_TASK, CAPACITY / 2) / (CAPACITY / 2);
        const u32 bins = is_flat ? even_bins : min(curved + 2, slots);
        const u32 total = is_flat ? 4 * samples : wt::shuffle(through, 31) >> 16;
        const u32 extra = is_flat || bins < min(curved + 2, 24u) || bins < 4
                              ? 0
                              : __float2uint_rz(__fdividef(total, TAIL_CELLS * (bins - 2)));
        const float unit = __fdividef(64 * bins - 1, total + 2 * SCALE_CELLS + 2 * TAIL_CELLS * extra);
        u32 starts[3];
#pragma unroll
        for (u32 k = 0, cell = 2 * lane(); k < 3; k++, cell++) {
            const u32 curve = (through >> 16) - (k < 2 ? weight_of(1) : 0) - (k < 1 ? weight_of(0) : 0);
            const u32 tail_cells = min(cell, TAIL_CELLS) + max(cell + TAIL_CELLS, SCALE_CELLS) - SCALE_CELLS;
            const u32 before = is_flat ? __float2uint_rz(4 * flat_before(cell)) : curve + tail_cells * extra;
            starts[k] = __float2uint_rz((float)(before + 2 * cell) * unit);
        }
        for (u32 k = 0; k < 2; k++)
            scale.cells[2 * lane() + k] = starts[k] << 16 | (starts[k + 1] - starts[k]);
        return bins;
    }
    //@ else
    // The first and the last bin are left half empty. Where distinct keys are few, a bin that gets one more than its
    // share of them must not be too full.
    DEVICE u32 fit(const ordinal (&)[SAMPLE_ITEMS], u32, ordinal least, ordinal greatest, u32 slots, u32 even_bins) {
        const u32 span = (u32)min(greatest - least, (ordinal)1 << 20);
        const auto serves = [=](u32 bins) { return span >= 8 * bins || 8 * (span / bins + 1) * even_bins <= 9 * span; };
        const u32 bins = serves(even_bins) ? even_bins : slots;
        if (bins < 2 || !serves(bins))
            return 0;
        const ordinal margin = (greatest - least) / (2 * bins - 2);
        if (threadIdx.x == 0)
            scale = {least - min(margin, least), greatest + min(margin, LAST_ORDINAL - greatest)};
        __syncthreads();
        return bins;
    }
    //@ end

    // Gives the number of even bins, if those would do: no bin, and no 8 neighbours, have more of the sample than
    // chance explains. Otherwise it gives 0.
    DEVICE u32 try_even(const ordinal (&run)[SAMPLE_ITEMS], u32 samples, u32 most_slots, u32 even_bins) {
        ordinal least = LAST_ORDINAL, greatest = 0;
        each_sample(run, samples, [&](ordinal key) { least = min(least, key), greatest = max(greatest, key); });
#pragma unroll 1
        for (u32 slot = threadIdx.x; slot < max(most_slots, even_bins) + 8; slot += THREADS)
            tallies[slot] = 0;
        //@ if problem.item.kind == "float" then
        if (threadIdx.x < SCALE_CELLS + 2)
            cell_tallies[threadIdx.x] = 0;
        //@ end
        extremes.widen(least, greatest);
        const u32 slots = even_bins >= 2 ? fit(run, samples, least, greatest, most_slots, even_bins) : 0;
        if (!slots)
            return 0;

        const even_range even(scale, slots);
        each_sample(run, samples,
                    [&](ordinal key) { atomicAdd((u32 *)((u8 *)tallies + even.slot_of(scale, bits_of(key))), 1); });
        const u32 each = ceil_div(samples, max(slots, 2u) - 1);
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
        return __syncthreads_or(is_uneven) ? 0 : slots;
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

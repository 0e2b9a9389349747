// Splitters, which divide a range's keys among bins of about one size, and the search for a key's bin. Bin b has the
// ordinals above lasts[b - 1], up to lasts[b]. A key that is very common gets a bin of its own.
//@ include("block/network.cu")
//@ include("sort/work.cu")

DEVICE bool has_one_key(const ordinal *lasts, u32 bin, u32 bins) {
    return (bin ? lasts[bin - 1] + 1 : 0) == (bin + 1 < bins ? lasts[bin] : LAST_ORDINAL);
}

// Cells of one width, a power of two, cover the splitters. The first and the last also take all that lies outside.
constexpr u32 THREAD_CELLS = 8, CELLS = THREADS * THREAD_CELLS;

struct cell_grid {
    u32 shift;
    ordinal base;

    DEVICE cell_grid(ordinal least, ordinal greatest) {
        shift = bit_width((greatest - least) / CELLS);
        shift += (greatest >> shift) - (least >> shift) >= CELLS - 2;
        base = max(least >> shift, (ordinal)1) - 1;
    }

    DEVICE u32 cell_of(ordinal key) const {
        return (u32)min(max(key >> shift, base) - base, (ordinal)CELLS - 1);
    }

    DEVICE ordinal start_of_cell(ordinal key) const {
        return key >> shift << shift;
    }
};

// A table gives the first bin of each cell. A binary search covers the splitters that lie within cells, if any do.
struct bin_search {
    alignas(16) u16 first_bins[CELLS]; // times 4
    ordinal lasts[2 * BINS];
    block_sums<u32> sums;
    u32 most_within;

    struct finder {
        const bin_search &table;
        cell_grid grid;
        u32 first_step;

        // Gives each key 4 times its bin.
        template <u32 ITEMS> DEVICE void find(const item_bits (&loaded)[ITEMS], u32 (&slots)[ITEMS]) const {
#pragma unroll
            for (u32 k = 0; k < ITEMS; k++)
                slots[k] = table.first_bins[grid.cell_of(ordinal_of(loaded[k]))];
#pragma unroll 1
            for (u32 step = first_step; step > 0; step /= 2) {
                const u8 *lasts = (const u8 *)&table.lasts[step - 1];
#pragma unroll
                for (u32 k = 0; k < ITEMS; k++)
                    if (ordinal_of(loaded[k]) > *(const ordinal *)(lasts + slots[k] * (sizeof(ordinal) / 4)))
                        slots[k] += 4 * step;
            }
        }
    };

    // `given` has the lasts of all the bins but the last. It ends with a barrier.
    DEVICE finder prepare(const ordinal *given, u32 bins) {
#pragma unroll 1
        for (u32 bin = threadIdx.x; bin < 2 * bins; bin += THREADS)
            lasts[bin] = bin + 1 < bins ? given[bin] : LAST_ORDINAL;
        ((uint4 *)first_bins)[threadIdx.x] = {};
        if (threadIdx.x == 0)
            most_within = 0;
        __syncthreads();

        const cell_grid grid(bins > 1 ? lasts[0] + 1 : 0, bins > 1 ? lasts[bins - 2] + 1 : 0);
#pragma unroll 1
        for (u32 bin = threadIdx.x; bin + 1 < bins; bin += THREADS) {
            const u32 cell = grid.cell_of(lasts[bin]) + 1;
            atomicAdd((u32 *)first_bins + cell / 2, 4u << 16 * (cell % 2));
        }
        __syncthreads();
        add_up_cells();
        __syncthreads();

        u32 within = 0;
#pragma unroll 1
        for (u32 bin = threadIdx.x; bin + 1 < bins; bin += THREADS)
            if (grid.start_of_cell(lasts[bin] + 1) <= lasts[bin])
                within = max(within, bin + 1 - first_bins[grid.cell_of(lasts[bin])] / 4);
        if (within)
            atomicMax(&most_within, within);
        __syncthreads();
        return {*this, grid, 1u << bit_width(most_within) >> 1};
    }

  private:
    DEVICE void add_up_cells() {
        const uint4 own = ((uint4 *)first_bins)[threadIdx.x];
        u32 pairs[] = {own.x, own.y, own.z, own.w};
        u32 before = sums.before((own.x + own.y + own.z + own.w) * 0x10001 >> 16);
#pragma unroll
        for (u32 &pair : pairs) {
            pair = (pair + before) * 0x10001;
            before = pair >> 16;
        }
        ((uint4 *)first_bins)[threadIdx.x] = {pairs[0], pairs[1], pairs[2], pairs[3]};
    }
};

constexpr u32 SAMPLE_ITEMS = $geometry.sample_rows, MOST_SAMPLES_PER_SLOT = 32;

// The tasks that a range needs.
DEVICE u32 slots_for(position count) {
    return (u32)min(ceil_div(count, MEAN_TASK), (position)BINS - 1);
}

// Chooses splitters from a sample. It divides the sample evenly among `slots`. Neighbouring slots that start at the
// same key have one bin between them.
struct sampler {
    ordinal sorted[THREADS * SAMPLE_ITEMS];
    ordinal starts[BINS]; // of the slots
    ordinal lasts[BINS];  // of the bins
    u16 bin_of_slot[BINS], first_slots[BINS];
    block_sums<u32> sums;

    // Gives the number of bins, and ends with a barrier. Blocks that are given the same get the same.
    DEVICE u32 choose(const item_bits *keys, u32 count, u32 slots, u32 seed) {
        const u32 each = min(THREADS * SAMPLE_ITEMS / slots, MOST_SAMPLES_PER_SLOT), stratum = ~0u / (each * slots);
        // One key from anywhere in each stratum, so that no period in the data matters.
        ordinal run[SAMPLE_ITEMS];
#pragma unroll
        for (u32 k = 0; k < SAMPLE_ITEMS; k++) {
            const u32 i = threadIdx.x * SAMPLE_ITEMS + k, mixed = (i + seed) * 0x9e3779b9;
            const u32 place = __umulhi(i * stratum + __umulhi((mixed ^ mixed >> 15) * 0x85ebca6b, stratum), count);
            run[k] = i < each * slots ? ordinal_of(keys[place]) : LAST_ORDINAL;
        }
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
        return merge_slots(slots);
    }

    // One for each of `room`: a task for each slot, and then empty ones.
    DEVICE void list_tasks(task *tasks, u32 room, const range &own, u32 first_tile, u32 slots, u32 bins) const {
#pragma unroll 1
        for (u32 slot = threadIdx.x; slot < room; slot += THREADS) {
            task made = {};
            if (slot < slots) {
                const u32 bin = bin_of_slot[slot], share = slot - first_slots[bin];
                const bool copies = has_one_key(lasts, bin, bins);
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

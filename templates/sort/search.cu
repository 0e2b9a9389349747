// Finds a key's bin. With the flag EVEN, a range's bins follow from arithmetic. Otherwise they lie between splitters:
// bin b has the ordinals above lasts[b - 1], up to lasts[b], and a key that is very common has a bin of its own.
//@ include("sort/even.cu")
//@ include("sort/work.cu")

// The first and the last bin also take all that lies outside.
struct even_range {
    //@ if problem.item.kind == "float" then
    // Cells of one width cover the values. Each has its own density of bins, so any smooth distribution is even.
    real greatest;
    float per_width;

    DEVICE even_range(const even_scale &scale, u32) : greatest(scale.greatest), per_width(scale.per_width) {}

    // Bits 16 to 21 are the key's cell, and the low 16 its place in the cell. Saturation takes a NaN to the greatest
    // value.
    DEVICE u32 height_of(item_bits bits) const {
        constexpr float TOP = (SCALE_CELLS << 16) - 1;
        const float depth = __saturatef((float)(greatest - real_of(bits)) * per_width);
        return __float_as_uint(fmaf(depth, TURN ? TOP : -TOP, 0x1p23f + (TURN ? 0 : TOP)));
    }

    DEVICE u32 slot_of(const even_scale &scale, item_bits bits) const {
        const u32 height = height_of(bits), cell = scale.cells[(height >> 16) % SCALE_CELLS];
        return (cell + (cell & 0xffff) * (height & 0xffff)) >> 20 & ~3u;
    }
    //@ else
    ordinal least, greatest;
    even_bins<ordinal> bins;

    DEVICE even_range(const even_scale &scale, u32 count)
        : least(scale.least), greatest(scale.greatest), bins(greatest - least, count) {}

    DEVICE u32 slot_of(const even_scale &, item_bits bits) const {
        return bins.slot_of(min(max(ordinal_of(bits), least), greatest) - least);
    }
    //@ end

    even_range() = default;
};

DEVICE void copy_scale(even_scale &to, const even_scale &from) {
    if (threadIdx.x < sizeof to / 16)
        ((uint4 *)&to)[threadIdx.x] = ((const uint4 *)&from)[threadIdx.x];
}

DEVICE bool has_one_key(const ordinal *lasts, u32 bin, binning chosen) {
    return !(chosen.flags & EVEN) &&
           (bin ? lasts[bin - 1] + 1 : 0) == (bin + 1 < chosen.bins ? lasts[bin] : LAST_ORDINAL);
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

// Cells for where many splitters would share one cell of a cell_grid. They have equal widths in a float's value, or in
// the logarithm of an integer's distance from the first splitter. Either way a greater ordinal never has a lesser cell.
struct cell_curve {
    //@ if problem.item.kind == "float" then
    typedef float bound;

    static DEVICE bound bound_of(item_bits bits) {
        return value_of(bits);
    }

    // A NaN goes with the greatest value.
    DEVICE float height_of(item_bits bits) const {
        return fmaxf(fminf(value_of(bits), TURN ? first : last), TURN ? last : first);
    }
    //@ else
    typedef ordinal bound;

    static DEVICE bound bound_of(item_bits bits) {
        return ordinal_of(bits);
    }

    DEVICE float height_of(item_bits bits) const {
        return (float)bits_as<u32>((float)(min(max(ordinal_of(bits), first), last) - first) + 1);
    }
    //@ end

    bound first, last;
    float start, scale;

    DEVICE cell_curve(ordinal from, ordinal to) : first(bound_of(bits_of(from))), last(bound_of(bits_of(to))) {
        start = height_of(bits_of(from));
        const float span = height_of(bits_of(to)) - start;
        const bool serves = !is_nan(bits_of(from)) && !is_nan(bits_of(to)) && is_moderate(span);
        scale = serves ? __fdividef(CELLS - 3, span) : 0;
    }

    // Only where `scale` is not 0.
    DEVICE u32 cell_of_bits(item_bits bits) const {
        return __float2uint_rz((height_of(bits) - start) * scale);
    }

    DEVICE u32 cell_of(ordinal key) const {
        return cell_of_bits(bits_of(key));
    }
};

// A table gives the first bin of each cell. A binary search covers the splitters that lie within cells, if any do.
struct bin_search {
    alignas(16) u16 first_bins[CELLS]; // times 4
    even_scale scale;
    ordinal lasts[2 * BINS];
    block_sums<u32> sums;
    u32 most_within;

    struct finder {
        const bin_search &table;
        cell_grid grid;
        u32 first_step;
        even_range even;
        cell_curve curve;
        enum : u32 { BY_WIDTH, BY_GRID, BY_CURVE } way;

        // Gives each key its slot: 4 times its bin.
        template <u32 ITEMS> DEVICE void find(const item_bits (&loaded)[ITEMS], u32 (&slots)[ITEMS]) const {
            if (way == BY_WIDTH) {
#pragma unroll
                for (u32 k = 0; k < ITEMS; k++)
                    slots[k] = even.slot_of(table.scale, loaded[k]);
                return;
            }
            if (way == BY_CURVE) {
#pragma unroll
                for (u32 k = 0; k < ITEMS; k++)
                    slots[k] = table.first_bins[curve.cell_of_bits(loaded[k])];
            } else {
#pragma unroll
                for (u32 k = 0; k < ITEMS; k++)
                    slots[k] = table.first_bins[grid.cell_of(ordinal_of(loaded[k]))];
            }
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

    // It ends with a barrier.
    DEVICE finder prepare(const ordinal *given, const even_scale &given_scale, binning chosen) {
        const u32 bins = chosen.bins;
        if (chosen.flags & EVEN) {
            copy_scale(scale, given_scale);
            __syncthreads();
            return {*this, {0, 0}, 0, {scale, bins}, {0, 0}, finder::BY_WIDTH};
        }
#pragma unroll 1
        for (u32 bin = threadIdx.x; bin < 2 * bins; bin += THREADS)
            lasts[bin] = bin + 1 < bins ? given[bin] : LAST_ORDINAL;
        ((uint4 *)first_bins)[threadIdx.x] = {};
        if (threadIdx.x == 0)
            most_within = 0;
        __syncthreads();

        const ordinal first = bins > 1 ? lasts[0] : 0, last = bins > 1 ? lasts[bins - 2] + 1 : 0;
        const cell_grid grid(first + (bins > 1), last);
        const cell_curve curve(first, last);
        // Three splitters in one cell would cost two steps.
        const auto crowds = [&](const auto &cells) {
            const u32 bin = threadIdx.x * ((BINS + THREADS - 1) / THREADS);
            return __syncthreads_count(bin + 3 < bins && cells.cell_of(lasts[bin]) == cells.cell_of(lasts[bin + 2]));
        };
        const bool is_curved = curve.scale && crowds(curve) < crowds(grid);
        const auto cell_of = [&](ordinal key) { return is_curved ? curve.cell_of(key) : grid.cell_of(key); };
#pragma unroll 1
        for (u32 bin = threadIdx.x; bin + 1 < bins; bin += THREADS) {
            const u32 cell = cell_of(lasts[bin]) + 1;
            atomicAdd((u32 *)first_bins + cell / 2, 4u << 16 * (cell % 2));
        }
        __syncthreads();
        add_up_cells();
        __syncthreads();

        u32 within = 0;
#pragma unroll 1
        for (u32 bin = threadIdx.x; bin + 1 < bins; bin += THREADS)
            within = max(within, bin + 1 - first_bins[cell_of(lasts[bin] + 1)] / 4);
        if (within)
            atomicMax(&most_within, within);
        __syncthreads();
        return {*this, grid,  1u << bit_width(most_within) >> 1,
                {},    curve, is_curved ? finder::BY_CURVE : finder::BY_GRID};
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

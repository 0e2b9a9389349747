// Bins between explicit edges. bins.cu says what each function is for.
//
// A guide in shared memory cuts the range into cells, and holds for each the bin in which it starts. Most cells hold
// one edge or none. Cells are even in the bits of a sample's distance from the first edge, as a float, so they serve
// edges that are spaced evenly, by a power or by a ratio alike. Edges that are out of order give a useless guide, but
// it never leads outside them.
//@ local layout, given, level = geometry.layout, problem.edge_type, problem.level
//@ if given.name:match("f16") then include("arch/half.cu") end

typedef $given.name edge;
typedef $level level; // samples and edges are compared as this type, which holds one of the two exactly

constexpr u32 CELLS = $layout.cells;
constexpr u32 SHARED_EDGES = $layout.edges; // for each channel; 0 if they stay in global memory

// The nearest levels on either side of a value.
//@ for _, way in ipairs({ { "below", "rd" }, { "above", "ru" } }) do
template <class Value> DEVICE level level_$(way[1])(Value value) {
    //@ if level == "f32" or level == "f64" then
    //@ local to = (level == "f32" and "float_" or "double_") .. way[2]
    if constexpr (sizeof(Value) < 4)
        return (float)value;
    else if constexpr ((Value)0.5 != 0)
        return sizeof(Value) > sizeof(level) ? __double2float_$(way[2])(value) : (level)value;
    else if constexpr (sizeof(Value) < sizeof(level))
        return value;
    else
        return (Value)-1 < 0 ? __ll2$to(value) : __ull2$to(value);
    //@ else
    return value;
    //@ end
}
//@ end

// The type in which a sample's cell is worked out.
typedef $((level == "f32" or problem.item.size <= 2) and "f32" or "f64") rough;

struct __align__(16) edge_range {
    rough scale, offset;       // these take the inner edges to between 0 and 1,
    float least;               // and this is added, so that the cells need not reach down to 0
    u32 cells_per_key;         // in units of 2^-32
    u32 guide;                 // the address in shared memory that the cell of the key 0 would have
    level first, beyond, last; // the first edge, and the last one rounded up and down
    level stop;                // the least that lies above every bin, where `has_stop`
    bool has_stop;
};
__shared__ edge_range edge_ranges[COUNTED];

struct bin_constants {
    edge_range range = edge_ranges[0];
};

DEVICE level *shared_edges(u32 channel) {
    return (level *)(dynamic_shared + $layout.edges_at) + channel * SHARED_EDGES;
}

// An entry is the bin in which its cell starts, from -1, times 4. It has 1 added if the cell holds one edge, or 2 if it
// holds more.
DEVICE u32 *guide_of(u32 channel) {
    return (u32 *)(dynamic_shared + $layout.guide_at) + channel * (CELLS + 4);
}

DEVICE edge given_edge(const histogram_args &args, u32 channel, u32 index) {
    return ((const edge *)args.channels[channel].edges)[index];
}

// A binary search's first steps are powers of two apart, and without the gaps would all be in one bank.
DEVICE u32 place_of_edge(u32 index) {
    return CELLS ? index : index + index / 32;
}

// For an edge before the last.
DEVICE level edge_at(const histogram_args &args, u32 channel, u32 index) {
    return SHARED_EDGES ? shared_edges(channel)[place_of_edge(index)] : level_above(given_edge(args, channel, index));
}

// As edge_at, for any edge.
DEVICE level edge_or_stop(const histogram_args &args, u32 channel, u32 index) {
    return SHARED_EDGES || index < args.channels[channel].bins ? edge_at(args, channel, index)
                                                               : edge_ranges[channel].stop;
}

// The cell never falls as x rises. A NaN goes to the first cell.
DEVICE u32 *cell_of(const edge_range &range, level x) {
    const float key = __saturatef((float)fma((rough)x, range.scale, range.offset)) + range.least;
    return (u32 *)__cvta_shared_to_generic(range.guide + 4 * __umulhi(__float_as_uint(key), range.cells_per_key));
}

// The cells span the inner edges with a margin on each side, up to 32 octaves.
DEVICE void spread_cells(edge_range &range, rough second, rough last_inner, u32 bins) {
    constexpr rough LARGEST = sizeof(rough) == 4 ? 0x1p120 : 0x1p1000;
    rough unit = second - (rough)range.first;
    if (!(unit > 0 && unit < 0x1p20f * (last_inner - second)))
        unit = (last_inner - second) * __fdividef(1, bins);
    range.scale = $((level == "f32" or problem.item.size <= 2) and "__fdividef(0.9f, last_inner - second + unit)" or
                    "0.9 / (last_inner - second + unit)");
    range.offset = (unit - second) * range.scale;
    range.least = fminf(fmaxf((float)(unit * range.scale), 0x1p-32f), 1);
    if (!(range.scale > 0 && range.scale < LARGEST && fabs(range.offset) < LARGEST))
        range.scale = 1, range.offset = 0;
    const u32 keys = __float_as_uint(1 + range.least) - __float_as_uint(range.least);
    range.cells_per_key = __float2uint_rz(__fdividef(0x1p32f * (CELLS - 2.f), keys));
}

DEVICE edge_range measure_edges(const histogram_args &args, u32 channel) {
    const u32 bins = args.channels[channel].bins;
    const edge last = given_edge(args, channel, bins);
    edge_range range = {};
    range.first = level_above(given_edge(args, channel, 0));
    range.beyond = level_above(last), range.last = level_below(last);
    if (!CELLS)
        return range;
    spread_cells(range, level_above(given_edge(args, channel, 1)), level_above(given_edge(args, channel, bins - 1)),
                 bins);
    range.guide = (u32)__cvta_generic_to_shared(guide_of(channel)) -
                  4 * __umulhi(__float_as_uint(range.least), range.cells_per_key);

    range.stop = args.closed_last ? range.last : range.beyond;
    range.has_stop = !args.closed_last;
    //@ if level == "f32" or level == "f64" and not (problem.item.integer and problem.item.size == 8) then
    if (args.closed_last && range.last < (level)bits_as<f32>(0x7f800000))
        range.stop = $(level == "f32" and "nextafterf" or "nextafter")(range.last, (level)bits_as<f32>(0x7f800000)),
        range.has_stop = true;
    //@ elseif level ~= "f64" then
    constexpr level HALF_WAY = (level)1 << (8 * sizeof(level) - ((level)-1 < 0 ? 2 : 1));
    if (args.closed_last && range.last < HALF_WAY - 1 + HALF_WAY)
        range.stop++, range.has_stop = true;
    //@ end
    return range;
}

DEVICE void prefetch_bins(const histogram_args &args) {
#pragma unroll
    for (u32 channel = 0; channel < COUNTED; channel++)
        if (threadIdx.x * (32 / sizeof(edge)) <= args.channels[channel].bins)
            ptx_prefetch((const edge *)args.channels[channel].edges + threadIdx.x * (32 / sizeof(edge)));
}

DEVICE void stage_bins(const histogram_args &args) {
    // The last threads are the likeliest to have no edge to copy.
    if (threadIdx.x >= THREADS - COUNTED) {
        const u32 channel = COUNTED == 1 ? 0 : THREADS - 1 - threadIdx.x;
        edge_ranges[channel] = measure_edges(args, channel);
        if (CELLS && SHARED_EDGES)
            shared_edges(channel)[args.channels[channel].bins] = edge_ranges[channel].stop;
    }
#pragma unroll 1
    for (u32 channel = 0; channel < COUNTED; channel++) {
#pragma unroll
        for (u32 first = 0; first < CELLS; first += THREADS)
            guide_of(channel)[first + threadIdx.x] = 0;
#pragma unroll(SHARED_EDGES > 2 * THREADS ? 4 : 1)
        for (u32 index = threadIdx.x; SHARED_EDGES && index < args.channels[channel].bins; index += THREADS)
            shared_edges(channel)[place_of_edge(index)] = level_above(given_edge(args, channel, index));
    }
}

//@ if layout.cells > 0 then
//@ include("block/shuffle.cu")
// The guide is a histogram of the edges over the cells, scanned. A stop that cannot be trusted counts twice, which
// sends the samples in its cell to exact_bin.
DEVICE void fill_guide(const histogram_args &args, u32 channel) {
    u32 *guide = guide_of(channel);
#pragma unroll(SHARED_EDGES ? 1 : 4)
    for (u32 index = threadIdx.x; index <= args.channels[channel].bins; index += THREADS)
        atomicAdd(cell_of(edge_ranges[channel], edge_or_stop(args, channel, index)),
                  index < args.channels[channel].bins || edge_ranges[channel].has_stop ? 1u : 2u);
    __syncthreads();

    constexpr u32 SHARE = CELLS / THREADS;
    __shared__ u32 warp_totals[WARPS];
    u32 held[SHARE], own = 0;
#pragma unroll
    for (u32 k = 0; k < SHARE; k++)
        own += held[k] = guide[threadIdx.x * SHARE + k];
    const u32 through_own = count_through(own);
    if (lane() == 31)
        warp_totals[warp()] = through_own;
    __syncthreads();

    u32 before = shuffle(count_through(lane() < warp() ? warp_totals[lane()] : 0), 31) + through_own - own - 1;
#pragma unroll
    for (u32 k = 0; k < SHARE; before += held[k++])
        guide[threadIdx.x * SHARE + k] = 4 * before + min(held[k], 2u);
    if (threadIdx.x == THREADS - 1)
        guide[CELLS] = 4 * before;
}

DEVICE void prepare_bins(const histogram_args &args) {
#pragma unroll 1
    for (u32 channel = 0; channel < COUNTED; channel++)
        fill_guide(args, channel);
    __syncthreads();
}
//@ else
DEVICE void prepare_bins(const histogram_args &) {}
//@ end

DEVICE bool is_inside(const histogram_args &args, const edge_range &range, item x) {
    const level low = level_below(x);
    return (low >= range.first) & ((low < range.beyond) | (args.closed_last && level_above(x) <= range.last));
}

DEVICE u32 exact_bin(const histogram_args &args, u32 channel, item x) {
    const level value = level_below(x);
    u32 low = 0, high = args.channels[channel].bins - 1;
    if (CELLS) {
        const u32 *entry = cell_of(edge_ranges[channel], value);
        low = max((i32)entry[0] >> 2, 0), high = min(max((i32)entry[1] >> 2, 0), (i32)high);
    }
    const u32 bin = search_edges(low, high, [&](u32 index) { return value >= edge_at(args, channel, index); });
    return is_inside(args, edge_ranges[channel], x) ? bin : NO_BIN;
}

//@ if layout.cells > 0 then
DEVICE void find_bins(const histogram_args &args, u32 channel, const run &samples, run_bins &bins,
                      const bin_constants &held = {}) {
    const edge_range range = COUNTED == 1 ? held.range : edge_ranges[channel];
    u32 entries = 0;
    bin_each(samples, bins, [&](item x) {
        const level value = level_below(x);
        u32 entry = *cell_of(range, value);
        entries |= entry;
        // In a cell with one edge, the bin is that edge's or the one before. Shared edges take the entry as an offset.
        level inside = 0;
        if (entry & 1)
            inside = SHARED_EDGES
                         ? *(const level *)((const u8 *)shared_edges(channel) + (entry + 3) * (sizeof(level) / 4))
                         : edge_or_stop(args, channel, (entry + 3) / 4);
        if (value >= inside)
            entry += 3;
        return entry / 4;
    });
    if (RARELY(entries & 2))
        bin_each(samples, bins, [&](item x) { return exact_bin(args, channel, x); });
}
//@ else
// The run's searches go in step, so that their loads overlap.
DEVICE void find_bins(const histogram_args &args, u32 channel, const run &samples, run_bins &bins,
                      const bin_constants & = {}) {
    memset(bins, 0, sizeof bins);
#pragma unroll 1
    for (u32 left = args.channels[channel].bins; left > 1; left -= left / 2)
#pragma unroll
        for (u32 j = 0; j < run::LENGTH; j++)
            if (level_below(samples[j]) >= edge_at(args, channel, bins[j] + left / 2))
                bins[j] += left / 2;
#pragma unroll
    for (u32 j = 0; j < run::LENGTH; j++)
        bins[j] = is_inside(args, edge_ranges[channel], samples[j]) ? bins[j] : NO_BIN;
}
//@ end

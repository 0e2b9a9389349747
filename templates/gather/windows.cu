// The variant `windows`, for long columns. A load from a random place costs a request to L2, and beyond L2, 64 bytes of
// slow traffic.
//
// A window is one of the equal ranges that the columns are cut into. wt_split sorts each tile's indices by their
// window. Then, for each column, wt_fetch_WIDTH loads the items window by window, and wt_place_WIDTH puts each tile's
// items back in the order of its indices.
//
// Where a tile's indices follow each other or crowd a window, plain loads through the caches are faster. So wt_sample
// comes first, and gathers such tiles at once. It needs few registers and little shared memory, which leaves it most of
// L1.
//@ include("gather/rows.cu")
//@ include("block/prefetch.cu")
//@ include("block/runs.cu")

constexpr u32 ROWS = TILE_ROWS / THREADS;
constexpr u32 SORTED_ROWS = $geometry.sorted_rows; // of a tile, each of whose runs is padded to whole quads
constexpr u32 OWN_COUNTERS = $geometry.own_counters;

extern __shared__ __align__(128) unsigned char dynamic_shared[];

struct window_plan {
    const gather_args &args;
    u32 *sorted;       // the positions
    uint4 *places;     // of each thread's rows among the sorted ones, eight at a time
    run_starts starts; // a bucket is a window
    u16 *lengths;      // of each tile's sorted rows; 0 if it is gathered already
    u32 *claimed;      // for each column, the pieces of its windows that blocks have taken
    u32 tiles;
    u32 scale; // a position's window is its product with this, over 2^32; those out of range count as `in_count`

    DEVICE uint4 *places_of(u32 tile, u32 row) const {
        return places + (u64)tile * (TILE_ROWS / 8) + row / 8 * THREADS + threadIdx.x;
    }
};

// Whether `in_window`, out of `rows` of a tile's rows, is far more than one window's fair share.
DEVICE bool is_crowded(const window_plan &plan, u32 in_window, u32 rows) {
    return in_window * plan.starts.buckets > 3 * rows + (rows == TILE_ROWS ? 24 : 12) * plan.starts.buckets;
}

DEVICE tile_rows own_tile(const gather_args &args) {
    return rows_of(args, max(input_count(args.input), (u64)blockIdx.x * TILE_ROWS), blockIdx.x);
}

// The whole block calls it.
DEVICE void gather_at_once(const window_plan &plan, const tile_rows &rows) {
    if (threadIdx.x == 0)
        plan.lengths[blockIdx.x] = 0;
#pragma unroll 1
    for (u32 window = 4 * threadIdx.x; window <= plan.starts.buckets; window += 4 * THREADS)
        *(uint2 *)(plan.starts.of_tile(blockIdx.x) + window) = {};
    move_plain<4>(rows);
}

// Each warp's sample is 32 neighbouring indices. A tile that is not whole is gathered at once too.
DEVICE void sample(const window_plan &plan) {
    u32 *counters = (u32 *)dynamic_shared;
    each_below<OWN_COUNTERS>([&](u32 k) { counters[k * THREADS + threadIdx.x] = 0; });
    enter_kernel();
    if (blockIdx.x == 0 && threadIdx.x < PLAIN_COLUMNS)
        plan.claimed[threadIdx.x] = 0;
    const tile_rows rows = own_tile(plan.args);
    const bool is_whole = rows.count == TILE_ROWS;
    const u32 position = is_whole ? min(rows.position(warp() * 32 * ROWS + lane()), plan.args.in_count) : 0;
    if (2 * __syncthreads_count(position - shuffle_up(position, 1) + 8 <= 16) > THREADS ||
        __syncthreads_or(is_crowded(plan, atomicAdd(counters + __umulhi(position, plan.scale), 1u), THREADS)))
        gather_at_once(plan, rows);
    else if (threadIdx.x == 0)
        plan.lengths[blockIdx.x] = TILE_ROWS;
}

// Turns the counts into where each window's run starts. Gives where the last ends, or 0 if a window is crowded.
DEVICE u32 place_windows(const window_plan &plan, u32 *counters) {
    __shared__ block_sums<u32> sums;
    const u32 windows = plan.starts.buckets, first = threadIdx.x * OWN_COUNTERS;
    u32 lengths[OWN_COUNTERS], own = 0, longest = 0;
    each_below<OWN_COUNTERS>([&](u32 k) {
        own += lengths[k] = (counters[first + k] + 3) / 4 * 4;
        longest = max(longest, lengths[k]);
    });
    u32 before = sums.before(own);
    each_below<OWN_COUNTERS>([&](u32 k) {
        if (first + k <= windows)
            plan.starts.of_tile(blockIdx.x)[first + k] = counters[first + k] = before;
        before += lengths[k];
    });
    return __syncthreads_or(is_crowded(plan, longest, TILE_ROWS)) ? 0 : sums.total();
}

DEVICE void split(const window_plan &plan) {
    constexpr bool COUNTS = $(problem.missing ~= nil);
    const gather_args &args = plan.args;
    u32 *staged = (u32 *)dynamic_shared, *counters = staged + SORTED_ROWS;
    enter_kernel();
    const tile_rows rows = own_tile(args);
    if (plan.lengths[blockIdx.x] == 0) {
        if (COUNTS)
            report_missing(args, rows.count_missing());
        return;
    }
    each_below<OWN_COUNTERS>([&](u32 k) { counters[k * THREADS + threadIdx.x] = 0; });
    const item *own = rows.indices() + threadIdx.x;
    u32 positions[ROWS], missed = 0;
    each_below<ROWS>(
        [&](u32 k) { positions[k] = min(rows.position_of(__ldcs(own + k * THREADS)), (u64)(u32)args.in_count); });
    if (warp() == 0 && blockIdx.x + $geometry.resident < plan.tiles)
        prefetch_range(rows.indices() + $geometry.resident * TILE_ROWS,
                       (const item *)args.input.items + args.input.count, TILE_ROWS * sizeof(item));
    each_below<ROWS>([&](u32 k) { missed += positions[k] == (u32)args.in_count; });
    if (COUNTS)
        report_missing(args, missed);
    __syncthreads();

    const auto counter_of = [&](u32 k) { return counters + __umulhi(positions[k], plan.scale); };
    each_below<ROWS>([&](u32 k) { atomicAdd(counter_of(k), 1u); });
    __syncthreads();
    const u32 length = place_windows(plan, counters);
    if (RARELY(length == 0))
        return gather_at_once(plan, rows);
    if (threadIdx.x == 0)
        plan.lengths[blockIdx.x] = length;
    each_below<ROWS / 8>([&](u32 turn) {
        u32 places[8];
        run_of<16> packed;
        each_below<8>([&](u32 k) { places[k] = atomicAdd(counter_of(8 * turn + k), 1u); });
        each_below<8>([&](u32 k) {
            staged[places[k]] = positions[8 * turn + k];
            put_element(packed.words, k, (u16)places[k]);
        });
        *plan.places_of(blockIdx.x, 8 * turn) = bits_as<uint4>(packed);
    });
    __syncthreads();
    uint4 *sorted = (uint4 *)(plan.sorted + (u64)blockIdx.x * SORTED_ROWS);
#pragma unroll 4
    for (u32 quad = threadIdx.x; quad < length / 4; quad += THREADS)
        sorted[quad] = ((const uint4 *)staged)[quad];
}

// The whole block copies items to shared memory, at the same offset from a vector, and then needs a barrier.
template <class Element> DEVICE const Element *copy_to_shared(const Element *from, u32 count) {
    constexpr u32 PACK = 16 / sizeof(Element), BATCH = 6;
    const u32 skew = (u64)from % 16 / sizeof(Element), head = min((PACK - skew) % PACK, count),
              vectors = (count - head) / PACK;
    Element *to = (Element *)dynamic_shared + skew;
#pragma unroll 1
    for (u32 first = threadIdx.x; first < vectors; first += BATCH * THREADS) {
        uint4 loaded[BATCH] = {};
        each_below<BATCH>([&](u32 k) {
            if (first + k * THREADS < vectors)
                loaded[k] = __ldcs((const uint4 *)(from + head) + first + k * THREADS);
        });
        each_below<BATCH>([&](u32 k) {
            if (first + k * THREADS < vectors)
                ((uint4 *)(to + head))[first + k * THREADS] = loaded[k];
        });
    }
    if (const u32 loose = threadIdx.x < head ? threadIdx.x : threadIdx.x + vectors * PACK; loose < count)
        to[loose] = from[loose];
    return to;
}

// `window` has the items from `first` on. A position outside it is out of range or a run's padding, and
// gives zeros. `items` may be the sorted positions.
template <u32 QUADS, class Element>
DEVICE void fetch_piece(const window_plan &plan, const bucket_piece &piece, const Element *window, u32 first, u32 count,
                        Element *items) {
    walk_piece<QUADS, true, false>(plan.starts, piece, [&](const bucket_rows<QUADS> &held) {
        uint4 positions[QUADS] = {};
        each_below<QUADS>([&](u32 k) {
            if (held.live >> 4 * k & 15)
                positions[k] = __ldcg((const uint4 *)held.quad_at(k, plan.sorted, 4 * SORTED_ROWS));
        });
        run_of<4 * sizeof(Element)> loaded[QUADS];
        each_below<4 * QUADS>([&](u32 k) {
            const u32 position = to_words(positions[k / 4]).words[k % 4];
            put_element(loaded[k / 4].words, k % 4, position - first < count ? window[position - first] : Element{});
        });
        each_below<QUADS>([&](u32 k) {
            if (held.live >> 4 * k & 15)
                store_words(held.quad_at(k, items, sizeof(Element) * SORTED_ROWS), loaded[k]);
        });
    });
}

// A block copies a window to its shared memory, if that has room and there are indices enough. Otherwise several blocks
// share each window, enough that the windows in use fit in L2. A piece is one window's runs in a range of the tiles,
// and blocks claim the pieces in order.
template <class Element> DEVICE void fetch(const window_plan &plan, u32 slot, Element *items) {
    __shared__ block_sums<u32> sums;
    __shared__ u32 next;
    const gather_args &args = plan.args;
    enter_kernel();
    u32 own_rows = 0;
    for (u32 tile = threadIdx.x; tile < plan.tiles; tile += THREADS)
        own_rows += plan.lengths[tile] / 4;
    sums.before(own_rows);
    const u32 quads = sums.total(), most_items = ~0u / plan.scale + 1;
    const bool is_cached =
        most_items <= ($geometry.window_bytes - 16) / sizeof(Element) && quads >= args.in_count * sizeof(Element) / 256;
    const u32 sharers = is_cached ? 1 : min((u32)((u64)most_items * sizeof(Element) * gridDim.x / $(device.l2_bytes // 8)) + 1, gridDim.x);
    const u32 piece_tiles = ceil_div(plan.tiles, sharers);
#pragma unroll 1
    for (u32 number = blockIdx.x; quads && number < plan.starts.buckets * sharers;) {
        const u32 claim = threadIdx.x == 0 ? atomicAdd(plan.claimed + slot, 1u) : 0;
        const u32 window = number / sharers, first_tile = min(number % sharers * piece_tiles, plan.tiles);
        bucket_piece piece = {window, first_tile, min(first_tile + piece_tiles, plan.tiles)};
        piece.start(plan.starts);
        const auto start_of = [&](u64 which) {
            return (u32)min(((which << 32) + plan.scale - 1) / plan.scale, args.in_count);
        };
        const u32 first = start_of(window), count = start_of(window + 1) - first;
        const Element *column = (const Element *)args.columns[slot].in + first;
        if (is_cached) {
            const Element *copy = copy_to_shared(column, count);
            __syncthreads();
            fetch_piece<(sizeof(Element) > 4 ? 16 / sizeof(Element) : 4)>(plan, piece, copy, first, count, items);
        } else {
            fetch_piece<(sizeof(Element) > 4 ? 1 : 2)>(plan, piece, column, first, count, items);
        }
        __syncthreads();
        if (threadIdx.x == 0)
            next = gridDim.x + claim;
        __syncthreads();
        number = next;
    }
}

template <class Element> DEVICE void place(const window_plan &plan, u32 slot, const Element *items) {
    const gather_args &args = plan.args;
    enter_kernel();
    const u32 tile = gridDim.x - 1 - blockIdx.x; // the last are the likeliest to be in L2
    const u32 length = plan.lengths[tile];
    if (length == 0)
        return;
    const tile_rows rows = {args, (u64)tile * TILE_ROWS, TILE_ROWS};
    uint4 places[ROWS / 8];
    each_below<ROWS / 8>([&](u32 turn) { places[turn] = __ldcs(plan.places_of(tile, 8 * turn)); });
    const Element *staged = copy_to_shared(items + (u64)tile * SORTED_ROWS, length);
    __syncthreads();
    Element *out = (Element *)rows.target(slot) + threadIdx.x;
    each_below<ROWS>(
        [&](u32 k) { rows.store(out + k * THREADS, staged[element_in<u16>(to_words(places[k / 8]).words, k % 8)]); });
}

//@ local shared = "u32 *sorted, uint4 *places, u16 *starts, u16 *lengths, u32 *claimed, u32 windows, u32 tiles, u32 scale"
//@ local plan = "{args, sorted, places, {starts, windows}, lengths, claimed, tiles, scale}"
//@ for _, step in ipairs({ "sample", "split" }) do
KERNEL wt_$step(const __grid_constant__ gather_args args, $shared) {
    $step($plan);
}
//@ end

//@ for slot, width in ipairs(problem.columns.widths) do if width ~= problem.columns.widths[slot - 1] then
//@ for _, step in ipairs({ "fetch", "place" }) do
KERNEL $("wt_"..step.."_"..width)(const __grid_constant__ gather_args args, $shared, u32 slot, void *items) {
    $step($plan, slot, (piece<$width>::type *)items);
}
//@ end end end

// Gather from columns that are much larger than L2, where a load from just anywhere costs 64 bytes of slow traffic.
//
// The columns are cut into WINDOWS equal windows. wt_split sorts each tile's indices by their window. Then, for each
// column, wt_fetch loads the items window by window, so that L2 serves most, and wt_place puts each tile's items back
// in the order of its indices. A tile whose indices lie close together already is gathered by wt_split at once.
//@ include("gather/rows.cu")
//@ include("block/shuffle.cu")

constexpr u32 WINDOWS = $windows, ROWS = TILE_ROWS / THREADS;
constexpr u32 NOWHERE = 0xffff; // the place of an index that is out of range

extern __shared__ __align__(128) unsigned char dynamic_shared[];

// Where a tile's indices of one window lie among its sorted ones. They are listed window by window.
struct __align__(4) run {
    u16 first, count;
};

// Whether most indices follow their neighbours, or few windows have any. The whole block calls it.
DEVICE bool lie_close(u32 position, const u32 *counts) {
    const bool follows = position - shuffle_up(position, 1) + 8 <= 16;
    const u32 followers = __syncthreads_count(follows);
    return 2 * followers > THREADS || 4 * __syncthreads_count(threadIdx.x < WINDOWS && counts[threadIdx.x]) <= WINDOWS;
}

// Warp 0 turns each window's count into its start, and lists the runs.
DEVICE void list_runs(u32 *counts, run *runs) {
    u32 before = 0;
#pragma unroll
    for (u32 window = lane(); window < WINDOWS; window += 32) {
        const u32 count = counts[window], through = before + count_through(count);
        counts[window] = through - count;
        runs[window * gridDim.x] = {(u16)(through - count), (u16)count};
        before = shuffle(through, 31);
    }
}

KERNEL wt_split(const __grid_constant__ gather_args args, u32 *sorted, u16 *places, run *runs, u8 *done, u32 *claimed) {
    __shared__ u32 counts[WINDOWS];
    u32 *staged = (u32 *)dynamic_shared;
    const u32 scale = min(((u64)WINDOWS << 32) / max(args.in_count, 1ull), 0xffffffffull), none = args.in_count;
    if (threadIdx.x < WINDOWS)
        counts[threadIdx.x] = 0;
    prefetch_indices(args.input, blockIdx.x);
    enter_kernel();
    if (blockIdx.x == 0 && threadIdx.x < PLAIN_COLUMNS)
        claimed[threadIdx.x] = 0;
    const tile_rows rows = rows_of(args, max(input_count(args.input), (u64)blockIdx.x * TILE_ROWS), blockIdx.x);
    u32 positions[ROWS], ranks[ROWS], missed = 0;
#pragma unroll
    for (u32 k = 0; k < ROWS; k++)
        positions[k] = none;
    if (rows.count)
#pragma unroll
        for (u32 k = 0; k < ROWS; k++) {
            const u32 row = k * THREADS + threadIdx.x;
            const u32 position = min(rows.position(min(row, rows.count - 1)), (u64)none);
            positions[k] = row < rows.count ? position : none;
            missed += row < rows.count && position == none;
        }
    if ($(problem.missing ~= nil))
        report_missing(args, missed);
    __syncthreads();

    // The first row of each thread is the sample.
    const auto rank = [&](u32 k) {
        ranks[k] = positions[k] == none ? NOWHERE : atomicAdd(counts + __umulhi(positions[k], scale), 1u);
    };
    rank(0);
    const bool is_done = lie_close(positions[0], counts);
    if (threadIdx.x == 0)
        done[blockIdx.x] = is_done;
    if (is_done) {
        if (threadIdx.x < WINDOWS)
            runs[threadIdx.x * gridDim.x + blockIdx.x] = {0, 0};
        return move_groups<0, PLAIN_COLUMNS>(rows, threadIdx.x, positions);
    }
#pragma unroll
    for (u32 k = 1; k < ROWS; k++)
        rank(k);
    __syncthreads();
    if (warp() == 0)
        list_runs(counts, runs + blockIdx.x);
    __syncthreads();
#pragma unroll
    for (u32 k = 0; k < ROWS; k++) {
        if (positions[k] != none)
            staged[ranks[k] += counts[__umulhi(positions[k], scale)]] = positions[k];
        __stcs(places + rows.first + k * THREADS + threadIdx.x, (u16)ranks[k]);
    }
    __syncthreads();
#pragma unroll
    for (u32 k = 0; k < ROWS / 4; k++)
        ((uint4 *)(sorted + rows.first))[k * THREADS + threadIdx.x] = ((uint4 *)staged)[k * THREADS + threadIdx.x];
}

// `items` may be `sorted`.
template <class Element> DEVICE void fetch_run(const Element *column, const u32 *sorted, Element *items, u32 count) {
    constexpr u32 BATCH = 5;
#pragma unroll 1
    for (u32 first = lane(); first < count; first += 32 * BATCH) {
        u32 positions[BATCH];
        Element loaded[BATCH];
#pragma unroll
        for (u32 k = 0; k < BATCH; k++)
            positions[k] = __ldcs(sorted + (first + 32 * k < count ? first + 32 * k : first));
#pragma unroll
        for (u32 k = 0; k < BATCH; k++)
            if (first + 32 * k < count)
                loaded[k] = column[positions[k]];
#pragma unroll
        for (u32 k = 0; k < BATCH; k++)
            if (first + 32 * k < count)
                __stcs(items + first + 32 * k, loaded[k]);
    }
}

// Blocks claim the runs in order, a few at a time, which keeps the whole GPU within a window or two. A block that found
// only empty runs claims one for each lane next.
template <class Element>
DEVICE void fetch(const column_args &column, const u32 *sorted, Element *items, const run *runs, u32 tiles,
                  u32 *claimed) {
    constexpr u32 FETCH_WARPS = $geometry.fetch_warps;
    __shared__ u32 first;
    enter_kernel();
    for (u32 lanes = 1;;) {
        if (threadIdx.x == 0)
            first = atomicAdd(claimed, lanes * FETCH_WARPS);
        __syncthreads();
        if (first >= WINDOWS * tiles)
            return;
        const u32 number = first + lane() * FETCH_WARPS + warp();
        const run own = lane() < lanes && number < WINDOWS * tiles ? runs[number] : run{};
        const u32 own_start = number % tiles * TILE_ROWS + own.first;
#pragma unroll 1
        for (u32 left = __ballot_sync(ALL_LANES, own.count); left; left &= left - 1) {
            const u32 start = shuffle(own_start, __ffs(left) - 1), count = shuffle((u32)own.count, __ffs(left) - 1);
            fetch_run((const Element *)column.in, sorted + start, items + start, count);
        }
        lanes = __syncthreads_or(own.count) ? 1 : 32;
    }
}

template <class Element>
DEVICE void place(const gather_args &args, u32 slot, const Element *items, const u16 *places, const u8 *done) {
    constexpr u32 VECTORS = TILE_ROWS * sizeof(Element) / 16;
    enter_kernel();
    if (done[blockIdx.x])
        return;
    const tile_rows rows = rows_of(args, input_count(args.input), blockIdx.x);
    u32 own[ROWS];
#pragma unroll
    for (u32 k = 0; k < ROWS; k++)
        own[k] = __ldcs(places + rows.first + k * THREADS + threadIdx.x);
#pragma unroll
    for (u32 first = 0; first < VECTORS; first += THREADS)
        if (VECTORS % THREADS == 0 || first + threadIdx.x < VECTORS)
            ((uint4 *)dynamic_shared)[first + threadIdx.x] =
                __ldcs((const uint4 *)(items + rows.first) + first + threadIdx.x);
    __syncthreads();
    Element *out = (Element *)rows.target(slot) + threadIdx.x;
#pragma unroll
    for (u32 k = 0; k < ROWS; k++)
        if (k * THREADS + threadIdx.x < rows.count)
            rows.store(out + k * THREADS, own[k] == NOWHERE ? Element{} : ((const Element *)dynamic_shared)[own[k]]);
}

//@ for slot, width in ipairs(problem.columns.widths) do if width ~= problem.columns.widths[slot - 1] then
KERNEL $("wt_fetch_"..width)(const __grid_constant__ gather_args args, u32 slot, const u32 *sorted, void *items,
                             const run *runs, u32 tiles, u32 *claimed) {
    fetch(args.columns[slot], sorted, (piece<$width>::type *)items, runs, tiles, claimed + slot);
}

KERNEL $("wt_place_"..width)(const __grid_constant__ gather_args args, u32 slot, const void *items, const u16 *places,
                             const u8 *done) {
    place(args, slot, (const piece<$width>::type *)items, places, done);
}
//@ end end

// Gather: blocks stride over tiles of the indices, and load each item from where it lies.
//@ include("common/input.cu")
//@ include("block/columns.cu")
//@ include("gather/args.h")
//@ if device.arch >= 90 then include("arch/bulk.cu") end

constexpr u32 TILE_ROWS = $geometry.tile_items, BATCH = $batch;

struct tile_rows {
    static constexpr u32 TEAM = THREADS;
    static constexpr bool MAY_DROP = false;
    const gather_args &args;
    u64 first;
    u32 count;

    static DEVICE u32 member() {
        return threadIdx.x;
    }

    DEVICE u64 position(u32 row) const {
        const item *indices = (const item *)args.input.items + first;
        const item index = $(streams == 1 and "__ldcs(indices + row)" or "indices[row]");
        return (u64)index + $(problem.item.kind == "signed" and "(index < 0 ? args.wrap : 0)" or "0");
    }

    DEVICE bool missing(u64 position) const {
        return position >= args.in_count;
    }

    template <u32 SLOT> DEVICE const u8 *source() const {
        return args.columns[SLOT].in;
    }

    DEVICE const u8 *struct_source(u32 slot) const {
        return args.columns[slot].in;
    }

    DEVICE u8 *target(u32 slot) const {
        return args.columns[slot].out[0] + first * args.columns[slot].size;
    }

    template <class Element> static DEVICE void store(Element *to, const Element &one) {
        $(streams == 1 and "__stcs(to, one)" or "*to = one");
    }
};

template <class Visit> DEVICE void visit_tiles(const gather_args &args, u64 count, Visit visit) {
#pragma unroll 1
    for (u64 first = (u64)blockIdx.x * TILE_ROWS; first < count; first += (u64)gridDim.x * TILE_ROWS)
        visit(tile_rows{args, first, (u32)min(count - first, (u64)TILE_ROWS)});
}

// All the blocks work on one column at a time, so that L2 need hold no more than that one.
template <u32 SLOT> DEVICE void gather_in_turn(const gather_args &args, u64 count) {
    if constexpr (SLOT < PLAIN_COLUMNS) {
        visit_tiles(args, count, [](const tile_rows &rows) { move_plain<BATCH, SLOT, SLOT + 1>(rows); });
        gather_in_turn<SLOT + 1>(args, count);
    }
}

// One word of scratch holds the blocks that have ended in its low bits, and above them the indices that they missed.
DEVICE void report_missing(const gather_args &args, u64 missed) {
    constexpr u32 BLOCK_BITS = 16;
    __shared__ u64 of_block;
    if (threadIdx.x == 0)
        of_block = 0;
    __syncthreads();
    if (missed)
        atomicAdd(&of_block, missed);
    __syncthreads();
    if (threadIdx.x != 0)
        return;
    u64 *word = (u64 *)args.scratch.zeroed;
    const u64 own = of_block << BLOCK_BITS | 1, all = own + atomicAdd(word, own);
    if (all % (1 << BLOCK_BITS) == gridDim.x) {
        *args.out_missing = all >> BLOCK_BITS;
        *word = 0;
    }
}

// The first tile's indices start on their way to L2 while the kernel before is ending.
DEVICE void prefetch_indices(const input_args &input) {
    //@ if device.arch >= 90 and not problem.device_count then
    const u64 items = (u64)input.items, first = (u64)blockIdx.x * TILE_ROWS;
    const u64 start = (items + first * sizeof(item) + 15) & ~15ull;
    const u64 end = items + min(first + TILE_ROWS, input.count) * sizeof(item);
    if (threadIdx.x == 0 && start + 16 <= end)
        ptx_bulk_prefetch((const void *)start, (u32)(end - start) & ~15u);
    //@ end
}

KERNEL wt_gather(const __grid_constant__ gather_args args) {
    constexpr bool TOGETHER = $(order == "rows"), COUNTS = $(problem.missing ~= nil);
    prefetch_indices(args.input);
    enter_kernel();
    const u64 count = input_count(args.input);
    if (!TOGETHER)
        gather_in_turn<0>(args, count);
    u64 missed = 0;
    visit_tiles(args, count, [&](const tile_rows &rows) {
        if (TOGETHER)
            move_plain<BATCH>(rows);
        move_structs(rows, args.columns);
        for (u32 row = threadIdx.x; COUNTS && row < rows.count; row += THREADS)
            missed += rows.missing(rows.position(row));
    });
    if (COUNTS)
        report_missing(args, missed);
}

// What the gather kernels share: a tile of the indices as rows for block/columns.cu, and the count of missing ones.
//@ include("common/input.cu")
//@ include("block/columns.cu")
//@ include("gather/args.h")
//@ include("block/unrolled.cu")

constexpr u32 TILE_ROWS = $geometry.tile_items;

DEVICE u32 plain_width(u32 slot) {
    //@ for slot, width in ipairs(problem.columns.widths) do
    if (slot == $(slot - 1))
        return $width;
    //@ end
    return 0;
}

struct tile_rows {
    static constexpr u32 TEAM = THREADS;
    static constexpr bool MAY_DROP = false;
    const gather_args &args;
    u64 first;
    u32 count;

    static DEVICE u32 member() {
        return threadIdx.x;
    }

    DEVICE const item *indices() const {
        return (const item *)args.input.items + first;
    }

    DEVICE u64 position_of(item given) const {
        return (u64)given + $(problem.item.kind == "signed" and "(given < 0 ? args.wrap : 0)" or "0");
    }

    // Indices that are read once get a streaming load, which leaves L2 to the columns.
    DEVICE u64 position(u32 row) const {
        return position_of($(problem.structs and "indices()[row]" or "__ldcs(indices() + row)"));
    }

    DEVICE bool missing(u64 position) const {
        return position >= args.in_count;
    }

    // This thread's share of the count.
    DEVICE u32 count_missing() const {
        u32 missed = 0;
        for (u32 row = threadIdx.x; $(problem.missing ~= nil) && row < count; row += THREADS)
            missed += missing(position(row));
        return missed;
    }

    template <u32 SLOT> DEVICE const u8 *source() const {
        return args.columns[SLOT].in;
    }

    DEVICE const u8 *struct_source(u32 slot) const {
        return args.columns[slot].in;
    }

    DEVICE u8 *target(u32 slot) const {
        return args.columns[slot].out[0] + first * (slot < PLAIN_COLUMNS ? plain_width(slot) : args.columns[slot].size);
    }

    template <class Element> static DEVICE void store(Element *to, const Element &one) {
        __stcs(to, one);
    }
};

DEVICE tile_rows rows_of(const gather_args &args, u64 count, u64 tile) {
    return {args, tile * TILE_ROWS, (u32)min(count - tile * TILE_ROWS, (u64)TILE_ROWS)};
}

// One word of scratch holds the blocks that have ended in its low bits, and above them the indices that they missed.
// So a huge problem's grid must have fewer than 2^16 blocks.
DEVICE void report_missing(const gather_args &args, u64 missed) {
    constexpr u32 BLOCK_BITS = $(problem.huge and 16 or 31);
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
    if (all % (1u << BLOCK_BITS) == gridDim.x) {
        *args.out_missing = all >> BLOCK_BITS;
        *word = 0;
    }
}

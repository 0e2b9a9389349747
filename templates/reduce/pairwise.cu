// Reduce in order. A block's share of the items is cut into chunks, which its warps take in turns, so that they read
// near each other. A warp goes through a chunk a strip at a time, and each lane takes a run of the strip.
// Every step is a binary tree. With `fixed_order` every size is a power of two too, so the whole is the one tree over
// the items' indices, whatever the policy, the alignment and the grid.
//@ include("block/fold.cu")
//@ include("reduce/result.cu")
//@ include("block/grid_reduce.cu")

constexpr u32 VECTORS = $vectors, MOST_TURNS = $turns;
constexpr u32 RUN_ITEMS = VECTORS * PACK_ITEMS;
constexpr u32 STRIP_ITEMS = 32 * RUN_ITEMS;

// Whether load_run can take the run at `index`. It may read the padding between rows, but nothing beyond the input.
DEVICE bool is_whole_run(const input_args &input, u64 count, u64 index) {
    //@ if problem.rows then
    return index % input.row_length + RUN_ITEMS <= input.row_length && index >= PACK_ITEMS &&
           index + RUN_ITEMS + PACK_ITEMS <= count;
    //@ else
    const u32 margin = run_margin((const item *)input.items);
    return index >= margin && index + RUN_ITEMS + margin <= count;
    //@ end
}

// Folds a pack's worth of items, of which any may lie past the end. Rare, so it is kept out of line.
__noinline__ __device__ value fold_ragged_pack(const input_args &input, u64 count, u64 index) {
    value values[PACK_ITEMS];
#pragma unroll
    for (u32 k = 0; k < PACK_ITEMS; k++)
        values[k] =
            index + k < count ? fold_item(input, load_item(item_address(input, index + k)), index + k) : neutral();
    return fold(values);
}

DEVICE value fold_run(const input_args &input, u64 count, u64 index) {
    value values[VECTORS];
    if (is_whole_run(input, count, index)) {
        pack packs[VECTORS];
        load_run(packs, item_address(input, index));
#pragma unroll
        for (u32 k = 0; k < VECTORS; k++)
            values[k] = fold_pack(input, packs[k], index + k * PACK_ITEMS);
        return fold(values);
    }
    if (index >= count)
        return neutral();
#pragma unroll
    for (u32 k = 0; k < VECTORS; k++)
        values[k] = fold_ragged_pack(input, count, index + k * PACK_ITEMS);
    return fold(values);
}

KERNEL wt_reduce(const __grid_constant__ reduce_args args) {
    __shared__ room_for<value, MOST_TURNS * WARPS> of_chunks;
    open_operator(args.input);
    enter_kernel();
    const u64 drawn = start_grid_reduce(args.scratch);
    const u64 count = input_count(args.input);

    const u32 strips = (count + STRIP_ITEMS - 1) / STRIP_ITEMS, warps = grid_blocks() * WARPS;
    u32 share = max((strips + warps - 1) / warps, 1u);
    //@ if problem.fixed_order then
    share = 1u << (32 - __clz(share - 1));
    //@ end
    const u32 chunk = (share + MOST_TURNS - 1) / MOST_TURNS;
    const u32 chunks = WARPS * (MOST_TURNS == 1 ? 1 : RARELY(chunk > 1) ? (share + chunk - 1) / chunk : share);

    for (u32 own = warp(); own < chunks; own += WARPS) {
        const u64 first = (u64)(block_index() * chunks + own) * chunk;
        carry_tree tree;
        for (u64 strip = first; strip < min(first + chunk, (u64)strips); strip++)
            tree.add(shuffle(warp_reduce(fold_run(args.input, count, strip * STRIP_ITEMS + lane() * RUN_ITEMS)), 0));
        const value of_chunk = tree.total();
        if (lane() == 0)
            of_chunks[own] = of_chunk;
    }
    __syncthreads();

    value total = threadIdx.x < chunks ? of_chunks[threadIdx.x] : neutral();
    if (grid_reduce(args.scratch, drawn, total))
        write_result(args, count, total);
}

// Reduce of a few items, for operators that commute. Such a call's time goes by how many instructions a thread runs. So
// one block reads the items one by one, which needs no code for alignment or for a partial vector at the end.
//@ include("reduce/tally.cu")
//@ include("reduce/result.cu")
//@ include("block/reduce.cu")

constexpr u32 LOADS = $(geometry.tile_items // threads);

KERNEL wt_reduce(const __grid_constant__ reduce_args args) {
    open_operator(args.input);
    enter_kernel();
    const u64 count = input_count(args.input);

    running_value mine;
#pragma unroll 1
    for (u64 first = threadIdx.x; first < count; first += LOADS * THREADS) {
        const u32 left = min(count - first, (u64)LOADS * THREADS);
        words_of<item> loaded[LOADS];
#pragma unroll
        for (u32 k = 0; k < LOADS; k++)
            loaded[k] = to_words(load_item(item_address(args.input, first) + (k * THREADS < left ? k * THREADS : 0)));
        value values[LOADS];
#pragma unroll
        for (u32 k = 0; k < LOADS; k++)
            values[k] =
                k * THREADS < left ? take(args.input, bits_as<item>(loaded[k]), first + k * THREADS) : neutral();
        mine.add(fold(values));
    }

    const value total = block_reduce(mine.total());
    if (threadIdx.x == 0)
        write_result(args, count, total);
}

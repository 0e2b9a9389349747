// Reduce for operators that commute: blocks stride over aligned tiles, and each thread keeps one running value.
//@ include("reduce/tally.cu")
//@ include("reduce/result.cu")
//@ include("block/walk.cu")
//@ include("block/grid_reduce.cu")

KERNEL wt_reduce(const __grid_constant__ reduce_args args) {
    open_operator(args.input);
    prefetch_walk(args.input);
    enter_kernel();
    const u64 drawn = start_grid_reduce(args.scratch);
    const u64 count = input_count(args.input);

    tally mine;
    const auto on_pack = [&](const pack &items, u64 index) { mine.add_pack(args.input, items, index); };
    const auto on_item = [&](item x, u64 index) { mine.add(fold_item(args.input, x, index)); };
    walk(args.input, count, on_pack, on_item, do_nothing{}, [&](const pack &items, u64 index, u32 valid) {
        mine.add(fold_valid(args.input, items, index, valid & valid_items<PACK_ITEMS>(args.input, index)));
    });

    value total = mine.total();
    if (grid_reduce(args.scratch, drawn, total))
        write_result(args, count, total);
}

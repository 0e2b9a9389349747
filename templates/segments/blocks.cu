// The variant `blocks`: a reduce by offsets or by a length in which each segment gets a block. The GPU starts a block
// whenever one ends, which balances the SMs and keeps their reads near each other. With offsets, the first blocks of
// the grid are probers: they find the giant segments and share them, as segments/giants.cu says.
//@ include(problem.by == "offsets" and "segments/giants.cu" or "segments/by_block.cu")

KERNEL wt_segments(const __grid_constant__ segments_args args) {
    __shared__ room_for<inner::value, WARPS> sums;
    open_operator(args.input);
    const u32 probers = gridDim.x - (max(args.boundaries, 2ull) - 1), segment = blockIdx.x - probers;

    //@ if problem.by == "offsets" then
    if (threadIdx.x == 0 && blockIdx.x < probers)
        ptx_prefetch(args.scratch.tagged);
    else if (threadIdx.x == 0 && args.boundaries)
        ptx_prefetch((const boundaries::offset *)args.marks + segment);
    //@ end
    enter_kernel();

    const boundaries list(args, input_count(args.input));
    //@ if problem.by == "offsets" then
    if (RARELY(blockIdx.x < probers))
        return reduce_giants(list, probers);
    //@ end
    if (segment + 1 >= list.count)
        return;
    const inner::outputs to = outputs_of(args);
    const item_range own = whole_segment(list, segment);
    //@ if problem.by == "offsets" then
    if (is_giant(args, own))
        return;
    //@ end
    const inner::value sum = reduce_by_block(folder(args.input, list.items), own, sums);
    if (threadIdx.x == 0)
        write_result(args, to, segment, sum, own.length());
}

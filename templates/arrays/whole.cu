// Reduces each of a list of small arrays with a block of its own, so that no block searches, and only a total makes one
// wait for the others.
//@ include("arrays/spans.cu")

KERNEL wt_arrays(const __grid_constant__ arrays_args args, const __grid_constant__ array_list list) {
    __shared__ room_for<value, WARPS> of_warps;
    open_operator(args.input);
    const placed_array array(args, list, blockIdx.x);
    const u64 share = array.count / WARPS + 1, from = array.end - array.count + share * warp();
    const u64 first = array.cut(from), end = array.cut(from + share);
    prefetch_range(array.items + first, array.items + end, 16 << 10);
    enter_kernel();
    //@ if problem.total then
    const u64 drawn = start_join(args.scratch);
    //@ end

    const value piece = reduce_piece(args.input, array.items, first, end);
    if (lane() == 0)
        of_warps[warp()] = piece;
    __syncthreads();

    // Any warp's piece may be empty, so each join looks at both sides.
    value total = neutral();
    if (warp() == 0)
        total = wt::reduce_lanes(
            lane() < WARPS ? of_warps[lane()] : total, WARPS,
            [](const value &a, const value &b) { return combine(a, b); },
            [](u32 distance) { return OPERATOR_IS_PURE || lane() % (2 * distance) == 0; });
    if ($(problem.each ~= nil) && threadIdx.x == 0)
        ((result *)args.out)[blockIdx.x] = lower(combine(start_of(args, array.count), total));
    //@ if problem.total then
    span line = {total};
    if (join_grid(args.scratch, drawn, line))
        write_total(args, line);
    //@ end
}

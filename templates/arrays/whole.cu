// The variant `whole`: each of a list of small arrays gets its own team of warps, so nothing is searched for, and only
// a total makes a block wait for the others.
//@ include("arrays/spans.cu")

KERNEL wt_arrays(const __grid_constant__ arrays_args args, const __grid_constant__ array_list listed, u32 team) {
    open_operator(args.input);
    const list_reader list = {args, listed.words};
    const u32 bits = 31 - __clz(team), own = __shfl_sync(ALL_LANES, blockIdx.x * WARPS + warp(), 0);
    const u32 index = min(own >> bits, args.array_count - 1), member = own & (team - 1);
    const bool exists = own >> bits < args.array_count;
    const item *items = list.address(index);
    const u32 count = exists ? list.count(index) : 0;

    // A share is whole loads of the warp, so a short array leaves the later members nothing to do.
    constexpr u32 LOAD_ITEMS = 32 * PACK_ITEMS;
    const u32 share = ((count + team * LOAD_ITEMS - 1) >> bits) / LOAD_ITEMS * LOAD_ITEMS;
    const u32 first = min(member * share, count), end = min(first + share, count);
    if (share > VECTORS * LOAD_ITEMS)
        prefetch_range(items + first, items + end, 16 << 10);
    enter_kernel();
    //@ if problem.total then
    const u64 drawn = start_join(args.scratch);
    //@ end
    const value piece = first < end ? reduce_piece(args.input, items, first, end) : neutral();

    //@ if problem.each then
    __shared__ room_for<value, WARPS> of_warps;
    value sum = piece;
    if (team > 1) {
        if (lane() == 0)
            of_warps[warp()] = piece;
        __syncthreads();
        if (member == 0)
            sum = wt::reduce_lanes(
                lane() < team ? of_warps[warp() + lane()] : neutral(), team,
                [](const value &a, const value &b) { return combine(a, b); },
                [](u32 distance) { return OPERATOR_IS_PURE || lane() % (2 * distance) == 0; });
    }
    if (exists && member == 0 && lane() == 0)
        ((result *)args.out)[index] = lower(combine(start_of(args, count), sum));
    //@ end
    //@ if problem.total then
    span line = {piece};
    if (join_grid(args.scratch, drawn, line))
        write_total(args, line);
    //@ end
}

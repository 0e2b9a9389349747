// Reduces a list of arrays. Each warp takes an equal share of the line that they lie on, whatever their sizes: a part
// of one large array, or many small ones.
//@ include("arrays/spans.cu")

// The array that holds a place on the line.
DEVICE u32 array_at(const array_list &list, u32 count, u64 place) {
    u32 first = 0;
#pragma unroll 1
    for (; count > 1; count -= count / 2)
        if (list.at[first + count / 2 - 1].end <= place)
            first += count / 2;
    return first;
}

// Lane 0 gets the span of the places from `from` up to `to`, the first of which is in the array `index`.
DEVICE span reduce_share(const arrays_args &args, const array_list &list, u32 index, u64 from, u64 to) {
    span mine;
#pragma unroll 1
    for (; from < to; index++) {
        const placed_array array(args, list, index);
        const value piece = reduce_piece(args.input, array.items, array.cut(from), array.cut(to));
        if (lane() == 0) {
            span next;
            //@ if problem.each then
            const value begun = from == array.start ? combine(start_of(args, array.count), piece) : piece;
            if (array.end <= to)
                next.out = (result *)args.out + index, next.head = begun;
            else
                next.tail = begun;
            //@ end
            //@ if problem.total then
            next.all = piece;
            //@ end
            mine = join(mine, next);
        }
        from = array.end;
    }
    return mine;
}

KERNEL wt_arrays(const __grid_constant__ arrays_args args, const __grid_constant__ array_list list) {
    open_operator(args.input);
    const u64 places = args.input.count, share = (places - 1) / (u64)(gridDim.x * WARPS) + 1;
    const u64 from = share * __shfl_sync(ALL_LANES, blockIdx.x * WARPS + warp(), 0), to = min(from + share, places);
    const u32 index = array_at(list, args.array_count, from);
    const placed_array first(args, list, index);
    prefetch_range(first.items + first.cut(from), first.items + first.cut(to), 512 * VECTORS);
    enter_kernel();
    const u64 drawn = start_join(args.scratch);

    span line = reduce_share(args, list, index, from, to);
    if (!join_grid(args.scratch, drawn, line))
        return;
    //@ if problem.each then
    *line.out = lower(line.head);
    //@ end
    write_total(args, line);
}

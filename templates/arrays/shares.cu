// The variant `shares`. The arrays lie end to end on a line, as arrays/list.h says, and each warp takes an equal share
// of it: a part of one large array, or many small ones.
//@ include("arrays/spans.cu")
//@ include("arch/generic.cu")

// One array's place on the line.
struct placed_array {
    const item *items;
    u64 start, count, end;

    DEVICE placed_array(const list_reader &list, u32 index) : items(list.address(index)) {
        start = list.items_before(index) + (u64)index * list.args.gap;
        count = list.count(index), end = start + list.args.gap + count;
    }

    // The item of this array at which a share that starts at `place` begins. A cut inside the array falls on an aligned
    // load.
    DEVICE u64 cut(u64 place) const {
        const u64 first = end - count + items_before_pack(items);
        return place >= end ? count : place <= first ? 0 : place - (place - first) % (32 * PACK_ITEMS) - (end - count);
    }
};

// The array that holds a place on the line, or else the last. The lanes look at 32 arrays at a time.
DEVICE u32 array_at(const list_reader &list, u64 place) {
    const u32 last = list.args.array_count - 1;
    u32 first = 0;
#pragma unroll 1
    for (u32 step = last + 1; step > 1;) {
        step = (step + 31) / 32;
        const u32 passed = min(first + (lane() + 1) * step, last + 1);
        const bool ends_before = list.items_through(passed - 1) + (u64)passed * list.args.gap <= place;
        first += step * __popc(__ballot_sync(ALL_LANES, ends_before && passed <= last));
    }
    return first;
}

// Lane 0 gets the span of the places from `from` up to `to`, the first of which is in the array `index`.
DEVICE span reduce_share(const arrays_args &args, const list_reader &list, u32 index, u64 from, u64 to) {
    span mine;
#pragma unroll 1
    for (; from < to; index++) {
        const placed_array array(list, index);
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

KERNEL wt_arrays(const __grid_constant__ arrays_args args, const __grid_constant__ array_list listed, u64 share) {
    open_operator(args.input);
    const list_reader list = {args, ptx_generic(listed.words)};
    const u64 from = share * __shfl_sync(ALL_LANES, blockIdx.x * WARPS + warp(), 0);
    const u64 to = min(from + share, args.input.count);
    const u32 index = array_at(list, from);
    const placed_array first(list, index);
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

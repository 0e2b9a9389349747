// Reduces a list of arrays. Each warp takes an equal share of the line that they lie on, whatever their sizes: a part
// of one large array, or many small ones.
//@ include("arrays/piece.cu")
//@ include("arrays/spans.cu")
//@ include("arrays/args.h")
//@ if device.arch >= 90 then include("arch/bulk.cu") end

struct array_list {
    listed_array at[$problem.room];
};

// The array that holds a place on the line.
DEVICE u32 array_at(const array_list &list, u32 count, u64 place) {
    u32 first = 0;
    //@ if search == "lanes" then
    const listed_array *generic = list.at;
#ifdef __CUDACC__
    asm("" : "+l"(generic));
#endif
#pragma unroll
    for (u32 step = $(problem.room > 1024 and 1024 or problem.room > 32 and 32 or 1); step; step /= 32) {
        const u32 passed = first + (lane() + 1) * step;
        first += step * __popc(__ballot_sync(ALL_LANES, passed < count && generic[passed - 1].end <= place));
    }
    //@ else
#pragma unroll 1
    for (; count > 1; count -= count / 2)
        if (list.at[first + count / 2 - 1].end <= place)
            first += count / 2;
    //@ end
    return first;
}

// One array's place on the line.
struct placed_array {
    const item *items;
    u64 start, end, count;

    DEVICE placed_array(const arrays_args &args, const array_list &list, u32 index)
        : items((const item *)list.at[index].items), start(index ? list.at[index - 1].end : 0), end(list.at[index].end),
          count(end - start - args.gap) {}

    // The item at which a share that starts at `place` does. Between two shares it starts a warp's aligned load.
    DEVICE u64 cut(u64 place) const {
        const u64 first = end - count + items_before_pack(items);
        return place >= end ? count : place <= first ? 0 : place - (place - first) % (32 * PACK_ITEMS) - (end - count);
    }
};

// Starts the share's first loads on their way to L2, which overlaps the end of the kernel before.
DEVICE void prefetch_share(const placed_array &array, u64 from, u64 to) {
    //@ if device.arch >= 90 and not problem.no_in and early > 0 then
    const u64 first = ((u64)(array.items + array.cut(from)) + 15) & ~15ull, end = (u64)(array.items + array.cut(to));
    if (lane() == 0 && first + 16 <= end)
        ptx_bulk_prefetch((const void *)first, (u32)min(end - first, $early * 512ull * VECTORS) & ~15u);
    //@ end
}

DEVICE value initial(const arrays_args &args) {
    return $(problem.init and "lift(read_scalar<result>(args.init), 0)" or "neutral()");
}

// A float sum of no items is +0, which is not the neutral.
DEVICE value start_of(const arrays_args &args, u64 count) {
    return $(not problem.init and problem.operator.identity ~= nil) && !count ? lift(identity(), 0) : initial(args);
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
    const u64 places = args.input.count, share = (places - 1) / (gridDim.x * WARPS) + 1;
    const u64 from = share * __shfl_sync(ALL_LANES, blockIdx.x * WARPS + warp(), 0), to = min(from + share, places);
    const u32 index = array_at(list, args.array_count, from);
    prefetch_share(placed_array(args, list, index), from, to);
    enter_kernel();
    const u64 drawn = gridDim.x > 1 && threadIdx.x == 0 ? draw_ticket(args.scratch) : 0;

    span line = reduce_share(args, list, index, from, to);
    if (!join_grid(args.scratch, drawn, line))
        return;
    //@ if problem.each then
    *line.out = lower(line.head);
    //@ end
    //@ if problem.total then
    const value before = args.total_so_far ? lift(*(const result *)args.total_so_far, 0)
                                           : start_of(args, places - (u64)args.array_count * args.gap);
    *(result *)args.out_total = lower(combine(before, line.all));
    //@ end
}

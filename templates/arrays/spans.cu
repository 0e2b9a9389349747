// A span is the partial results of a range of the line in arrays/list.h: its carries for the arrays that cross its two
// ends, and its total. This file joins the spans of a grid. An array's result is written by the one join that brings
// its two ends together.
//@ include("arrays/piece.cu")
//@ include("block/shuffle.cu")
//@ include("block/mailbox.cu")
//@ local has_parts = problem.each and policy.variant == "shares"

struct span {
    //@ if has_parts then
    result *out = nullptr;  // for the first array that ends here, if one does
    value head = neutral(); // that array's items here
    value tail = neutral(); // the items after the last end
    //@ end
    //@ if problem.total then
    value all = neutral();
    //@ end
};

DEVICE span join(span a, const span &b) {
    //@ if has_parts then
    const value across = combine(a.tail, b.out ? b.head : b.tail);
    if (a.out && b.out)
        *b.out = lower(across);
    else if (b.out)
        a.out = b.out, a.head = across;
    a.tail = b.out ? b.tail : across;
    //@ end
    //@ if problem.total then
    a.all = combine(a.all, b.all);
    //@ end
    return a;
}

// A join may write, so no lane makes one whose result goes unused.
DEVICE span join_lanes(const span &mine, u32 lanes) {
    __syncwarp(); // lanes that have diverged shuffle far more slowly
    return wt::reduce_lanes(
        mine, lanes, [](const span &a, const span &b) { return join(a, b); },
        [](u32 distance) { return lane() % (2 * distance) == 0; });
}

// Thread 0 gets the spans of the warps' first lanes, joined. A barrier must come between two calls.
DEVICE span join_warps(const span &mine) {
    __shared__ room_for<span, WARPS> of_warps;
    if (lane() == 0)
        of_warps[warp()] = mine;
    __syncthreads();
    return warp() == 0 ? join_lanes(lane() < WARPS ? of_warps[lane()] : span{}, WARPS) : mine;
}

// Boxes that share a line slow each other down.
DEVICE u64 *span_box(const scratch_args &scratch, u32 block) {
    return mailbox_words(scratch) + block * max(BOX_WORDS<span>, 16u);
}

// True in the one thread that then holds the whole line's span. As in block/grid_reduce.cu, that is in the block that
// drew the last ticket, whose threads share out the blocks' spans.
DEVICE bool join_grid(const scratch_args &scratch, u64 drawn, span &mine) {
    __shared__ ticket held; // the barrier of join_warps publishes it
    const bool is_alone = gridDim.x == 1;
    if (!is_alone && threadIdx.x == 0)
        held = read_ticket(scratch, drawn, gridDim.x);
    mine = join_warps(mine);
    if (!is_alone) {
        if (threadIdx.x == 0)
            post(span_box(scratch, blockIdx.x), mine, held.tag + 1);
        if (held.number != gridDim.x - 1)
            return false;
        mine = {};
        __syncthreads();
        const u32 each = (gridDim.x + THREADS - 1) / THREADS, first = threadIdx.x * each;
#pragma unroll 1
        for (u32 block = first; block < min(first + each, gridDim.x); block++) {
            span next;
            while (!peek(span_box(scratch, block), next, held.tag)) {
            }
            mine = block == first ? next : join(mine, next);
        }
        mine = join_warps(join_lanes(mine, 32));
    }
    return threadIdx.x == 0;
}

// Every thread calls this after enter_kernel(), and passes what it gives to join_grid.
DEVICE u64 start_join(const scratch_args &scratch) {
    if (gridDim.x == 1 || threadIdx.x != 0)
        return 0;
    ptx_prefetch(span_box(scratch, blockIdx.x));
    return draw_ticket(scratch);
}

DEVICE void write_total(const arrays_args &args, const span &line) {
    //@ if problem.total then
    const value before = args.total_so_far ? lift(*(const result *)args.total_so_far, 0)
                                           : start_of(args, args.input.count - (u64)args.array_count * args.gap);
    *(result *)args.out_total = lower(combine(before, line.all));
    //@ end
}

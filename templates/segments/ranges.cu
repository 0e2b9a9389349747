// The reduce by offsets or by a length for long segments. Each block takes one range of the items, which its boundaries
// cut into pieces. The whole block streams through a long piece, so memory sees fewer streams than with a strip for
// each warp. Shorter pieces go to a warp or a lane each.
//@ include("segments/split.cu")
//@ include("segments/folds.cu")
//@ include("segments/loose_ends.cu")

constexpr u32 MOST_LANE_ITEMS = 64;

// Pieces overlap only where offsets fall, and might then each span the range. So a warp or a block stops once it has
// read as many items as the range has.
DEVICE bool afford(position &left, const stretch &piece) {
    const position length = piece.end - piece.first;
    if (length > left)
        return false;
    left -= length;
    return true;
}

// Piece k of a range ends at boundary k. The last is the tail, which the range's own end cuts off.
struct range {
    const boundaries &list;
    const origin &start;
    loose_ends &ends; // in shared memory
    point from, to;
    bool has_head; // whether the first piece began in an earlier range

    // What lies before the first boundary or after the last is in no segment.
    DEVICE stretch piece(position index) const {
        if (index == 0 || index >= list.count)
            return {index, 0, 0};
        const position first = max(list.at(index - 1), from.item);
        return {index, first, max(first, index < to.boundary ? min(list.at(index), to.item) : to.item)};
    }

    DEVICE void deliver(const stretch &of, const inner::value &sum) const {
        if (of.segment == to.boundary)
            ends.tail = {sum, from.boundary < to.boundary};
        else if (of.segment == from.boundary && has_head)
            ends.head = sum, ends.owed = of.segment;
        else if (of.segment)
            write_result(list.args, of.segment, of.first < of.end ? start.close(sum) : start.empty);
    }

    // The block takes its pieces one by one, so the more there are, the longer those that are left to the warps.
    DEVICE position most_warp_items() const {
        const position pieces = min(to.boundary - from.boundary + 1, (position)THREADS);
        return min(1536 * pieces, max((to.item - from.item) / (2 * WARPS), (position)8192));
    }

    // A piece for each thread, from `first` on. Those for warps queue from the front, and the block's from the back.
    DEVICE void reduce_batch(position first, u32 (&queued)[2], position (&left)[2]) const {
        __shared__ stretch queue[THREADS];
        const input_args &input = list.args.input;
        if (first + threadIdx.x <= to.boundary) {
            const stretch own = piece(first + threadIdx.x);
            const bool is_long = own.end - own.first > most_warp_items();
            if (own.end - own.first <= MOST_LANE_ITEMS) {
                deliver(own, fold_items(input, own.first, own.end, 1));
            } else {
                const u32 place = atomicAdd(queued + is_long, 1u);
                queue[is_long ? THREADS - 1 - place : place] = own;
            }
        }
        __syncthreads();

        for (u32 place = warp(); place < queued[0] && afford(left[0], queue[place]); place += WARPS) {
            const inner::value sum = fold_packs<32>(input, queue[place], lane());
            if (lane() == 0)
                deliver(queue[place], sum);
        }
        for (u32 place = 0; place < queued[1] && afford(left[1], queue[THREADS - 1 - place]); place++) {
            const stretch next = queue[THREADS - 1 - place];
            const inner::value sum = fold_together(input, next, place % 2);
            if (threadIdx.x == 0)
                deliver(next, sum);
        }
        __syncthreads();
    }
};

KERNEL wt_segments(const __grid_constant__ segments_args args) {
    __shared__ point points[2];
    __shared__ u32 queued[2][2];
    __shared__ room_for<loose_ends, WARPS> shared_ends;
    __shared__ ticket shared_ticket;
    const bool shares = gridDim.x > 1, speaks = threadIdx.x == THREADS - 32;

    //@ if problem.device_count then
    enter_kernel();
    //@ end
    const boundaries list(args, input_count(args.input));
    const position step = strip_step<1>(list), even = blockIdx.x * step;

    // The range's first items set out for L2 while its boundaries are searched for.
    const position nearby = threadIdx.x * max(128 / (u32)sizeof(item), 1u);
    if (nearby < step && even + nearby < list.items)
        ptx_prefetch(item_address(args.input, even + nearby));
    if (warp() < 2)
        list.prefetch(even + warp() * step);
    if (shares && speaks)
        ptx_prefetch(ends_box(args.scratch, blockIdx.x));
    //@ if not problem.device_count then
    enter_kernel();
    //@ end

    const u64 drawn = shares && speaks ? draw_ticket(args.scratch) : 0;
    if (warp() < 2) {
        const point found = split_at(list, even + warp() * step, step);
        if (lane() == 0)
            points[warp()] = found;
    } else if (speaks) {
        shared_ticket = shares ? read_ticket(args.scratch, drawn, gridDim.x) : ticket{};
        shared_ends[0] = no_ends();
        queued[0][0] = queued[0][1] = 0;
    }
    __syncthreads();

    const origin start(args.init);
    const point from = points[0], to = {max(from.item, points[1].item), points[1].boundary};
    const range own = {list, start, shared_ends[0], from, to, from.boundary && list.at(from.boundary - 1) < from.item};
    position left[2] = {to.item - from.item, to.item - from.item};
    u32 turn = 0;
    for (position first = from.boundary; first <= to.boundary; first += THREADS, turn ^= 1) {
        if (threadIdx.x < 2)
            queued[turn ^ 1][threadIdx.x] = 0;
        own.reduce_batch(first, queued[turn], left);
    }

    if (shares && speaks)
        post(ends_box(args.scratch, blockIdx.x), shared_ends[0], shared_ticket.tag + 1);
    if (shares && shared_ticket.number == gridDim.x - 1)
        tie_blocks(args, start, shared_ticket.tag, shared_ends);
}

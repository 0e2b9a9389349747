// The variant `strips`: a reduce by offsets or by a length. Each warp works through one strip of the items, a part at a
// time, and carries its place among the boundaries with it. A part is scanned in shared memory, and then each of its
// boundaries picks up the running value before it. A spare warp finds where the block's last strip ends, and does the
// fix-up. Segments that turn out to be even take the path of segments/even.cu instead.
//@ include("segments/heads.cu")
//@ include("segments/split.cu")
//@ include("segments/fixup.cu")
//@ include("block/running.cu")
//@ if geometry.tries_even then include("segments/sample.cu") end

constexpr u32 PART_ITEMS = $geometry.part.items, PART_BYTES = $geometry.part.bytes, STRIPS = $warps;

extern __shared__ __align__(128) unsigned char dynamic_shared[];

// After a start at any address, a short part aligns the later parts to cache lines.
DEVICE u32 part_size(const boundaries &list, position first, position end) {
    const u32 skew = (first + (u32)(u64)list.args.input.items % 128 / sizeof(item)) % 32;
    return end - first <= PART_ITEMS ? end - first : PART_ITEMS - skew;
}

// What is kept of an item's running value. Without nulls the value is always present, so its flag is dropped.
//@ if problem.nullable then
typedef inner::value kept_value;

DEVICE kept_value to_kept(const inner::value &sum) {
    return sum;
}

DEVICE inner::value from_kept(const kept_value &kept) {
    return kept;
}
//@ else
typedef inner::core kept_value;

DEVICE kept_value to_kept(const inner::value &sum) {
    return inner::payload_of(sum);
}

DEVICE inner::value from_kept(const kept_value &kept) {
    return inner::make_value(kept, true);
}
//@ end

struct strip {
    const boundaries &list;
    u8 *room;
    u32 *head_words;
    u64 *barrier;
    inner::outputs results = outputs_of(list.args);
    u32 parity = 0;
    carry_pair carries = no_carries(); // only lane 0 has the carry-in
    inner::running_value open;         // the segment that is open, over all the parts so far

    DEVICE void stage(position first, u32 size) const {
        release_room();
        loader batch = {barrier};
        if (HAS_ITEMS && size)
            batch.load<PART_ITEMS * sizeof(item)>(room, list.args.input.items, (u64)list.items * sizeof(item),
                                                  (u64)first * sizeof(item), size * sizeof(item));
        batch.close();
    }

    DEVICE void await() {
        await_batch<0>(barrier, parity);
        parity ^= 1;
    }

    // Leaves every item's running value in the room, if `asked`, which says that a segment ends in the part.
    DEVICE void scan_part(position first, u32 size, bool asked) {
        map_part(list.args.input, room, first, size);
        const run own(list.args.input, room, first, size, read_heads(head_words));
        const value through = warp_scan(own.fold());
        if (asked) {
            run_of<RUN_ITEMS * sizeof(kept_value)> running = {};
            own.walk(combine({open.total(), 0}, before_lane(through)).open, inner::neutral(),
                     [&](u32 k, const auto &, const auto &sum) { put_element(running.words, k, to_kept(sum)); });
            __syncwarp();
            store_words(room + lane() * sizeof(kept_value) * RUN_ITEMS, running);
            __syncwarp();
        }
        const value whole = shuffle(through, 31);
        if (whole.heads)
            open = {};
        open.add(whole.open);
    }

    // Writes the segments that end at the boundaries from `next` up to `end`, all in the part at `first`.
    DEVICE void write_part(const point &from, position next, position end, position first, u32 size) {
#pragma unroll 1
        for (next += lane(); next < end; next += 32 * REACH) {
            position low[REACH], high[REACH];
#pragma unroll
            for (u32 k = 0; k < REACH; k++) {
                const position index = min(next + 32 * k, end - 1);
                low[k] = list.at(max(index, (position)1) - 1), high[k] = list.at(index);
            }
#pragma unroll
            for (u32 k = 0; k < REACH; k++) {
                const position index = next + 32 * k, last = high[k] - first - 1;
                if (index >= end)
                    break;
                const inner::value sum = last < size ? from_kept(((const kept_value *)room)[last]) : inner::neutral();
                if (k == 0 && index == from.boundary && low[k] < from.item)
                    carries.carry_in = sum, carries.carry_in_end = index;
                else if (index)
                    write_result(list.args, results, index - 1, low[k] < high[k] ? sum : inner::neutral(),
                                 low[k] < high[k]);
            }
        }
    }

    DEVICE void reduce(const point &from, point to) {
        to.item = max(to.item, from.item);
        carries.carry_out.heads = from.boundary < to.boundary;
        position next = from.boundary;
        for (position first = from.item;;) {
            const u32 size = part_size(list, first, to.item);
            stage(first, size);
            const position earliest = next;
            clear_heads(head_words);
            while (next < to.boundary && set_heads(list, head_words, next, to.boundary, first + 1, size)) {
            }
            await();
            scan_part(first, size, next > earliest);
            write_part(from, earliest, next, first, size);
            first += size;
            if (first == to.item)
                break;
        }
        carries.carry_out.open = open.total();
    }
};

//@ if geometry.tries_even then
// Where the sample is even and a block's share is not, its strips take equal numbers of whole segments.
DEVICE point start_within_share(const sample &probes, u32 place) {
    const position first = probes.first_of(blockIdx.x), end = probes.first_of(blockIdx.x + 1);
    const position segment = min(first + place * (probes.share / STRIPS + 1), end), length = probes.list.args.length;
    return {min(max(probes.list.at(segment), first * length), end * length), segment + 1};
}
//@ end

KERNEL wt_segments(const __grid_constant__ segments_args args) {
    __shared__ u64 barriers[STRIPS];
    __shared__ u32 head_words[STRIPS][32];
    __shared__ point points[STRIPS + 1];
    __shared__ room_for<carry_pair, WARPS> shared_carries;
    __shared__ ticket shared_ticket;
    open_operator(args.input);
    const u32 place = __shfl_sync(ALL_LANES, warp(), 0), number = blockIdx.x * STRIPS + place;
    const bool works = place < STRIPS;
    enter_kernel();
    const boundaries list(args, input_count(args.input));
    bool is_even = false;
    point from = {};
    //@ if geometry.tries_even then
    if (args.length) {
        const sample probes(list);
        dealt_segments dealt = {};
        is_even = probes.reduce_if_even(dealt);
        if (is_even && !__syncthreads_or(dealt.warp_has_more()))
            return;
        if (is_even)
            from = start_within_share(probes, place);
    }
    //@ end

    const bool shares = gridDim.x > 1 && !is_even;
    const position step = strip_step<STRIPS>(list), even = number * step;
    list.prefetch(even);
    if (works)
        open_barriers(barriers + place);
    else if (shares && lane() == 0)
        ptx_prefetch(carries_box(args.scratch, blockIdx.x));

    const u64 drawn = shares && threadIdx.x == 32 * STRIPS ? draw_ticket(args.scratch) : 0;
    strip own = {list, dynamic_shared + place * PART_BYTES, head_words[place % STRIPS], barriers + place};
    if (!is_even)
        from = split_at(list, even, max(step / 4, (position)1024));
    if (lane() == 0)
        points[place] = from;
    __syncthreads();

    if (works) {
        own.reduce(from, points[place + 1]);
        if (lane() == 0)
            shared_carries[place] = own.carries;
    } else if (shares && lane() == 0) {
        shared_ticket = read_ticket(args.scratch, drawn, gridDim.x);
    }
    const bool has_carry_in = __syncthreads_or(own.carries.carry_in_end != 0);

    if (!works && (shares || has_carry_in)) {
        const carry_pair whole = fix_up(args, lane() < STRIPS ? shared_carries[lane()] : no_carries());
        if (shares && lane() == 31)
            post(carries_box(args.scratch, blockIdx.x), whole, shared_ticket.tag + 1);
    }
    if (shares && shared_ticket.number == gridDim.x - 1)
        fix_up_blocks(args, shared_ticket.tag, shared_carries);
}

// The variant `columns`: a reduce down columns. A team of ACROSS by DOWN threads takes one strip of one slab, and a
// block has as many teams as fit. Where that makes too few blocks, each block has one team, and several blocks share
// the rows: see axes/splits.cu.
//@ include("axes/folds.cu")
//@ include("axes/splits.cu")

constexpr u32 ACROSS = $geometry.across, DOWN = $geometry.down, TEAM = ACROSS * DOWN;
constexpr u32 RESULTS = ACROSS * WIDTH; // of a team, which has a thread for each

template <u32 COUNT> struct alignas(PIECE_OF<COUNT * sizeof(part)>) parts_of {
    part parts[COUNT];

    DEVICE void append(const parts_of &later) {
#pragma unroll
        for (u32 k = 0; k < COUNT; k++)
            parts[k].append(later.parts[k]);
    }
};

// A team is rows of RESULTS / COUNT threads, each with COUNT partial results. Its thread k gets the total of result k.
template <u32 COUNT> DEVICE part join_team(parts_of<COUNT> own) {
    constexpr u32 LINE = RESULTS / COUNT, IN_WARP = TEAM < 32 ? TEAM : 32, GROUP = LINE > IN_WARP ? LINE : IN_WARP;
    __shared__ room_for<parts_of<COUNT>, THREADS / GROUP * LINE> of_groups;
    own = join_lanes(own, LINE, IN_WARP);
    if (COUNT == 1 && GROUP == TEAM)
        return own.parts[0];
    if (threadIdx.x % GROUP < LINE)
        of_groups[threadIdx.x / GROUP * LINE + threadIdx.x % GROUP] = own;
    __syncthreads();
    const part *first = (const part *)&of_groups[threadIdx.x / TEAM * (TEAM / GROUP) * LINE] + threadIdx.x % TEAM;
    if (threadIdx.x % TEAM >= RESULTS)
        return {};
    return join_parts<part, TEAM / GROUP>(TEAM / GROUP, [&](u32 k) { return first[k * RESULTS]; });
}

KERNEL wt_columns(const __grid_constant__ segments_args args, u64 strips) {
    const u32 member = threadIdx.x % TEAM;
    const position team = (position)split::group() * (THREADS / TEAM) + threadIdx.x / TEAM;
    const position slab = $(geometry.has_one_strip and "team" or "quotient(team, (position)strips)");
    const position origin = $(geometry.has_one_strip and 0 or "(team - slab * (position)strips) * RESULTS");
    const position column = origin + member; // whose result the thread writes
    const own_columns own(origin / WIDTH + member % ACROSS);
    const bool exists = slab < (position)args.outer;
    const bool reads = exists && own.first < inner_of(args);
    const bool writes = exists && member < RESULTS && column < inner_of(args);
    //@ if cluster > 1 then
    __shared__ inbox<part, CLUSTER * RESULTS> received;
    if (threadIdx.x == 0)
        received.prepare(CLUSTER * RESULTS);
    open_inboxes();
    //@ end
    open_operator(args.input);
    enter_kernel();

    split share(args.scratch, RESULTS);
    const position top = slab * (position)args.length * inner_of(args);
    pivot pivots[WIDTH], last_pivot;
#pragma unroll
    for (u32 k = 0; k < WIDTH; k++)
        if (reads)
            pivots[k].load(args.input, top + own.first + k);
    if (writes)
        last_pivot.load(args.input, top + column);
    const own_rows<DOWN> rows(args.length, split::block(), split::blocks(), member / ACROSS);
    const bool is_spare = LOCKSTEP && !reads;
    const cell folded = (reads || is_spare) && rows.first < rows.end
                            ? fold_rows(args, is_spare ? 0 : slab, is_spare ? own_columns(0) : own, rows)
                            : cell();
    parts_of<WIDTH> found;
#pragma unroll
    for (u32 k = 0; k < WIDTH; k++)
        if (reads)
            found.parts[k] = pivots[k].part_of(args.input, folded.values[k]);
    part sum = join_team(found);

    //@ if cluster > 1 then
    await_inboxes();
    if (member < RESULTS)
        received.send(0, split::rank() * RESULTS + member, sum);
    if (split::rank() > 0)
        return;
    if (member < RESULTS) {
        received.wait(0);
        sum = join_parts<part, CLUSTER>(CLUSTER, [&](u32 k) { return received.values[k * RESULTS + member]; });
    }
    //@ end
    //@ if blocks_per_sm > 0 then
    if (split::clusters() > 1) {
        const bool waits = share.meet();
        if (member < RESULTS)
            post(share.box_of(blockIdx.y, member), sum, share.tag);
        if (!waits)
            return;
        constexpr u32 LINES = THREADS / RESULTS, AT_ONCE = PARTS_IN<part, 64> < 8 ? PARTS_IN<part, 64> : 8;
        const u32 each = (gridDim.y + LINES - 1) / LINES, first = member / RESULTS * each;
        const auto box_of = [&](u32 k) { return share.box_of(k, member % RESULTS); };
        sum = collect_parts<part, AT_ONCE>(first, min(first + each, gridDim.y), share.tag, box_of);
        __syncwarp(); // lanes that have diverged shuffle far more slowly
        sum = join_team<1>({sum});
    }
    //@ end
    if (writes)
        write_column(args, outputs_of(args), slab, column, last_pivot.value_of(args.input, sum, args.length));
}

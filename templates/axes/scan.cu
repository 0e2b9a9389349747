// The scan down columns; rows are the case of one column. A block takes a tile of one strip, and each thread RUN
// consecutive rows of it. A tile is whole slabs where they fit, and then needs nothing from any other. A longer slab is
// cut into tiles, which blocks take by ticket.
//@ local is_staged = policy.variant == "staged"
//@ include(is_staged and "axes/staging.cu" or "axes/cells.cu")
//@ include("axes/runs.cu")
//@ include("axes/tree.cu")

constexpr bool IS_STAGED = $is_staged;

// How the rows are cut. A band is some whole slabs, and has `tiles` tiles for each strip. A line is one strip of a
// band.
struct tiling {
    u32 across, strips, tiles, tile_rows;
    position band_rows;
};

struct tile_place {
    u32 tile, line, strip, rows;
    position first_row;

    // Tickets go to the first tile of every line, and so on, so that few tiles wait for one that has just started.
    DEVICE tile_place(const segments_args &args, const tiling &cut, u32 number) {
        const position all_rows = (position)args.outer * (position)args.length / DEPTH;
        const u32 lines = cut.tiles > 1 ? quotient(gridDim.x, cut.tiles) : 0;
        tile = cut.tiles > 1 ? quotient(number, lines) : 0, line = number - tile * lines;
        const u32 band = quotient(line, cut.strips);
        const position band_end = min((band + 1) * cut.band_rows, all_rows);
        strip = line - band * cut.strips, first_row = band * cut.band_rows + (position)tile * cut.tile_rows;
        rows = min(band_end - min(first_row, band_end), (position)cut.tile_rows);
    }

    DEVICE u32 live_rows(u32 y) const {
        return min(rows - min(rows, y * RUN), RUN);
    }
};

// Starts a tile on its way to L2.
DEVICE void prefetch_tile(const segments_args &args, const tiling &cut, u32 number, u32 x, u32 y) {
    if (!HAS_ITEMS)
        return;
    const tile_place at(args, cut, number);
    //@ if is_staged then
    prefetcher to_l2;
    load_share(to_l2, args.input, at.first_row * inner_of(args), at.rows * inner_of(args));
    //@ else
    const own_columns own(args, at.strip, cut.across, x);
    const item *first = item_address(args.input, (at.first_row + y * RUN) * inner_of(args) + own.first);
    each_row<true>(first, inner_of(args), [&](u32 row, const item *cell) {
#pragma unroll
        for (u32 k = 0; k < COLUMNS; k += WIDTH)
            if (row < at.live_rows(y) && own.has(k))
                ptx_prefetch(cell + own.offset(k));
    });
    //@ end
}

//@ if not problem.inner_class then
//@ include("block/shuffle.cu")
// As the one below, for one column. `own_reach` is 0 for a thread whose rows start a slab, and else `reach`.
DEVICE cell scan_down(const cell &own, u32 own_reach, u32 reach, u32, u32) {
    inner::value through = own.values[0];
#pragma unroll
    for (u32 distance = 1; distance < 32; distance *= 2) {
        const inner::value earlier = shuffle_up(through, distance);
        if (distance <= min(lane(), own_reach))
            through = inner::combine(earlier, through);
    }
    const inner::value in_warp = shuffle_up(through, 1);
    if (lane() == 31)
        shared_cells[warp()].values[0] = through;
    __syncthreads();
    cell before;
#pragma unroll 1
    for (u32 earlier = (threadIdx.x - reach) / 32; earlier < warp(); earlier++)
        before.append(shared_cells[earlier]);
    if (reach && lane())
        before.values[0] = inner::combine(before.values[0], in_warp);
    if ($geometry.may_cut)
        __syncthreads();
    return before;
}
//@ else
// Gives each thread the cells of the `reach` threads above it, combined in order. No reach is greater than `most`.
DEVICE cell scan_down(const cell &own, u32, u32 reach, u32 most, u32 across) {
    cell before = own;
    u32 distance = 1;
#pragma unroll 1
    do {
        shared_cells[threadIdx.x] = before;
        __syncthreads();
        // The first round reads four threads' own cells, and each later one three windows that those have filled.
        cell found;
#pragma unroll
        for (u32 k = 4; k > 0; k--)
            if (distance == 1 ? k <= reach : k < 4 && k * distance < reach)
                found.append(cell(shared_cells[threadIdx.x - k * distance * across]));
        if (distance > 1)
            found.append(before);
        before = found, distance *= 4;
        __syncthreads();
    } while (distance < most);
    return before;
}
//@ end

KERNEL wt_scan_down(const __grid_constant__ segments_args args, u32 threads_across, u32 strips, u32 tiles,
                    u32 tile_rows, u64 band_rows) {
    __shared__ ticket held;
    const u32 across = $(problem.inner_class and "threads_across" or 1), down = small_quotient(THREADS, across);
    const u32 y = small_quotient(threadIdx.x, across), x = threadIdx.x - y * across;
    const tiling cut = {across, IS_STAGED ? 1 : strips, $(geometry.may_cut and "tiles" or 1), tile_rows,
                        (position)band_rows};
    const bool is_cut = cut.tiles > 1, has_heads = $geometry.may_join && !is_cut;
    open_operator(args.input);
    enter_kernel();

    const u64 drawn = is_cut && threadIdx.x == 0 ? draw_ticket(args.scratch) : 0;
    if (is_cut) {
        // Some block will draw this one's index, so that tile can travel while the ticket does.
        prefetch_tile(args, cut, blockIdx.x, x, y);
        if (threadIdx.x == 0)
            held = read_ticket(args.scratch, drawn, gridDim.x);
        __syncthreads();
    }
    const tile_place at(args, cut, is_cut ? held.number : blockIdx.x);

    const own_columns own(args, at.strip, across, x);
    const u32 live = own.has(0) ? at.live_rows(y) : 0;
    const position pitch = inner_of(args), origin = at.first_row * pitch,
                   offset = live ? y * RUN * pitch + own.first : 0;
    result *out = (result *)args.out + origin;
    loaded_cells loaded = {&args.input, own, origin + offset, pitch, live};
    //@ if is_staged then
    const item *items = stage_items(args.input, origin, at.rows * pitch) + offset;
    //@ else
    const item *items = item_address(args.input, origin + offset);
    //@ end
    loaded.load<!IS_STAGED>(items);

    const u32 length = has_heads ? (u32)args.length / DEPTH : down * RUN;
    const u32 behind = y * RUN - (has_heads ? small_quotient(y * RUN, length) * length : 0); // rows of the slab
    u32 heads = 0;
    for (u32 head = behind ? length - behind : 0; has_heads && head < RUN; head += length)
        heads |= 1u << head;
    const cell total = fold_open(loaded, heads);
    const u32 reach = (behind + RUN - 1) / RUN;
    cell before = scan_down(total, heads ? 0 : reach, reach, (length + RUN - 1) / RUN, across);
    if (is_cut) {
        cell through = before;
        through.append(total);
        const u64 line_words = across * BOX_WORDS<cell>;
        u64 *boxes = mailbox_words(args.scratch) + at.line * line_words + x * BOX_WORDS<cell>;
        const tile_tree tree = {boxes, quotient(gridDim.x, tiles) * line_words, at.tile, tiles, held.tag + 1, y, down,
                                across};
        cell earlier = tree.exchange(through);
        earlier.append(before), before = earlier;
    }

    const initial_value start(args.init);
#pragma unroll
    for (u32 k = 0; k < COLUMNS; k++)
        before.values[k] = inner::combine(start.init, before.values[k]);
    //@ if is_staged then
    // Reading the items again costs less than the registers that would hold them through an exchange.
    //@ if geometry.may_cut then
    loaded.load<false>(items);
    __syncthreads();
    //@ end
    if (live)
        write_rows(loaded, heads, at.tile == 0 && y == 0, start, before,
                   (result *)staged(dynamic_shared, out) + offset);
    store_results(out, at.rows * pitch);
    //@ else
    keep_packed(loaded);
    write_rows(loaded, heads, at.tile == 0 && y == 0, start, before, out + offset);
    //@ end
}

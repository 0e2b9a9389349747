// How a block scans one tile of a strip. Each thread takes RUN consecutive rows of it.
//@ local is_staged = policy.variant == "staged"
//@ include(is_staged and "axes/staging.cu" or "axes/cells.cu")
//@ include("axes/runs.cu")
//@ include("axes/parts.cu")

constexpr bool IS_STAGED = $is_staged, ONE_STRIP = $geometry.has_one_strip;

__shared__ room_for<cell, THREADS> shared_cells;

// How the rows are cut. A band is some whole slabs. A line here is one strip of one band, and has `tiles` tiles.
struct tiling {
    u32 strips, lines, tiles, tile_rows;
    position band_rows;
};

// A thread's place in a block of `across` by `down` threads. A thread that is left over has a `y` of `down`.
struct stand {
    u32 across, down, y, x;
};

struct tile_place {
    u32 line, tile, strip, rows;
    position first_row;

    DEVICE tile_place(const segments_args &args, const tiling &cut, u32 line, u32 tile) : line(line), tile(tile) {
        const position all_rows = (position)args.outer * (position)args.length / DEPTH;
        const u32 band = ONE_STRIP ? line : quotient(line, cut.strips);
        const position band_end = min((band + 1) * cut.band_rows, all_rows);
        strip = ONE_STRIP ? 0 : line - band * cut.strips;
        first_row = min(band * cut.band_rows + (position)tile * cut.tile_rows, band_end);
        rows = min(band_end - first_row, (position)cut.tile_rows);
    }

    DEVICE u32 live_rows(u32 y) const {
        return min(rows - min(rows, y * RUN), RUN);
    }
};

// Starts a tile on its way to L2.
DEVICE void prefetch_tile(const segments_args &args, const stand &own, const tile_place &at) {
    if (!HAS_ITEMS)
        return;
    //@ if is_staged then
    prefetcher to_l2;
    load_share(to_l2, args.input, at.first_row * inner_of(args), at.rows * inner_of(args));
    //@ else
    // A prefetch brings a line of 128 bytes. The threads of a row share out the lines of their RUN rows.
    const position column = (position)at.strip * own.across * COLUMNS;
    const u32 bytes = min(inner_of(args) - column, (position)own.across * COLUMNS) * sizeof(item);
    const u8 *first = (const u8 *)item_address(args.input, (at.first_row + own.y * RUN) * inner_of(args) + column);
#pragma unroll 1
    for (u32 k = own.x; k / RUN * 128 < bytes; k += own.across)
        if (k % RUN < at.live_rows(own.y))
            ptx_prefetch(first + (u64)(k % RUN * inner_of(args)) * sizeof(item) + k / RUN * 128);
    //@ end
}

//@ if geometry.across then
// As the other scan_down, by shuffles, where `across` is a constant. `own_reach` is 0 for a thread in whose rows a slab
// starts, and else `reach`.
DEVICE cell scan_down(const cell &own, u32 own_reach, u32 reach, u32, u32) {
    constexpr u32 ACROSS = $geometry.across, GROUP = ACROSS > 32 ? ACROSS : 32, LINES = GROUP / ACROSS;
    const u32 line = threadIdx.x % GROUP / ACROSS, x = threadIdx.x % ACROSS, group = threadIdx.x / GROUP;
    cell through = own;
#pragma unroll
    for (u32 distance = 1; distance < LINES; distance *= 2) {
        cell earlier = shuffle_up(through, distance * ACROSS);
        if (distance <= min(line, own_reach))
            earlier.append(through), through = earlier;
    }
    if (line == LINES - 1)
        shared_cells[group * ACROSS + x] = through;
    const cell in_group = LINES > 1 ? shuffle_up(through, ACROSS) : own;
    __syncthreads();
    const u32 first = (threadIdx.x / ACROSS - reach) / LINES;
    cell before = join_parts<cell, THREADS / GROUP, 32>(group - first,
                                                        [&](u32 k) { return shared_cells[(first + k) * ACROSS + x]; });
    if (reach && line)
        before.append(in_group);
    return before;
}
//@ else
// Gives each thread the cells of the `reach` threads above it, combined in order. No reach is greater than `most`. A
// barrier must come before the next use of shared_cells.
DEVICE cell scan_down(const cell &own, u32, u32 reach, u32 most, u32 across) {
    constexpr u32 FAN_IN = 8;
    // The `count` cells above the thread's own that lie `step` apart.
    const auto above = [&](u32 count, u32 step) {
        const u32 first = threadIdx.x - count * step;
        return join_parts<cell, FAN_IN, 64>(count, [&](u32 k) { return shared_cells[first + k * step]; });
    };
    shared_cells[threadIdx.x] = own;
    __syncthreads();
    cell before = above(min(reach, FAN_IN), across);
    // Each later round joins windows that the one before has filled.
#pragma unroll 1
    for (u32 bits = 3; 1u << bits < most; bits += 3) {
        __syncthreads();
        shared_cells[threadIdx.x] = before;
        __syncthreads();
        cell found = above(min((max(reach, 1u) - 1) >> bits, FAN_IN - 1), across << bits);
        found.append(before), before = found;
    }
    return before;
}
//@ end

// In a line of several tiles, the whole block calls `exchange`. The threads of the last row pass the tile's total, and
// all get that of the tiles before it. `turn` counts the block's tiles.
template <class Exchange>
DEVICE void scan_tile(const segments_args &args, const tiling &cut, const stand &own, const tile_place &at, u32 turn,
                      Exchange exchange) {
    const bool is_cut = $(cluster > 1) || cut.tiles > 1, has_heads = $geometry.may_join && !is_cut;
    const own_columns columns(args, at.strip, own.across, own.x);
    const u32 y = own.y, live = columns.has(0) ? at.live_rows(y) : 0;
    const position pitch = inner_of(args), origin = at.first_row * pitch,
                   offset = live ? y * RUN * pitch + columns.first : 0;
    result *out = (result *)args.out + origin;
    loaded_cells loaded = {&args.input, columns, origin + offset, pitch, live};
    //@ if is_staged then
    const item *items = stage_items(args.input, origin, at.rows * pitch, turn) + offset;
    //@ else
    const item *items = item_address(args.input, origin + offset);
    //@ end
    loaded.load<!IS_STAGED>(items);

    const u32 length = has_heads ? (u32)args.length / DEPTH : own.down * RUN;
    const u32 behind = y * RUN - (has_heads ? small_quotient(y * RUN, length) * length : 0); // rows of the slab
    u32 heads = 0;
    for (u32 head = behind ? length - behind : 0; has_heads && head < RUN; head += length)
        heads |= 1u << head;
    const cell total = fold_open(loaded, heads);
    const u32 reach = (behind + RUN - 1) / RUN;
    cell before = scan_down(total, heads ? 0 : reach, reach, (length + RUN - 1) / RUN, own.across);
    if (is_cut) {
        cell through = before;
        through.append(total);
        cell earlier = exchange(through);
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
    //@ else
    keep_packed(loaded);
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

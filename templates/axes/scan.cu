// The scan down columns; rows are the case of one column. A block takes a tile of one strip, and each thread RUN
// consecutive rows of it. A tile is whole slabs where they fit, and then needs nothing from any other. A longer slab is
// cut into tiles, which blocks take by ticket.
//@ local is_staged = policy.variant == "staged"
//@ include(is_staged and "axes/staging.cu" or "axes/cells.cu")
//@ include("axes/tree.cu")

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
    DEVICE tile_place(const tiling &cut, position all_rows, u32 number) {
        const u32 lines = cut.tiles > 1 ? gridDim.x / cut.tiles : 0;
        tile = cut.tiles > 1 ? number / lines : 0, line = number - tile * lines;
        const u32 band = cut.strips > 1 ? line / cut.strips : line;
        const position band_end = min((band + 1) * cut.band_rows, all_rows);
        strip = line - band * cut.strips, first_row = band * cut.band_rows + (position)tile * cut.tile_rows;
        rows = min(band_end - min(first_row, band_end), (position)cut.tile_rows);
    }

    DEVICE u32 live_rows(u32 y) const {
        return min(rows - min(rows, y * RUN), RUN);
    }
};

DEVICE position rows_of(const segments_args &args, u64 count) {
    return $(problem.inner_class and "args.outer * args.length" or "count");
}

// Starts a tile on its way to L2.
DEVICE void prefetch_tile(const segments_args &args, const tiling &cut, u32 number, u32 x, u32 y) {
    if (!HAS_ITEMS || number >= gridDim.x)
        return;
    const tile_place at(cut, rows_of(args, args.input.count), number);
    //@ if is_staged then
    prefetcher to_l2;
    load_share(to_l2, args.input, args.input.count, at.first_row * inner_of(args), at.rows * inner_of(args));
    //@ else
    const own_columns own(args, at.strip, cut.across, x);
    const item *first = item_address(args.input, (at.first_row + y * RUN) * inner_of(args) + own.first);
#pragma unroll
    for (u32 row = 0; row < RUN; row++)
#pragma unroll
        for (u32 k = 0; k < COLUMNS; k += WIDTH)
            if (row < at.live_rows(y) && own.has(k))
                ptx_prefetch(first + row * inner_of(args) + own.offset(k));
    //@ end
}

// Gives each thread the cells of the `reach` threads above it, combined in order. No reach is greater than `most`.
DEVICE cell scan_down(const cell &own, u32 reach, u32 most, u32 across) {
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
                found.append(shared_cells[threadIdx.x - k * distance * across]);
        if (distance > 1)
            found.append(before);
        before = found, distance *= 4;
        __syncthreads();
    } while (distance < most);
    return before;
}

// A thread's rows. Bit k of `heads` says that a slab starts at its row k.
struct run_down {
    const input_args &input;
    const own_columns &own;
    loaded_cells loaded;
    u32 heads;

    // The rows from the last head on.
    DEVICE cell fold() const {
        cell sum;
#pragma unroll
        for (u32 k = 0; k < COLUMNS; k++) {
            room_for<result, RUN> items;
            const u32 open = loaded.column(input, own, k, items) & 0 - (0x80000000u >> __clz(heads | 1));
            sum.values[k] = inner::fold_batch(items, open, [](u32) { return 0; });
        }
        return sum;
    }

    // `to` is the place of the first result.
    DEVICE void write(result *to, const initial_value &start, cell before) const {
#pragma unroll
        for (u32 piece = 0; piece < COLUMNS; piece += WIDTH) {
            run_of<WIDTH * sizeof(result)> results[RUN] = {};
#pragma unroll
            for (u32 k = piece; k < piece + WIDTH; k++) {
                room_for<result, RUN> items;
                const u32 valid = loaded.column(input, own, k, items);
                inner::value sum = inner::combine(start.init, before.values[k]);
#pragma unroll
                for (u32 row = 0; row < RUN; row++) {
                    sum = heads >> row & 1 ? start.init : sum;
                    const result without = heads >> row & 1 ? start.empty : inner::lower(sum);
                    if ((OPERATOR_IS_PURE && $(not problem.nullable)) || valid >> row & 1)
                        sum = inner::combine(sum, inner::lift(items[row], 0));
                    put_element(results[row].words, k - piece, $(problem.exclusive == 1) ? without : inner::lower(sum));
                }
            }
#pragma unroll
            for (u32 row = 0; row < RUN; row++)
                if (row < loaded.live && (piece == 0 || own.has(piece)))
                    store_piece(to + row * loaded.step + own.offset(piece), results[row]);
        }
    }

    static DEVICE void store_piece(result *to, const run_of<WIDTH * sizeof(result)> &results) {
        //@ if geometry.width > 1 then
        store_words(to, results);
        //@ else
        *to = bits_as<result>(results);
        //@ end
    }
};

KERNEL wt_scan_down(const __grid_constant__ segments_args args, u32 threads_across, u32 strips, u32 tiles,
                    u32 tile_rows, u64 band_rows) {
    constexpr u32 AHEAD = $geometry.prefetch_tiles;
    __shared__ ticket held;
    const u32 across = $(problem.inner_class and "threads_across" or 1);
    const tiling cut = {across, $(is_staged and 1 or "strips"), tiles, tile_rows, (position)band_rows};
    const u32 y = $(problem.inner_class and "small_quotient(threadIdx.x, across)" or "threadIdx.x"),
              x = threadIdx.x - y * across;
    const u32 down = $(problem.inner_class and "small_quotient(THREADS, across)" or "THREADS");
    const bool is_cut = tiles > 1;
    open_operator(args.input);
    enter_kernel();

    const u64 drawn = is_cut && threadIdx.x == 0 ? draw_ticket(args.scratch) : 0;
    const u64 count = input_count(args.input);
    const initial_value start(args.init);
    // Some block will draw this one's index, so that tile can travel while the ticket does.
    if (is_cut && (AHEAD == 0 || blockIdx.x < AHEAD))
        prefetch_tile(args, cut, blockIdx.x, x, y);
    if (AHEAD)
        prefetch_tile(args, cut, blockIdx.x + AHEAD, x, y);
    if (is_cut) {
        if (threadIdx.x == 0)
            held = read_ticket(args.scratch, drawn, gridDim.x);
        __syncthreads();
    }
    const tile_place at(cut, rows_of(args, count), is_cut ? held.number : blockIdx.x);
    if (!at.rows)
        return;

    const own_columns own(args, at.strip, across, x);
    const position pitch = inner_of(args), origin = at.first_row * pitch, offset = y * RUN * pitch + own.first;
    result *out = (result *)args.out + origin;
    //@ if is_staged then
    const item *items = stage_items(args.input, count, origin, at.rows * pitch);
    result *results = (result *)staged(dynamic_shared, out);
    //@ else
    const item *items = item_address(args.input, origin);
    result *results = out;
    //@ end
    const u32 live = own.has(0) ? at.live_rows(y) : 0;
    run_down run = {args.input, own, {items + offset, own, origin + offset, pitch, live}, at.tile == 0 && y == 0};

    const u32 length = is_cut ? 0 : args.length;
    const u32 behind = is_cut ? y * RUN : y * RUN - small_quotient(y * RUN, length) * length; // of the slab's rows
    for (u32 head = behind ? length - behind : 0; !is_cut && head < RUN; head += length)
        run.heads |= 1u << head;
    const cell total = run.fold();
    cell before = scan_down(total, (behind + RUN - 1) / RUN, is_cut ? down : (length + RUN - 1) / RUN, across);
    if (is_cut) {
        cell through = before;
        through.append(total);
        const u64 line_words = across * BOX_WORDS<cell>;
        u64 *boxes = mailbox_words(args.scratch) + at.line * line_words + x * BOX_WORDS<cell>;
        const tile_tree tree = {boxes, gridDim.x / tiles * line_words, at.tile, tiles, held.tag + 1, y, down, across};
        cell earlier = tree.exchange(through);
        earlier.append(before), before = earlier;
    }
    run.write(results + offset, start, before);
    //@ if is_staged then
    store_results(out, at.rows * pitch);
    //@ end
}

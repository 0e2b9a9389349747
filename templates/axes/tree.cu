// The driver of axes/scan.cu in which blocks take a long slab's tiles by ticket, and add their totals up in a fixed
// tree. The tiles of a strip form groups of RADIX, which form groups again, and the last tile of each posts its total.
// A tile's prefix is the earlier members of its group at every level, which it reads all at once.
//@ include("axes/tile.cu")

//@ local most_readers = math.min(threads // (geometry.across or 1), problem.inner_class and 16 or 32)
constexpr u32 RADIX = $radix, DIGIT_BITS = $(math.floor(math.log(radix, 2)));

struct tile_tree {
    const stand &own;
    u64 *boxes;  // the first of this thread's columns
    u64 spacing; // from the box of one node to that of the next
    u32 tile, tiles;

    DEVICE tile_tree(const scratch_args &scratch, const tiling &cut, const stand &own, const tile_place &at)
        : own(own), boxes(mailbox_words(scratch) + ((u64)at.line * own.across + own.x) * BOX_WORDS<cell>),
          spacing((u64)cut.lines * own.across * BOX_WORDS<cell>), tile(at.tile), tiles(cut.tiles) {}

    // Each level above 0 starts at an offset equal to its own size, so levels never overlap. Level 0 comes last.
    DEVICE u64 *box_of(u32 level, u32 node) const {
        return boxes + ((level ? tiles >> level * DIGIT_BITS : 2 * (tiles >> DIGIT_BITS)) + node) * spacing;
    }

    // Brings the boxes that the tile will fill into L2, or else their first readers would wait for memory.
    DEVICE void prefetch() const {
        if (own.y < 3 && tile < tiles - 1 && (tile + 1) % (1u << own.y * DIGIT_BITS) == 0)
            ptx_prefetch(box_of(own.y, tile >> own.y * DIGIT_BITS));
    }

    // Combines the earlier nodes from `level` up, as many at each level as its digit of `digits`. Every thread gets its
    // columns' totals.
    DEVICE cell gather(u32 level, u32 digits, u32 tag) const {
        constexpr u32 MOST_READERS = $most_readers;
        u32 count = 0;
        for (u32 rest = digits; rest; rest /= RADIX)
            count += rest % RADIX;
        constexpr u32 AT_ONCE = sizeof(cell) <= 8 ? 2 : 1;
        const u32 readers = min(own.down, MOST_READERS);
        const u32 each = $(geometry.across and "(count - 1) / readers" or "small_quotient(count - 1, readers)") + 1;
        const auto box_in = [&](u32 slot) {
            u32 back = count - min(slot, count - 1), found = level, node = tile >> level * DIGIT_BITS;
            for (; back > node % RADIX; found++, node /= RADIX)
                back -= node % RADIX;
            return box_of(found, node - back);
        };
        const cell share = collect_parts<cell, AT_ONCE>(own.y * each, min((own.y + 1) * each, count), tag, box_in);
        __syncthreads();
        shared_cells[threadIdx.x] = share;
        __syncthreads();
        const auto share_of_reader = [&](u32 k) { return shared_cells[k * own.across + own.x]; };
        return join_parts<cell, MOST_READERS, 32>(readers, share_of_reader);
    }

    // The threads of the last row pass the tile's total. All get that of the tiles before it.
    DEVICE cell exchange(cell total, u32 tag) const {
        cell before;
#pragma unroll 1
        for (u32 level = 0, node = tile;; level++, node /= RADIX) {
            if (own.y == own.down - 1 && tile < tiles - 1)
                post(box_of(level, node), total, tag);
            if (node == 0)
                return before;
            // A group's total must not wait for the groups before it.
            const bool ends_group = node % RADIX == RADIX - 1;
            cell earlier = gather(level, ends_group ? RADIX - 1 : node, tag), through = earlier;
            earlier.append(before), before = earlier;
            if (!ends_group)
                return before;
            through.append(total), total = through;
        }
    }
};

DEVICE void scan_tiles(const segments_args &args, const tiling &cut, const stand &own) {
    __shared__ ticket held;
    // Tickets go to the first tile of every line, then to the second, and so on, so that few tiles wait for one that
    // has just started.
    const auto place_of = [&](u32 number) {
        const u32 tile = cut.tiles > 1 ? quotient(number, cut.lines) : 0;
        return tile_place(args, cut, number - tile * cut.lines, tile);
    };
    const auto prefetch = [&](u32 number) {
        const tile_place at = place_of(number);
        prefetch_tile(args, own, at);
        tile_tree(args.scratch, cut, own, at).prefetch();
    };
    enter_kernel();
    if (cut.tiles > 1) {
        const u64 drawn = threadIdx.x == 0 ? draw_ticket(args.scratch) : 0;
        // Some block will get the tile numbered blockIdx.x, so prefetch that tile while the ticket is on its way.
        if ($(ahead == 0) || blockIdx.x < $(ahead * device.sm_count))
            prefetch(blockIdx.x);
        if (threadIdx.x == 0)
            held = read_ticket(args.scratch, drawn, gridDim.x);
        __syncthreads();
    }
    const tile_place at = place_of(cut.tiles > 1 ? held.number : blockIdx.x);
    scan_tile(args, cut, own, at, 0, [&](const cell &total) {
        if ($(ahead > 0) && blockIdx.x + $(ahead * device.sm_count) < gridDim.x)
            prefetch(blockIdx.x + $(ahead * device.sm_count));
        return tile_tree(args.scratch, cut, own, at).exchange(total, held.tag + 1);
    });
}

// The exchange between the tiles of one strip of a long slab, with a fixed grouping. Tiles form groups of RADIX, which
// form groups again, and the last tile of each posts its total. A tile's prefix is the earlier members of its group at
// every level, which it reads all at once.
//@ include("axes/down.cu")

constexpr u32 RADIX = $radix, DIGIT_BITS = $(math.floor(math.log(radix, 2)));

struct tile_tree {
    u64 *boxes;  // the first of this thread's columns
    u64 spacing; // from the box of one node to that of the next
    u32 tile, tiles, tag;
    u32 y, down, across;

    // Level 0 comes last, after the others have each been given twice their room.
    DEVICE u64 *box_of(u32 level, u32 node) const {
        return boxes + ((level ? tiles >> level * DIGIT_BITS : 2 * (tiles >> DIGIT_BITS)) + node) * spacing;
    }

    // The nodes from `level` up that `digits` counts, combined. Every thread gets its columns' totals.
    DEVICE cell gather(u32 level, u32 digits) const {
        u32 count = 0;
        for (u32 rest = digits; rest; rest /= RADIX)
            count += rest % RADIX;
        const cell sum =
            collect_down<$(policy.variant == "staged" and 32 or 16)>(count, y, down, across, tag, [&](u32 slot) {
                u32 back = count - slot, own = level, node = tile >> level * DIGIT_BITS;
                for (; back > node % RADIX; own++, node /= RADIX)
                    back -= node % RADIX;
                return box_of(own, node - back);
            });
        if (y == 0)
            shared_cells[threadIdx.x] = sum;
        __syncthreads();
        const cell found = shared_cells[threadIdx.x - y * across];
        __syncthreads();
        return found;
    }

    // The threads of the last row pass the tile's total. All get that of the tiles before it.
    DEVICE cell exchange(cell total) const {
        cell before;
#pragma unroll 1
        for (u32 level = 0, node = tile;; level++, node /= RADIX) {
            if (y == down - 1 && tile < tiles - 1)
                post(box_of(level, node), total, tag);
            if (node == 0)
                return before;
            // A group's total must not wait for the groups before it.
            const bool ends_group = node % RADIX == RADIX - 1;
            cell earlier = gather(level, ends_group ? RADIX - 1 : node), through = earlier;
            earlier.append(before), before = earlier;
            if (!ends_group)
                return before;
            through.append(total), total = through;
        }
    }
};

// Top-k from one read of the items, whatever they hold.
//
// The blocks of a segment build a pyramid: each node of a level is the best of some consecutive nodes of the level
// below, and the items are level 0. The best k nodes of a level lie under the best k of the level above, ties to the
// lowest position included. So the last block to finish descends from the top, and reads only what is under those.
//@ include("top/task.cu")
//@ include("top/descent.cu")

constexpr u32 PACK_BITS = wt::bits_for<PACK_ITEMS>;
constexpr u32 LEAF_VECTORS = $leaf, LEAF_BITS = wt::bits_for<LEAF_VECTORS> + PACK_BITS; // under a node of level 1
constexpr u32 MOST_FAN_BITS = wt::bits_for<$fan> + PACK_BITS, LEAST_FAN_BITS = PACK_BITS < 2 ? 2 : PACK_BITS;
constexpr u32 TOP_NODES = $top * PACK_ITEMS; // at most
constexpr u32 VECTORS = $vectors;

struct pyramid {
    extent items;
    item_bits *nodes;
    u32 height = 0, fan_bits = LEAST_FAN_BITS;

    // A segment's nodes lie where twice its first item's leaf would. They take under a third more than its own leaves.
    DEVICE pyramid(const top_args &args, item_bits *buffer, const segment &own) : items(extent_of(own)) {
        const u64 first = own.items - (const item_bits *)args.input.items;
        nodes = (buffer ? buffer : (item_bits *)args.scratch.plain) +
                shift_up(first, LEAF_BITS + PACK_BITS - 1) * PACK_ITEMS;
        if (own.length <= max(TOP_NODES, 8 * PACK_ITEMS << LEAF_BITS))
            return;
        const u32 bits = bit_length((shift_up(items.end, LEAF_BITS) - 1) / TOP_NODES);
        const u32 folds = divide_up(bits, MOST_FAN_BITS);
        height = 1 + folds;
        while (fan_bits * folds < bits)
            fan_bits++;
    }

    // How many items are under a node, as a power of two.
    DEVICE u32 span_bits(u32 level) const {
        return LEAF_BITS + (level - 1) * fan_bits;
    }

    DEVICE extent level_at(u32 level) const {
        item_bits *start = nodes;
        for (u32 below = 1; below < level; below++)
            start += shift_up(items.end, span_bits(below) + PACK_BITS) * PACK_ITEMS;
        return level ? extent{start, 0, shift_up(items.end, span_bits(level))} : items;
    }
};

// Writes the nodes above the vectors from `first` to `end`, of which each node has 2^fan_bits. A warp takes COUNT
// vectors for each lane at a time, all consecutive.
template <u32 COUNT>
DEVICE void fold(const extent &below, position first, position end, u32 fan_bits, item_bits *nodes) {
    const u32 lanes = min(1u << fan_bits, 32u), depth = (1u << fan_bits) / lanes;
#pragma unroll 1
    for (position start = first + warp() * 32 * COUNT; start < end; start += THREADS * COUNT) {
        const position mine = start + lane();
        pack packs[COUNT];
        if (USUALLY(start * PACK_ITEMS >= below.first && (start + 32 * COUNT) * PACK_ITEMS <= below.end)) {
#pragma unroll
            for (u32 j = 0; j < COUNT; j++)
                packs[j] = bits_as<pack>(ptx_load_once((const uint4 *)below.items + mine + 32 * j));
        } else {
#pragma unroll
            for (u32 j = 0; j < COUNT; j++)
                load_clipped(packs[j], below, mine + 32 * j);
        }
#pragma unroll
        for (u32 j = 0; j < COUNT; j++) {
            if (j % depth)
                packs[j] = better(packs[j], packs[j - (j > 0)]);
            if (j % depth != depth - 1)
                continue;
            const item_bits best = best_of_lanes(packs[j], lanes);
            const position vector = mine + 32 * (j + 1 - depth);
            if (lane() % lanes == 0 && vector < end)
                nodes[vector >> fan_bits] = best;
        }
    }
}

// Builds all the levels under some of the top's nodes.
DEVICE void build(const pyramid &built, position first_node, position end_node) {
    const u32 top_bits = built.span_bits(built.height);
    extent below = built.items;
#pragma unroll 1
    for (u32 level = 1; level <= built.height; level++) {
        const u32 bits = top_bits - (level > 1 ? built.span_bits(level - 1) : 0) - PACK_BITS;
        const position first = first_node << bits, end = min(end_node << bits, shift_up(below.end, PACK_BITS));
        const extent above = built.level_at(level);
        if (level == 1) {
            fold<VECTORS>(below, first, end, LEAF_BITS - PACK_BITS, (item_bits *)above.items);
        } else {
            __syncthreads();
            // What lies past the part's end is another block's, and may not be written yet.
            below.end = min(below.end, end * PACK_ITEMS);
            fold<1>(below, first, end, built.fan_bits - PACK_BITS, (item_bits *)above.items);
        }
        below = above;
    }
}

DEVICE void block_task(const top_args &args, item_bits *buffer, const task &job) {
    const pyramid built(args, buffer, job.own);
    descent down(kept_of(args, job.own));
    view seen = {built.level_at(built.height), 0, 0};
    const position top_nodes = seen.all.end;
    u32 parts = 1;
    if (built.height) {
        const u32 each = job.parts > 1 ? divide_up((u32)top_nodes, job.parts) : top_nodes;
        if (job.part * each >= top_nodes)
            return;
        build(built, job.part * each, min((position)(job.part + 1) * each, top_nodes));
        parts = job.parts > 1 ? divide_up((u32)top_nodes, each) : 1;
    } else if (job.part) {
        return;
    }
    if (parts == 1)
        __syncthreads();
    else if (!arrives_last(zeroed_of<u32>(args, job), parts))
        return;

    // The two lists take turns, so that the items' is the one that the sort leaves alone.
    const u32 room = min(down.kept + down.kept / 2 + 32, LIST);
    u32 count = 0;
    bool crowded = false;
    seen.vectors = job.own.length ? shift_up(top_nodes, PACK_BITS) : 0;
#pragma unroll 1
    for (u32 level = built.height;; level--) {
        position *list = level % 2 ? (position *)(descent::bins() + BINS) : final_list();
        const bool is_top = level == built.height;
        count = down.pick(seen, list, room, is_top ? top_nodes - seen.all.first > room : crowded, crowded);
        if (!level)
            break;
        const u32 fan_bits = (level > 1 ? built.fan_bits : LEAF_BITS) - PACK_BITS;
        seen = {built.level_at(level - 1), 0, count << fan_bits, list, fan_bits};
    }
    sort_listed(built.items.items, final_list(), count, [&](u32 place, const entry &one) {
        if (place < down.kept)
            write_kept(args, job.own, place, one.at - built.items.first);
    });
    write_padding(args, job.own, threadIdx.x, THREADS);
}
//@ include("top/tasks.cu")

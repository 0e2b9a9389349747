// The variant `pyramid`: top-k from one read of the items, whatever their values.
//
// The blocks of a segment build a pyramid: each node of a level is the best of some consecutive nodes of the level
// below, and the items are level 0. The best k nodes of a level lie under the best k of the level above, ties to the
// lowest position included. So the last block to finish descends from the top, and reads only what is under those.
//@ include("top/task.cu")
//@ include("top/descent.cu")

constexpr u32 PACK_BITS = wt::bits_for<PACK_ITEMS>;
constexpr u32 LEAF_VECTORS = $leaf, LEAF_BITS = wt::bits_for<LEAF_VECTORS> + PACK_BITS; // under a node of level 1
constexpr u32 MOST_FAN_BITS = wt::bits_for<$fan> + PACK_BITS, LEAST_FAN_BITS = PACK_BITS + 1;
constexpr u32 TOP_NODES = $top * PACK_ITEMS; // at most
constexpr u32 VECTORS = $vectors;

struct pyramid {
    extent items;
    item_bits *nodes;
    u32 height = 0, fan_bits = LEAST_FAN_BITS;

    // There is room for two nodes for each leaf of the whole array, and a segment uses the room of its own items. All
    // its levels together have under 4/3 of a node for each leaf.
    DEVICE pyramid(const top_args &args, item_bits *buffer, const segment &own) : items(extent_of(own)) {
        const u64 first = own.items - (const item_bits *)args.input.items;
        nodes = (buffer ? buffer : (item_bits *)args.scratch.plain) +
                shift_up(first, LEAF_BITS + PACK_BITS - 1) * PACK_ITEMS;
        if (own.length <= max(TOP_NODES, 8 * PACK_ITEMS << LEAF_BITS))
            return;
        // The leaves outnumber the top's nodes by 2^bits, and each level between them has the same fan-in.
        const u32 bits = bit_width((shift_up(items.end, LEAF_BITS) - 1) / TOP_NODES);
        const u32 folds = ceil_div(bits, MOST_FAN_BITS);
        height = 1 + folds;
        while (fan_bits * folds < bits)
            fan_bits++;
    }

    // How many items are under a node, as a power of two.
    DEVICE u32 span_bits(u32 level) const {
        return LEAF_BITS + (level - 1) * fan_bits;
    }

    // Levels above the items are filled up to whole vectors with padding.
    DEVICE extent level_at(u32 level) const {
        extent found = items;
        item_bits *start = nodes;
#pragma unroll 1
        for (u32 up = 1; up <= level; up++) {
            found = {start, 0, shift_up(items.end, span_bits(up) + PACK_BITS) * PACK_ITEMS};
            start += found.end;
        }
        return found;
    }
};

// Writes the nodes from `first` to `end`, each of which is above 2^fan_bits vectors. A warp takes COUNT vectors for
// each lane at a time, all consecutive.
template <u32 COUNT>
DEVICE void fold(const extent &below, item_bits *nodes, position first, position end, u32 fan_bits) {
    const u32 lanes = min(1u << fan_bits, 32u), depth = COUNT > 1 ? (1u << fan_bits) / lanes : 1;
    end <<= fan_bits;
#pragma unroll 1
    for (position start = (first << fan_bits) + uniform_warp() * 32 * COUNT; start < end; start += THREADS * COUNT) {
        pack packs[COUNT];
        position vectors[COUNT];
#pragma unroll
        for (u32 j = 0; j < COUNT; j++)
            vectors[j] = start + lane() + 32 * j < end ? start + lane() + 32 * j : NO_VECTOR;
        below.load<true>(packs, vectors);
#pragma unroll
        for (u32 j = 0; j < COUNT; j++) {
            if (j % depth)
                packs[j] = better(packs[j], packs[j - (j > 0)]);
            if (j % depth != depth - 1)
                continue;
            const item_bits best = best_of_lanes(packs[j], lanes);
            if (lane() % lanes == 0 && vectors[j] != NO_VECTOR)
                nodes[vectors[j] >> fan_bits] = best;
        }
    }
}

// Builds all the levels under a part's share of the top.
DEVICE void build(const pyramid &built, const task &job) {
    const u32 top_bits = built.span_bits(built.height), top_nodes = shift_up(built.items.end, top_bits);
    const f32 each = __fdividef(top_nodes, job.parts);
    const position first = __float2uint_rn(job.part * each);
    const position end = job.part + 1 < job.parts ? __float2uint_rn((job.part + 1) * each) : top_nodes + PACK_ITEMS;
    extent below = built.items, above = built.level_at(1);
    u32 bits = top_bits - LEAF_BITS;
    fold<VECTORS>(below, (item_bits *)above.items, first << bits, min(end << bits, above.end), LEAF_BITS - PACK_BITS);
#pragma unroll 1
    for (u32 level = 2; level <= built.height; level++) {
        below = above, above = built.level_at(level), bits -= built.fan_bits;
        __syncthreads();
        fold<1>(below, (item_bits *)above.items, first << bits, min(end << bits, above.end),
                built.fan_bits - PACK_BITS);
    }
}

DEVICE void block_task(const top_args &args, item_bits *buffer, const task &job) {
    const pyramid built(args, buffer, job.own);
    descent down(kept_of(args, job.own));
    if (built.height)
        build(built, job);
    else if (job.part)
        return;
    if (job.parts == 1 || !built.height)
        __syncthreads();
    else if (!arrives_last(zeroed_of<u32>(args, job), job.parts))
        return;

    // Levels alternate between two lists, so that level 0 uses final_list(), which the sort leaves alone.
    const u32 room = min(down.kept + down.kept / 2 + 32, LIST);
    view seen = {built.level_at(built.height), 0, 0, final_list()};
    seen.vectors = shift_up(seen.all.end, PACK_BITS);
    u32 count = 0;
#pragma unroll 1
    for (u32 level = built.height;; level--) {
        position *list = level % 2 ? (position *)(descent::bins() + BINS) : final_list();
        count = down.pick(seen, list, room, level == built.height && seen.all.end - seen.all.first > room);
        if (!level)
            break;
        const u32 fan_bits = level > 1 ? built.fan_bits : LEAF_BITS;
        down.step_down(fan_bits);
        seen = {built.level_at(level - 1), 0, count << (fan_bits - PACK_BITS), list, fan_bits - PACK_BITS};
    }
    sort_listed(built.items.items, final_list(), count, down.kept, [&](u32 place, const entry &one) {
        if (place < down.kept)
            write_kept(args, job.own, place, one.at - built.items.first);
    });
    write_padding(args, job.own, threadIdx.x, THREADS);
}
//@ include("top/tasks.cu")

// Scatters each giant into its bins, in three kernels: count each chunk's items by bin, scan the counts, and move the
// items. A chunk is consecutive tiles of one giant, which one block counts. The bins are those of the giant's
// splitters, or in the variant `digits` those of the digit `stage`.
//@ include("sort/split.cu")

//@ if geometry.passes then
constexpr u32 PASSES = $geometry.passes, PASS_BITS = ORDINAL_BITS / PASSES;

struct bin_search {
    struct finder {
        u32 shift;

        template <u32 ITEMS> DEVICE void find(const item_bits (&loaded)[ITEMS], u32 (&slots)[ITEMS]) const {
#pragma unroll
            for (u32 k = 0; k < ITEMS; k++)
                slots[k] = (u32)(ordinal_of(loaded[k]) >> shift) % (1u << PASS_BITS) * 4;
        }
    };
};

DEVICE u32 bins_of(const work &, u32) {
    return 1u << PASS_BITS;
}

DEVICE bin_search::finder prepare_search(bin_search &, const work &, u32, u32 pass) {
    __syncthreads();
    return {pass * PASS_BITS};
}

// The passes go back and forth between the buffer and the output, where the last one ends.
DEVICE source target_of(const sort_args &args, const work &left, u32 pass) {
    const columns<out_index> out = output_of(args);
    if ((PASSES - pass) % 2 == 0)
        return left.buffer;
    return {out.keys ? out.keys : left.spare_keys, out.values, (carried_index *)out.indices};
}
//@ else
//@ include("sort/search.cu")
constexpr u32 PASSES = 0;

DEVICE u32 bins_of(const work &left, u32 giant) {
    return left.splitters[giant].chosen.bins;
}

DEVICE bin_search::finder prepare_search(bin_search &room, const work &left, u32 giant, u32) {
    return room.prepare(left.splitters[giant].lasts, left.splitters[giant].scale, left.splitters[giant].chosen);
}

DEVICE source target_of(const sort_args &, const work &left, u32) {
    return left.buffer;
}
//@ end

DEVICE source source_of(const sort_args &args, const work &left, u32 pass) {
    return PASSES && pass ? target_of(args, left, pass - 1) : input_of(args);
}

constexpr u32 OWN_BINS = ranker<BINS>::OWN_BINS;

// Calls `visit(k, bin)` for the thread's own bins, among those that are used.
template <class Visit> DEVICE void each_own_bin(u32 bins, Visit visit) {
#pragma unroll
    for (u32 k = 0; k < OWN_BINS; k++)
        if (threadIdx.x * OWN_BINS + k < bins)
            visit(k, threadIdx.x * OWN_BINS + k);
}

DEVICE u32 chunk_count(const sort_args &args, const work &left) {
    return BY_OFFSETS ? left.lengths->chunks : (u32)args.segments * chunks_of(args, left, 0);
}

DEVICE u32 giant_of_chunk(const sort_args &args, const work &left, u32 chunk) {
    return BY_OFFSETS ? left.chunk_giants[chunk] : chunk / chunks_of(args, left, 0);
}

DEVICE u32 items_in_tile(const range &whole, u32 tile) {
    const u64 before = (u64)tile * TILE;
    return before < whole.count ? (u32)min(whole.count - (position)before, (position)TILE) : 0;
}

struct count_room {
    bin_search search;
    u32 counts[2][BINS + 1]; // tiles alternate between the two; the last bin takes the padding
};

DEVICE void count_tile(const item_bits *keys, u32 count, const bin_search::finder &search, u32 *counts) {
    constexpr u32 BATCH = TILE_ITEMS % 16 == 0 ? 16 : TILE_ITEMS % 8 == 0 ? 8 : TILE_ITEMS;
#pragma unroll 1
    for (u32 first = threadIdx.x; first - threadIdx.x < count; first += BATCH * THREADS) {
        item_bits loaded[BATCH];
        u32 slots[BATCH];
#pragma unroll
        for (u32 k = 0; k < BATCH; k++)
            loaded[k] = keys[min(first + k * THREADS, count - 1)];
        search.find(loaded, slots);
        if (RARELY(count < TILE)) {
#pragma unroll
            for (u32 k = 0; k < BATCH; k++)
                slots[k] = first + k * THREADS < count ? slots[k] : 4 * BINS;
        }
#pragma unroll
        for (u32 k = 0; k < BATCH; k++)
            atomicAdd((u32 *)((u8 *)counts + slots[k]), 1);
    }
}

extern "C" __global__ void __launch_bounds__(THREADS, $geometry.count_blocks) wt_sort_count(WORK_PARAMETERS) {
    count_room &room = shared_room<count_room, $geometry.shared.count>();
    const work left = WORK;
    enter_kernel();
    if (blockIdx.x >= chunk_count(args, left))
        return;
    const u32 giant = giant_of_chunk(args, left, blockIdx.x);
    const giant_record own = giant_at(args, left, giant);
    if (!own.whole.count)
        return;
    const item_bits *from = source_of(args, left, (u32)stage).keys + own.whole.start;
    const u32 bins = bins_of(left, giant), first = (blockIdx.x - own.first_chunk) * left.chunk_tiles;
    const auto prefetch = [&](u32 tile) {
        if (tile < first + left.chunk_tiles)
            prefetch_lines<sizeof(item_bits)>(from + (u64)tile * TILE, items_in_tile(own.whole, tile));
    };
    prefetch(first);
    each_own_bin(bins, [&](u32, u32 bin) { room.counts[0][bin] = room.counts[1][bin] = 0; });
    const bin_search::finder search = prepare_search(room.search, left, giant, (u32)stage);

    u32 counted[OWN_BINS] = {};
    for (u32 tile = first; tile < first + left.chunk_tiles && items_in_tile(own.whole, tile); tile++) {
        u32 *const counts = room.counts[tile % 2];
        count_tile(from + (u64)tile * TILE, items_in_tile(own.whole, tile), search, counts);
        prefetch(tile + 1);
        __syncthreads();
        each_own_bin(bins, [&](u32 k, u32 bin) {
            left.tile_counts[(u64)(own.first_tile + tile) * BINS + bin] = counted[k];
            counted[k] += counts[bin];
            counts[bin] = 0;
        });
    }
    each_own_bin(bins, [&](u32 k, u32 bin) { left.chunk_counts[(u64)blockIdx.x * BINS + bin] = counted[k]; });
}

// A warp takes one bin of one giant, and each of its lanes some consecutive chunks.
KERNEL wt_sort_add_up(WORK_PARAMETERS) {
    constexpr u32 BATCH = 16;
    const work left = WORK;
    enter_kernel();
    const u64 turns = (u64)giant_count(args, left) * BINS;
    for (u64 turn = (u64)warp() * gridDim.x + blockIdx.x; turn < turns; turn += (u64)gridDim.x * WARPS) {
        const u32 giant = (u32)(turn / BINS), bin = turn % BINS;
        const giant_record own = giant_at(args, left, giant);
        if (!own.whole.count || bin >= bins_of(left, giant))
            continue;
        const u32 chunks = chunks_of(args, left, own.whole.count);
        position total = 0;
        for (u32 first = lane() * BATCH; first - lane() * BATCH < chunks; first += 32 * BATCH) {
            position *const counts = left.chunk_counts + ((u64)own.first_chunk + min(first, chunks - 1)) * BINS + bin;
            position counted[BATCH], sum = 0;
#pragma unroll
            for (u32 k = 0; k < BATCH; k++)
                sum += counted[k] = first + k < chunks ? counts[k * BINS] : 0;
            const position through = sum_through_lane(sum);
            position before = total + through - sum;
#pragma unroll
            for (u32 k = 0; k < BATCH; k++) {
                if (first + k < chunks)
                    counts[k * BINS] = before;
                before += counted[k];
            }
            total += wt::shuffle(through, 31);
        }
        if (lane() == 0)
            left.totals[turn] = total;
    }
}

struct scatter_room {
    tile_split<true> split;
    bin_search search;
    position starts[BINS]; // of the giant's buckets
    block_sums<position> sums;
};

DEVICE void find_starts(scatter_room &room, u32 bins, const position *totals) {
    position counts[OWN_BINS] = {}, sum = 0;
    each_own_bin(bins, [&](u32 k, u32 bin) { sum += counts[k] = totals[bin]; });
    position start = room.sums.before(sum);
    each_own_bin(bins, [&](u32 k, u32 bin) {
        room.starts[bin] = start;
        start += counts[k];
    });
}

// Finding the keys' bins again costs less than moving the bins with them.
DEVICE void write_bare(const scatter_room &room, const bin_search::finder &search, const share<TILE_ITEMS> &mine,
                       item_bits *to) {
    item_bits sorted[TILE_ITEMS] = {};
    u32 slots[TILE_ITEMS];
    mine.each([&](u32 k, u32 i) { sorted[k] = room.split.keys[i]; });
    search.find(sorted, slots);
    mine.each([&](u32 k, u32) { slots[k] = (u32)room.split.move_of(slots[k]); });
    mine.each([&](u32 k, u32 i) {
        if (mine.is_real(k))
            to[slots[k] + i] = sorted[k];
    });
}

// Tiles are dealt to the blocks in turn, so that blocks which run at the same time write next to each other.
KERNEL wt_sort_scatter(WORK_PARAMETERS) {
    scatter_room &room = shared_room<scatter_room, $geometry.shared.scatter>();
    const work left = WORK;
    enter_kernel();
    const u32 pass = (u32)stage, turns = chunk_count(args, left) * left.chunk_tiles;
    const bool writes_keys = !PASSES || pass + 1 != PASSES || args.out;
    for (u32 turn = blockIdx.x; turn < turns;) {
        const u32 giant = giant_of_chunk(args, left, turn / left.chunk_tiles);
        const giant_record own = giant_at(args, left, giant);
        u32 tile = turn - own.first_chunk * left.chunk_tiles;
        if (!items_in_tile(own.whole, tile)) {
            turn += gridDim.x;
            continue;
        }
        const source from = advanced(source_of(args, left, pass), own.whole.start);
        const source to = advanced<!HAS_PAYLOAD>(target_of(args, left, pass), own.whole.start);
        const u32 bins = bins_of(left, giant);
        prefetch_lines<sizeof(item_bits)>(from.keys + (u64)tile * TILE, items_in_tile(own.whole, tile));
        find_starts(room, bins, left.totals + (u64)giant * BINS);
        const bin_search::finder search = prepare_search(room.search, left, giant, pass);

        for (; items_in_tile(own.whole, tile); tile += gridDim.x, turn += gridDim.x) {
            const source at = advanced(from, (u64)tile * TILE);
            const share<TILE_ITEMS> mine(items_in_tile(own.whole, tile));
            item_bits loaded[TILE_ITEMS];
            u32 slots[TILE_ITEMS];
            load_tile(at.keys, mine, loaded);
            position earlier[OWN_BINS] = {};
            each_own_bin(bins, [&](u32 k, u32 bin) {
                earlier[k] = left.chunk_counts[(u64)(own.first_chunk + tile / left.chunk_tiles) * BINS + bin] +
                             left.tile_counts[(u64)(own.first_tile + tile) * BINS + bin];
            });
            prefetch_tile_payload(at, mine.count);
            if (const u32 next = items_in_tile(own.whole, tile + gridDim.x)) {
                prefetch_lines<sizeof(item_bits)>(at.keys + (u64)gridDim.x * TILE, next);
                prefetch_lines<sizeof(u32)>(left.tile_counts + (u64)(own.first_tile + tile + gridDim.x) * BINS, bins);
            }
            room.split.ranks.clear();
            __syncthreads();
            search.find(loaded, slots);
            each_own_bin(bins, [&](u32 k, u32 bin) { room.split.moves[bin] = room.starts[bin] + earlier[k]; });
            room.split.arrange(mine, loaded, slots, bins,
                               [&](u32 bin, u32 start, u32) { room.split.moves[bin] -= start; });
            if (SPLITS_STABLY)
                room.split.write(at, to, mine, (position)tile * TILE, writes_keys);
            else
                write_bare(room, search, mine, to.keys);
        }
    }
}

// Visits every item once, over the whole grid, for kernels to which order does not matter. Aligned packs go to
// `on_pack(pack, index)`, in rising order within a thread, and the items around them to `on_item(item, index)`. Every
// thread calls `on_start()` before either, where possible while its first loads are on their way. In problems with
// rows, a pack that is partly outside a row goes to `on_end(pack, index, valid)`, with a bit of `valid` for each item
// inside.
//
// The policy gives `vectors`, the packs that a thread has in flight, and `early_tiles`. With the geometry's `overlap`,
// the next tile loads while this one is visited, which suits kernels that do much work on each pack. With `slices`,
// that many neighbouring clusters visit the same items. Each channel of a pixel is an item here.
//@ include("common/input.cu")
//@ include("block/pack.cu")

constexpr u32 VECTORS = $vectors;
constexpr u32 TILE_PACKS = THREADS * VECTORS;
constexpr u32 CHANNELS = $(problem.channels or 1), SLICES = $(policy.slices or 1), CLUSTER = $(geometry.cluster or 1);

// The blocks that share the items out, and this block's place among them.
DEVICE u32 walkers() {
    return grid_blocks() / SLICES;
}

DEVICE u32 walker() {
    return block_index() / (SLICES * CLUSTER) * CLUSTER + block_index() % CLUSTER;
}

constexpr u32 PACK_BYTES = PACK_ITEMS * sizeof(item);

//@ local prefetches = early_tiles > 0 and not problem.rows and not problem.device_count and not problem.no_in
//@ if prefetches then include("arch/bulk.cu") end

// Starts the block's first tiles on their way to L2. Before enter_kernel(), this overlaps the end of the kernel before.
DEVICE void prefetch_walk(const input_args &input) {
    //@ if prefetches then
    if (threadIdx.x != THREADS - 32)
        return;
    constexpr u32 TILE_BYTES = TILE_PACKS * PACK_BYTES;
    const u8 *items = (const u8 *)input.items;
    const u32 skip = (0 - (u32)(u64)items) % 16;
    u64 offset = skip + (u64)walker() * TILE_BYTES;
#pragma unroll 1
    for (u32 tile = 0; tile < $early_tiles; tile++, offset += (u64)walkers() * TILE_BYTES) {
        const i64 left = input.count * CHANNELS * sizeof(item) - offset;
        if (left < 16)
            break;
        ptx_bulk_prefetch(items + offset, (u32)min(left, (i64)TILE_BYTES) & ~15u);
    }
    //@ end
}

struct do_nothing {
    DEVICE void operator()() const {}
};

//@ if problem.rows then
namespace gapless {
//@ end
template <class OnPack, class OnItem, class OnStart = do_nothing, class OnEnd = do_nothing>
DEVICE void walk(const input_args &input, u64 count, OnPack on_pack, OnItem on_item, OnStart on_start = {},
                 OnEnd = {}) {
    const item *items = (const item *)input.items;
    const bool ragged = PACK_ITEMS > 1 && ((u32)(u64)items | (u32)count * (u32)sizeof(item)) % PACK_ALIGN;
    u32 head = 0;
    u64 peeled_index = count;
    words_of<item> peeled = {};

    // The first block takes the peeled items, which lie outside the aligned packs at both ends. They load beside the
    // first tile, not after the last.
    if (RARELY(ragged)) {
        head = min((u64)items_before_pack(items), count);
        if (walker() == 0)
            peeled_index = threadIdx.x < head ? threadIdx.x : threadIdx.x + (count - head) / PACK_ITEMS * PACK_ITEMS;
        if (peeled_index < count)
            peeled = to_words(load_item(items + peeled_index));
    }

    const u64 packs = (count - head) / PACK_ITEMS;
    const u64 start = (u64)walker() * TILE_PACKS, stride = (u64)walkers() * TILE_PACKS;
    //@ if geometry.overlap then
    pack coming[VECTORS] = {};
    u64 next = start + threadIdx.x;
    const auto load_coming = [&] {
        const u32 left = next < packs ? min(packs - next, (u64)TILE_PACKS) : 0;
#pragma unroll
        for (u32 k = 0; k < VECTORS; k++)
            if (k * THREADS < left)
                coming[k] = load_pack(items + head + next * PACK_ITEMS + k * THREADS * PACK_ITEMS);
        return left;
    };
    u32 left = load_coming();
    on_start();

#pragma unroll 1
    while (left) {
        pack loaded[VECTORS];
        memcpy(loaded, coming, sizeof loaded);
        const u64 index = head + next * PACK_ITEMS;
        next += stride;
        const u32 left_next = load_coming();
#pragma unroll
        for (u32 k = 0; k < VECTORS; k++)
            if (k * THREADS < left)
                on_pack(loaded[k], index + k * THREADS * PACK_ITEMS);
        left = left_next;
    }
    //@ else
    on_start();
    const auto visit_tile = [&](u64 first, u32 tile_packs) {
        const u64 index = head + (first + threadIdx.x) * PACK_ITEMS;
        const item *own = items + head + (first + threadIdx.x) * PACK_ITEMS;
        pack loaded[VECTORS] = {};
#pragma unroll
        for (u32 k = 0; k < VECTORS; k++)
            if (tile_packs == TILE_PACKS || threadIdx.x + k * THREADS < tile_packs)
                loaded[k] = load_pack(own + k * THREADS * PACK_ITEMS);
#pragma unroll
        for (u32 k = 0; k < VECTORS; k++)
            if (tile_packs == TILE_PACKS || threadIdx.x + k * THREADS < tile_packs)
                on_pack(loaded[k], index + k * THREADS * PACK_ITEMS);
    };
    u64 first = start;
#pragma unroll 1
    for (; first + TILE_PACKS <= packs; first += stride)
        visit_tile(first, TILE_PACKS);
    if (first < packs)
        visit_tile(first, (u32)(packs - first) % TILE_PACKS);
    //@ end

    if (RARELY(ragged) && peeled_index < count) {
        hold_until_here(peeled.words[0]);
        on_item(bits_as<item>(peeled), peeled_index);
    }
}
//@ if problem.rows then
} // namespace gapless
//@ include("block/walk_rows.cu")
//@ end

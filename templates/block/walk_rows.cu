// block/walk.cu's walk, over rows with gaps between them. A row is read as the aligned vectors that it touches. Only
// the few items whose vectors stick out of the whole input are read one by one.
// `on_end` is required. It may also get a whole vector, or, unless it needs indices, one with no valid item.
//@ include("block/walk_gaps.cu")
//@ include("block/row_vectors.cu")

DEVICE bool has_ragged_rows(const input_args &input, u64 count) {
    return PACK_ITEMS > 1 && ((u64)input.items | input.row_stride | (input.row_length | count) * sizeof(item)) % 16;
}

// Every vector that a row touches, in one pass.
template <class OnPack, class OnEnd>
DEVICE void walk_inside(const input_args &input, u64 count, OnPack on_pack, OnEnd on_end) {
    const bool is_ragged = has_ragged_rows(input, count);
    const u32 spare = is_ragged ? 2 * (PACK_ITEMS - 1) : 0;
    walk_vectors(input, count, (input.row_length + spare) / PACK_ITEMS, [&](const row_vector &next) {
        // Masking every vector costs less than a warp that diverges, unless the code for whole vectors is much simpler.
        if (PACKS_ARE_HEAVY ? !is_ragged && next.valid : NEEDS_INDICES && next.valid == ALL_ITEMS)
            on_pack(next.items, next.first_index);
        else if (!(PACKS_ARE_HEAVY || NEEDS_INDICES) || next.valid)
            on_end(next.items, next.first_index, next.valid);
    });
}

// The first block takes the items at both ends whose vectors are not inside. They load beside its first vectors.
template <class OnPack, class OnItem, class OnEnd>
DEVICE void walk_rows(const input_args &input, u64 count, OnPack on_pack, OnItem on_item, OnEnd on_end) {
    const u64 index = threadIdx.x < PACK_ITEMS ? threadIdx.x : count - 2 * PACK_ITEMS + threadIdx.x;
    bool is_peeled = false;
    words_of<item> peeled = {};
    if (RARELY(walker() == 0 && index < count && has_ragged_rows(input, count))) {
        const item *address = item_address(input, index);
        is_peeled = !is_inside(index - place_in_vector((u64)address), count);
        peeled = to_words(load_item(address));
    }
    walk_inside(input, count, on_pack, on_end);
    if (RARELY(is_peeled)) {
        hold_until_here(peeled.words[0]);
        on_item(bits_as<item>(peeled), index);
    }
}

// With no more than a few items for each thread, the shortest code is the fastest.
template <class OnItem> DEVICE void walk_singly(const input_args &input, u32 count, OnItem on_item) {
    const u32 length = min(input.row_length, (u64)count), first = walker() * THREADS + threadIdx.x;
    if (first >= count)
        return;
    // With a condition on each load, the compiler waits for the first before it starts the rest.
    words_of<item> loaded[VECTORS];
#pragma unroll
    for (u32 k = 0; k < VECTORS; k++) {
        const u32 at = min(first + k * walkers() * THREADS, count - 1);
        loaded[k] =
            to_words(load_item((const item *)((const u8 *)input.items + at / length * input.row_stride) + at % length));
    }
#pragma unroll
    for (u32 k = 0, at = first; k < VECTORS; k++, at += walkers() * THREADS) {
        hold_until_here(loaded[k].words[0]);
        if (at < count)
            on_item(bits_as<item>(loaded[k]), at);
    }
}

template <class OnPack, class OnItem, class OnStart, class OnEnd>
DEVICE void walk(const input_args &input, u64 count, OnPack on_pack, OnItem on_item, OnStart on_start, OnEnd on_end) {
    on_start();
    if (count <= walkers() * TILE_PACKS)
        walk_singly(input, count, on_item);
    else if (has_narrow_gaps(input))
        walk_over_gaps(input, count, on_pack, on_item, on_end);
    else
        walk_rows(input, count, on_pack, on_item, on_end);
}

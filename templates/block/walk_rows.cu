// block/walk.cu's walk, over rows with gaps between them.
//@ include("block/walk_gaps.cu")

// A thread's place in a grid of `width` columns, which moves on by a whole launch's threads with no division.
struct cursor {
    u64 row, column, width;
    u32 row_step, column_step;

    DEVICE cursor(u64 columns) : width(columns) {
        const u32 first = walker() * THREADS + threadIdx.x, step = walkers() * THREADS;
        const u32 divisor = min(width, 0xffffffffull);
        row = first / divisor, column = first % divisor, row_step = step / divisor, column_step = step % divisor;
    }

    DEVICE void advance() {
        row += row_step, column += column_step;
        if (column >= width)
            row++, column -= width;
    }
};

// One row: its first index, its items, and how they split into a head, packs and a tail.
struct row_span {
    const item *items;
    u64 index, length, head, packs;

    DEVICE row_span(const input_args &input, u64 count, u64 row) {
        index = row * input.row_length;
        length = index < count ? min(input.row_length, count - index) : 0;
        items = (const item *)((const u8 *)input.items + (length ? row * input.row_stride : 0));
        head = min((u64)items_before_pack(items), length);
        packs = (length - head) / PACK_ITEMS;
    }
};

// The vector that holds `length` items from `from` on, which is item `index`. Its other items are padding, or another
// row's.
struct row_vector {
    pack items = {};
    u64 first_index;
    u32 valid;

    row_vector() = default;

    DEVICE row_vector(const item *from, u32 length, u64 index, u64 count) {
        const u32 before = (u64)from % 16 / sizeof(item) % PACK_ITEMS;
        first_index = index - before;
        valid = ((1u << length) - 1) << before;
        if (length && index >= before && first_index + PACK_ITEMS <= count) {
            items = load_pack(from - before);
        } else if (length) { // the vector may stick out of the input
            item loose[PACK_ITEMS] = {};
#pragma unroll
            for (u32 k = 0; k < PACK_ITEMS; k++)
                if (valid >> k & 1)
                    loose[k] = load_item(from + k - before);
            memcpy(&items, loose, sizeof loose);
        }
    }
};

// Item by item, in a loop that stays short: the pack moves down by an item each turn.
template <class OnItem> DEVICE void visit_items(row_vector end, OnItem on_item) {
    constexpr u32 WORDS = sizeof(item) / 4, BITS = sizeof(item) % 4 * 8;
#pragma unroll 1
    for (; end.valid; end.valid >>= 1, end.first_index++) {
        if (end.valid & 1)
            on_item(item_in(end.items, 0), end.first_index);
#pragma unroll
        for (u32 k = 0; k + WORDS < PACK_WORDS; k++)
            end.items.words[k] =
                __funnelshift_r(end.items.words[k + WORDS], end.items.words[min(k + WORDS + 1, PACK_WORDS - 1)], BITS);
    }
}

// With no more than a few items for each thread, the shortest code is the fastest.
template <class OnItem> DEVICE void walk_singly(const input_args &input, u32 count, OnItem on_item) {
    const u32 length = min(input.row_length, (u64)count), first = walker() * THREADS + threadIdx.x;
    words_of<item> loaded[VECTORS] = {};
#pragma unroll
    for (u32 k = 0, at = first; k < VECTORS; k++, at += walkers() * THREADS)
        if (at < count)
            loaded[k] = to_words(
                load_item((const item *)((const u8 *)input.items + at / length * input.row_stride) + at % length));
#pragma unroll
    for (u32 k = 0, at = first; k < VECTORS; k++, at += walkers() * THREADS)
        if (at < count)
            on_item(bits_as<item>(loaded[k]), at);
}

DEVICE bool has_ragged_rows(const input_args &input, u64 count) {
    return PACK_ITEMS > 1 && ((u64)input.items | input.row_stride | (input.row_length | count) * sizeof(item)) % 16;
}

// Every vector that a row touches, in one pass.
template <class OnPack, class OnItem, class OnEnd>
DEVICE void walk_rows(const input_args &input, u64 count, OnPack on_pack, OnItem on_item, OnEnd on_end) {
    if (has_narrow_gaps(input))
        return walk_over_gaps(input, count, on_pack, on_item, on_end);
    const u32 spare = has_ragged_rows(input, count) ? 2 * (PACK_ITEMS - 1) : 0;
    for (cursor at((input.row_length + spare) / PACK_ITEMS); at.row * input.row_length < count;) {
        row_vector loaded[VECTORS];
#pragma unroll
        for (u32 k = 0; k < VECTORS; k++, at.advance()) {
            const row_span row(input, count, at.row);
            const u64 end = (at.column + 1) * PACK_ITEMS - (u64)row.items % 16 / sizeof(item) % PACK_ITEMS;
            const u64 first = min(max(end, (u64)PACK_ITEMS) - PACK_ITEMS, row.length);
            loaded[k] = row_vector(row.items + first, min(end, row.length) - first, row.index + first, count);
        }
#pragma unroll
        for (u32 k = 0; k < VECTORS; k++)
            if (loaded[k].valid == (1u << PACK_ITEMS) - 1)
                on_pack(loaded[k].items, loaded[k].first_index);
            else if (loaded[k].valid)
                on_end(loaded[k].items, loaded[k].first_index, loaded[k].valid);
    }
}

// With no `on_end`: first every row's packs, then every row's two ends, so that neither loop diverges much.
template <class OnPack, class OnItem>
DEVICE void walk_rows(const input_args &input, u64 count, OnPack on_pack, OnItem on_item, do_nothing) {
    if (input.row_length >= PACK_ITEMS)
        for (cursor at(input.row_length / PACK_ITEMS); at.row * input.row_length < count;) {
            pack loaded[VECTORS] = {};
            u64 indices[VECTORS];
#pragma unroll
            for (u32 k = 0; k < VECTORS; k++, at.advance()) {
                const row_span row(input, count, at.row);
                const u64 offset = row.head + at.column * PACK_ITEMS;
                indices[k] = at.column < row.packs ? row.index + offset : count;
                if (at.column < row.packs)
                    loaded[k] = load_pack(row.items + offset);
            }
#pragma unroll
            for (u32 k = 0; k < VECTORS; k++)
                if (indices[k] < count)
                    on_pack(loaded[k], indices[k]);
        }

    if (!has_ragged_rows(input, count))
        return;
#pragma unroll 1
    for (u64 at = walker() * THREADS + threadIdx.x; at * input.row_length < count; at += walkers() * THREADS) {
        const row_span row(input, count, at);
        const u64 tail = row.head + row.packs * PACK_ITEMS;
        const row_vector first(row.items, row.head, row.index, count);
        const row_vector last(row.items + tail, row.length - tail, row.index + tail, count);
        visit_items(first, on_item);
        visit_items(last, on_item);
    }
}

template <class OnPack, class OnItem, class OnStart = do_nothing, class OnEnd = do_nothing>
DEVICE void walk(const input_args &input, u64 count, OnPack on_pack, OnItem on_item, OnStart on_start = {},
                 OnEnd on_end = {}) {
    on_start();
    if (count <= walkers() * TILE_PACKS)
        walk_singly(input, count, on_item);
    else
        walk_rows(input, count, on_pack, on_item, on_end);
}

// The aligned vectors that rows touch, and how block/walk_rows.cu's threads go through them.

// An item's place in a row. It may lie past the end of the row, or of the input.
struct row_place {
    u64 row_address, row_index; // of the row's first item
    u64 column;
};

// A thread's place among `width` vectors of each row. It moves on by a whole launch's threads, with no multiplying.
struct cursor : row_place {
    row_place step;
    u64 columns;

    DEVICE cursor(const input_args &input, u64 width) : columns(width * PACK_ITEMS) {
        const u32 divisor = min(width, 0xffffffffull);
        const auto place_of = [&](u32 vector) {
            const u32 row = vector / divisor;
            return row_place{row * input.row_stride, row * input.row_length, (u64)(vector % divisor) * PACK_ITEMS};
        };
        (row_place &)*this = place_of(walker() * THREADS + threadIdx.x);
        row_address += (u64)input.items;
        step = place_of(walkers() * THREADS);
    }

    DEVICE void advance(const input_args &input) {
        row_address += step.row_address, row_index += step.row_index, column += step.column;
        if (column >= columns)
            row_address += input.row_stride, row_index += input.row_length, column -= columns;
    }
};

DEVICE u32 place_in_vector(u64 address) {
    return (u32)address / sizeof(item) % PACK_ITEMS;
}

// Whether the vector that starts at `first_index` lies wholly inside the input. `count` is at least PACK_ITEMS.
DEVICE bool is_inside(u64 first_index, u64 count) {
    return first_index <= count - PACK_ITEMS;
}

// The vector that holds a place. Its items that are not `valid` are padding, or another row's.
struct row_vector {
    pack items = {};
    u64 first_index;
    u32 valid;

    row_vector() = default;

    DEVICE row_vector(const input_args &input, u64 count, const row_place &at) {
        const u64 start = at.column - place_in_vector(at.row_address + at.column * sizeof(item));
        const u32 low = at.column < PACK_ITEMS ? max(-(i32)start, 0) : 0;
        const u32 high = max(min((i64)(input.row_length - start), (i64)PACK_ITEMS), (i64)0);
        first_index = at.row_index + start;
        valid = is_inside(first_index, count) ? (1u << high) - (1u << low) : 0;
        if (valid)
            items = load_pack((const item *)(at.row_address + start * sizeof(item)));
    }
};

// Visits `width` vectors of each row.
template <class Visit> DEVICE void walk_vectors(const input_args &input, u64 count, u64 width, Visit visit) {
#pragma unroll 1
    for (cursor at(input, width); at.row_index < count;) {
        row_vector loaded[VECTORS];
#pragma unroll
        for (u32 k = 0; k < VECTORS; k++, at.advance(input))
            loaded[k] = row_vector(input, count, at);
#pragma unroll
        for (u32 k = 0; k < VECTORS; k++)
            visit(loaded[k]);
    }
}

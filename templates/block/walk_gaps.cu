// block/walk.cu's walk, over rows whose gaps are too narrow to save a fetch from memory. Rows and gaps are read as one
// array and the gaps masked out, so a short row costs no more for each byte than a long one.

constexpr bool NEEDS_INDICES =
    $(problem.map and "true" or problem.operator and problem.operator.indexed and "true" or "false");
constexpr u32 ALL_ITEMS = (1u << PACK_ITEMS) - 1;

DEVICE bool has_narrow_gaps(const input_args &input) {
    const u64 gap = input.row_stride - input.row_length * sizeof(item);
    return PACK_ITEMS > 1 && gap < 32 && input.row_stride < 1 << 16;
}

// Rows and gaps as one array, in which an item has a place.
struct gapped_array {
    u32 length, pitch, pattern = 0; // the pattern has a bit for each item of a pack that starts a row
    u64 inverse;

    DEVICE static u32 first_bits(u32 count) {
        return (1u << min(count, PACK_ITEMS)) - 1;
    }

    DEVICE gapped_array(const input_args &input)
        : length(input.row_length), pitch(input.row_stride / sizeof(item)), inverse(~0ull / pitch) {
#pragma unroll 1
        for (u32 start = 0; start < PACK_ITEMS; start += pitch)
            pattern |= first_bits(length) << start;
    }

    DEVICE u64 places(u64 count) const {
        return count + (count - 1) / length * (pitch - length);
    }

    // A bit for each item of the pack at `place`, and the first one's index. Exact for places below 2^48.
    DEVICE u32 items_at(u64 place, u64 &index) const {
        const u64 row = __umul64hi(place + 1, inverse);
        const u32 column = place - row * pitch, passed = min(column, length);
        index = row * length + passed;
        return (first_bits(length - passed) | pattern << min(pitch - column, PACK_ITEMS)) & ALL_ITEMS;
    }
};

template <class OnPack, class OnItem, class OnEnd>
DEVICE void walk_over_gaps(const input_args &input, u64 count, OnPack on_pack, OnItem on_item, OnEnd on_end) {
    const gapped_array array(input);
    const auto on_gapped_pack = [&](const pack &items, u64 place) {
        u64 index;
        const u32 valid = array.items_at(place, index);
        if (valid == ALL_ITEMS)
            return on_pack(items, index);
        if (NEEDS_INDICES) { // which do not count a gap inside the pack
#pragma unroll
            for (u32 k = 0; k < PACK_ITEMS; k++)
                if (valid >> k & 1)
                    on_item(item_in(items, k), index++);
        } else if (valid) {
            on_end(items, index, valid);
        }
    };
    gapless::walk(input, array.places(count), on_gapped_pack, [&](item x, u64 place) {
        u64 index;
        if (array.items_at(place, index) & 1)
            on_item(x, index);
    });
}

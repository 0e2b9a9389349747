// block/walk.cu's walk, over rows whose gaps are too narrow to save a fetch from memory. Rows and gaps are read as one
// array and the gaps masked out, so a short row costs no more for each byte than a long one.

//@ local indexed = problem.map or problem.nullable or problem.channels or problem.operator and problem.operator.indexed
constexpr bool NEEDS_INDICES = $(indexed and "true" or "false"), PACKS_ARE_HEAVY = $(geometry.overlap or false);
constexpr u32 ALL_ITEMS = (1u << PACK_ITEMS) - 1;

DEVICE bool has_narrow_gaps(const input_args &input) {
    const u64 gap = input.row_stride - input.row_length * sizeof(item);
    // Where visit_items is slow, one pack with a gap in it delays its whole warp. Only the shortest rows then gain.
    const u32 longest = PACKS_ARE_HEAVY && NEEDS_INDICES ? 16 : 1 << 16;
    return PACK_ITEMS > 1 && gap < 32 && input.row_stride < longest;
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

// The valid items of a pack that has a gap inside it, which indices do not count.
template <class OnItem> DEVICE void visit_items(pack items, u64 index, u32 valid, OnItem on_item) {
    if constexpr (PACKS_ARE_HEAVY) { // in a loop that stays short: the pack moves down by an item each turn
        constexpr u32 WORDS = sizeof(item) / 4, BITS = sizeof(item) % 4 * 8;
#pragma unroll 1
        for (; valid; valid >>= 1) {
            if (valid & 1)
                on_item(item_in(items, 0), index++);
#pragma unroll
            for (u32 k = 0; k + WORDS < PACK_WORDS; k++)
                items.words[k] =
                    __funnelshift_r(items.words[k + WORDS], items.words[min(k + WORDS + 1, PACK_WORDS - 1)], BITS);
        }
    } else {
#pragma unroll
        for (u32 k = 0; k < PACK_ITEMS; k++)
            if (valid >> k & 1)
                on_item(item_in(items, k), index++);
    }
}

template <class OnPack, class OnItem, class OnEnd>
DEVICE void walk_over_gaps(const input_args &input, u64 count, OnPack on_pack, OnItem on_item, OnEnd on_end) {
    const gapped_array array(input);
    const auto on_gapped_pack = [&](const pack &items, u64 place) {
        u64 index;
        const u32 valid = array.items_at(place, index);
        if (valid == ALL_ITEMS)
            return on_pack(items, index);
        if (NEEDS_INDICES)
            visit_items(items, index, valid, on_item);
        else if (valid)
            on_end(items, index, valid);
    };
    gapless::walk(input, array.places(count), on_gapped_pack, [&](item x, u64 place) {
        u64 index;
        if (array.items_at(place, index) & 1)
            on_item(x, index);
    });
}

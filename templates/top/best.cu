// The best of some items, and comparisons with a bound, in the items' own type: that costs less than making ordinals.
//@ include("top/base.cu")
//@ include("block/words.cu")
//@ local type, name = problem.item, problem.item.name
//@ local is_half, side = type.kind == "float" and type.size == 2, problem.descending and "max" or "min"
//@ if is_half and device.arch >= 80 then include("arch/pairs.cu") end
//@ if name == "f32" then include("block/greater.cu") end

constexpr u32 PACK_ITEMS = 16 / sizeof(item_bits), WHOLE_PACK = (1 << PACK_ITEMS) - 1;

typedef run_of<16> pack;

// A word of a pack, which holds one item or several.
typedef ordinal unit;
constexpr u32 PACK_UNITS = 16 / sizeof(unit);

// The better of each pair of items. The result has the better item's ordinal, but not always its bits.
DEVICE unit better(unit a, unit b) {
    //@ if is_half and device.arch >= 80 then
    return $((problem.descending and "ptx_greater_" or "ptx_lesser_")..name.."x2")(a, b);
    //@ elseif is_half then
    return ((ordinal_of(a) < ordinal_of(b) ? a : b) & 0xffff) |
           ((ordinal_of(a >> 16) < ordinal_of(b >> 16) ? a : b) & ~0xffff);
    //@ elseif type.size < 4 then
    return $("__v" .. side .. (type.kind == "signed" and "s" or "u") .. 4 // type.size)(a, b);
    //@ else
    const item x = bits_as<item>(a), y = bits_as<item>(b);
    //@ if type.integer then
    return $side(x, y);
    //@ elseif problem.descending then
    return $(name == "f32" and "bits_as<unit>(greater(x, y))" or "x > y || x != x ? a : b");
    //@ else
    return $(name == "f32" and "bits_as<unit>(fminf(x, y))" or "x < y || y != y ? a : b");
    //@ end
    //@ end
}

DEVICE pack better(const pack &a, const pack &b) {
    pack best;
#pragma unroll
    for (u32 k = 0; k < PACK_UNITS; k++)
        put_element(best.words, k, better(element_in<unit>(a.words, k), element_in<unit>(b.words, k)));
    return best;
}

// The first of each `lanes` lanes, a power of two, gets the best item of their packs.
DEVICE item_bits best_of_lanes(const pack &items, u32 lanes) {
    unit best = element_in<unit>(items.words, 0);
#pragma unroll
    for (u32 k = 1; k < PACK_UNITS; k++)
        best = better(best, element_in<unit>(items.words, k));
#pragma unroll
    for (u32 distance = 1; distance < 32; distance *= 2)
        if (distance < lanes)
            best = better(best, wt::shuffle_down(best, distance));
#pragma unroll
    for (u32 bits = 16; bits >= 8 * sizeof(item_bits); bits /= 2)
        best = better(best, best >> bits);
    return best;
}

// A bit for each of COUNT items whose ordinal is at most `bound`. A NaN fails every comparison, so where NaNs come
// first the test is negated: an item passes unless it is at or beyond the ordinal `bound + 1`.
template <u32 COUNT, class ItemAt> DEVICE u32 chosen_by_bound(ordinal bound, ItemAt item_at) {
    typedef $(is_half and "f32" or "item") number;
    constexpr bool NANS_FIRST = IS_FLOAT && DESCENDING;
    const number limit = bits_as<item>(bits_of(bound + NANS_FIRST));
    u32 chosen = IS_FLOAT && bound == WORST_ORDINAL ? ~0u >> (32 - COUNT) : 0;
#pragma unroll
    for (u32 k = 0; k < COUNT; k++) {
        const number x = bits_as<item>(item_at(k));
        if (NANS_FIRST ? !(x <= limit) : DESCENDING ? x >= limit : x <= limit)
            chosen |= 1u << k;
    }
    return chosen;
}

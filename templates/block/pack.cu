// A pack: the items that a thread loads at once. It is usually a 16-byte vector. Where a struct's size or address does
// not allow that, a pack is the few small structs that fill whole words, or else one struct. A pack is held as words,
// so that narrow items stay packed in registers.
//@ include("common/input.cu")
//@ include("block/words.cu")
//@ local size = problem.item.size
//@ local align = problem.align or size

constexpr u32 PACK_ITEMS = $problem.pack.items, PACK_ALIGN = $problem.pack.align;
constexpr u32 PACK_WORDS = (PACK_ITEMS * sizeof(item) + 3) / 4;

struct pack {
    u32 words[PACK_WORDS];
};

// `index` must be a constant after unrolling.
DEVICE item item_in(const pack &items, u32 index) {
    return element_in<item>(items.words, index);
}

// How many items lie before the first address that load_pack takes.
DEVICE u32 items_before_pack(const item *from) {
    // The factor is 1 unless a pack is words, and modulo 4 an odd number is its own inverse.
    return (0 - (u32)(u64)from) * $(size // align) % PACK_ALIGN / $align;
}

// One item, in the widest pieces that the problem's alignment allows.
DEVICE item load_item(const item *from) {
    struct pieces {
        $(align == 16 and "uint4" or "u" .. 8 * align) piece[$(size // align)];
    };
    const pieces loaded = $(problem.no_in and "{}" or "*(const pieces *)from");
    return bits_as<item>(loaded);
}

// CACHED keeps the pack in L1, for a thread whose next load takes the rest of its sector.
template <bool CACHED = false> DEVICE pack load_pack(const item *from) {
    //@ if problem.no_in then
    return {};
    //@ elseif align == size then
    return bits_as<pack>(CACHED ? uint4(*(const uint4 *)from) : ptx_load_once((const uint4 *)from));
    //@ elseif problem.pack.items > 1 then
    return *(const pack *)from;
    //@ else
    return bits_as<pack>(to_words(load_item(from)));
    //@ end
}

// How many items load_run needs on either side of a run, in an array that starts at `first`.
DEVICE u32 run_margin(const item *first) {
    return PACK_ITEMS > 1 && (0 - (u32)(u64)first) % 16 / $align ? (15 + sizeof(item)) / sizeof(item) : 0;
}

// COUNT packs in a row from any item's address. This may read the rest of the first and last vectors that it touches.
template <u32 COUNT> DEVICE void load_run(pack (&packs)[COUNT], const item *from) {
    //@ if not problem.no_in and (align == size or problem.pack.items > 1) then
    const run_of<sizeof packs> run = load_words<sizeof packs, $align>(from);
    memcpy(packs, &run, sizeof packs);
    //@ else
#pragma unroll
    for (u32 k = 0; k < COUNT; k++)
        packs[k] = load_pack(from + k);
    //@ end
}

// A pack: the items that a thread loads at once. It is a 16-byte vector, or one item of a struct whose size or address
// does not allow that. It is held as words, so that narrow items stay packed in registers.
//@ include("common/types.cu")
//@ include("block/words.cu")
//@ local size = problem.item.size
//@ local align = problem.align or size

constexpr bool PACK_IS_VECTOR = $(align == size);
constexpr u32 PACK_ITEMS = PACK_IS_VECTOR ? 16 / sizeof(item) : 1;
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
    return PACK_IS_VECTOR ? (0 - (u32)(u64)from) % 16 / sizeof(item) : 0;
}

// One item, in the widest pieces that the problem's alignment allows.
DEVICE item load_item(const item *from) {
    struct pieces {
        $(align == 16 and "uint4" or "u" .. 8 * align) piece[$(size // align)];
    };
    const pieces loaded = *(const pieces *)from;
    return bits_as<item>(loaded);
}

DEVICE pack load_pack(const item *from) {
    //@ if align == size then
    return bits_as<pack>(ptx_load_once((const uint4 *)from));
    //@ else
    return bits_as<pack>(to_words(load_item(from)));
    //@ end
}

// COUNT packs in a row from any item's address. Unless that is a pack's address, this reads the rest of the first and
// last vectors that it touches, so the input must have PACK_ITEMS more items on either side.
template <u32 COUNT> DEVICE void load_run(pack (&packs)[COUNT], const item *from) {
    //@ if align == size then
    const run_of<sizeof packs> run = load_words<sizeof packs, sizeof(item)>(from);
    memcpy(packs, &run, sizeof packs);
    //@ else
#pragma unroll
    for (u32 k = 0; k < COUNT; k++)
        packs[k] = load_pack(from + k);
    //@ end
}

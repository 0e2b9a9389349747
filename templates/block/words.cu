// Runs of bytes held in registers as words, and how a thread reads and writes them in the widest pieces.
//@ include("common/base.cu")

template <u32 BYTES> struct run_of {
    u32 words[(BYTES + 3) / 4];
};

// The widest piece, up to a vector, that divides BYTES.
template <u32 BYTES> constexpr u32 PIECE_OF = (BYTES | 16) & (0 - (BYTES | 16));

template <u32 BYTES> struct piece;
//@ for _, type in ipairs({ { 1, "u8" }, { 2, "u16" }, { 4, "u32" }, { 8, "uint2" }, { 16, "uint4" } }) do
template <> struct piece<$(type[1])> {
    typedef $(type[2]) type;
};
//@ end

// Here and in put_element, `index` must be a constant after unrolling.
template <class Element> DEVICE Element element_in(const u32 *words, u32 index) {
    words_of<Element> one = {};
    const u32 first = index * sizeof(Element) / 4, skew = index * sizeof(Element) % 4;
#pragma unroll
    for (u32 k = 0; k < one.count; k++)
        one.words[k] = skew && 4 * k + 4 < skew + sizeof(Element)
                           ? __funnelshift_r(words[first + k], words[first + k + 1], 8 * skew)
                           : words[first + k] >> 8 * skew;
    return bits_as<Element>(one);
}

// Elements must be put in rising order. With BYTES below the element's size, only its low bytes are put.
template <class Element, u32 BYTES = sizeof(Element)>
DEVICE void put_element(u32 *words, u32 index, const Element &one) {
    const u32 at = index * BYTES, bits = to_words(one).words[0];
    if (BYTES > 2)
        memcpy((u8 *)words + at, &one, BYTES);
    else if (at % 4 == 0)
        words[at / 4] = bits;
    else
        words[at / 4] = __byte_perm(words[at / 4], bits, at % 4 == 1 ? 0x3240 : at % 4 == 2 ? 0x5410 : 0x4210);
}

// Loads BYTES from an address that is a multiple of ALIGN. It reads whole aligned pieces, so up to 15 bytes more on
// either side.
template <u32 BYTES, u32 ALIGN> DEVICE run_of<BYTES> load_words(const void *from) {
    constexpr u32 PIECE = PIECE_OF<BYTES> >= 4 || PIECE_OF<BYTES> <= ALIGN ? PIECE_OF<BYTES> : ALIGN;
    constexpr u32 PIECES = BYTES / PIECE, WORDS = (BYTES + 3) / 4;
    typedef typename piece<PIECE>::type piece_type;

    const u32 skew = PIECE > ALIGN ? (u32)(u64)from % PIECE : 0;
    const piece_type *pieces = (const piece_type *)((const u8 *)from - skew);
    u32 words[WORDS + 4] = {};
#pragma unroll
    for (u32 k = 0; k < PIECES; k++)
        put_element(words, k, piece_type(pieces[k]));

    // Registers cannot be indexed, so the skew is taken out one bit at a time.
    if (RARELY(skew)) {
        put_element(words, PIECES, piece_type(pieces[PIECES]));
#pragma unroll
        for (u32 k = 0; k < WORDS + 2; k++)
            words[k] = skew & 8 ? words[k + 2] : words[k];
#pragma unroll
        for (u32 k = 0; k < WORDS + 1; k++)
            words[k] = ALIGN < 8 && skew & 4 ? words[k + 1] : words[k];
#pragma unroll
        for (u32 k = 0; k < WORDS; k++)
            words[k] = ALIGN < 4 ? __funnelshift_r(words[k], words[k + 1], 8 * skew) : words[k];
    }
    return bits_as<run_of<BYTES>>(words);
}

// `to` must be a multiple of PIECE_OF<BYTES>.
template <u32 BYTES> DEVICE void store_words(void *to, const run_of<BYTES> &run) {
    typedef typename piece<PIECE_OF<BYTES>>::type piece_type;
#pragma unroll
    for (u32 k = 0; k < BYTES / sizeof(piece_type); k++)
        ((piece_type *)to)[k] = element_in<piece_type>(run.words, k);
}

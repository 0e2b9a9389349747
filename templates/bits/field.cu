// A bit field at any address, read as aligned words. Words and bits are numbered from the start of the aligned vector
// that holds the field's first bit. Bits outside the field read as 0, and no byte outside it is touched.
//@ include("select/progress.cu")
//@ include("block/warp.cu")
//@ include("arch/lean.cu")

typedef $("u"..8 * problem.indices) index_type;

constexpr u32 NO_WORD = 1u << 31; // it lies past the end of any field

struct bit_field {
    const u32 *words;
    u32 first_bit;
    u32 first_whole, whole_words; // the words that lie wholly inside the field
    u32 word_count;               // up to the last that holds any of it
    bool is_ragged;               // whether it starts or ends within a word
    u32 head = 0, tail = 0;       // the words before and after the whole ones

    // `count` is below 2^32.
    DEVICE bit_field(const select_args &args, u64 count) {
        const u32 skew = (u32)(u64)args.marks % 16;
        words = (const u32 *)(args.marks - skew);
        first_bit = 8 * skew + args.first_bit;
        const u64 end_bit = first_bit + count;
        first_whole = (first_bit + 31) / 32;
        whole_words = max((u32)(end_bit / 32), first_whole) - first_whole;
        word_count = (end_bit + 31) / 32;
        is_ragged = (first_bit | (u32)count) % 32;
    }

    // The whole warp calls this before it reads a word. Each of eight lanes loads one byte of the two partial words.
    DEVICE void load_ends(u64 count) {
        if (USUALLY(!is_ragged))
            return;
        const u32 word = lane() & 4 ? first_whole + whole_words : first_whole - 1;
        const i64 bit = 32ll * (i32)word + 8 * (lane() % 4), left = first_bit + count - bit;
        u32 byte = 0;
        if (count && left > 0 && bit + 8 > first_bit)
            byte = ((const u8 *)words)[bit / 8] & 0xff << max(first_bit - bit, 0ll) & 0xff >> max(8 - left, 0ll);
        byte <<= 8 * (lane() % 4);
        byte |= shuffle_down(byte, 1);
        byte |= shuffle_down(byte, 2);
        head = shuffle(byte, 0), tail = shuffle(byte, 4);
    }

    // Word `k` is whole_word(k) | partial_word(k). Only whole_word reads memory.
    DEVICE u32 whole_word(u32 k) const {
        return k - first_whole < whole_words ? words[k] : 0;
    }

    DEVICE u32 partial_word(u32 k) const {
        return k == first_whole - 1 ? head : k == first_whole + whole_words ? tail : 0;
    }

    DEVICE void prefetch(u32 k) const {
        if (k - first_whole < whole_words)
            ptx_prefetch(words + k);
    }
};

// The sum of the warp's counts, for every lane.
DEVICE u32 warp_total(u32 own) {
    return $(device.arch >= 80 and "warp_reduce(own)" or "shuffle(warp_reduce(own), 0)");
}

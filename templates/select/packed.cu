// Tests on all the 1- or 2-byte fields of a word at once. Each leaves its answer in a field's top bit.
//@ include("common/base.cu")

template <u32 BYTES> struct packed {
    static constexpr u32 COUNT = 4 / BYTES;
    static constexpr u32 EACH = BYTES == 1 ? 0x01010101 : 0x00010001, TOP = EACH << (8 * BYTES - 1);

    // Whether x + y + carry overflows. Sums without the top bits cannot spill into the next field.
    static DEVICE u32 overflows(u32 x, u32 y, u32 carry) {
        const u32 sum = (x & ~TOP) + ((y & ~TOP) + carry);
        return (x & y) | (sum & (x | y));
    }

    // at_least and above leave junk in all but the fields' top bits.
    static DEVICE u32 at_least(u32 x, u32 y) {
        return overflows(x, ~y, EACH);
    }

    static DEVICE u32 above(u32 x, u32 y) {
        return overflows(x, ~y, 0);
    }

    static DEVICE u32 not_zero(u32 x) {
        return above(x, 0) & TOP;
    }

    // A bit for each of the fields [FIRST, END), from `tops(k)`, which gives word k's top bits and no others.
    template <u32 FIRST, u32 END, class Tops> static DEVICE u32 collect(Tops tops) {
        constexpr u32 TO_THE_TOP = BYTES == 1 ? 0x00204081 : 0x00008001;
        u32 bits = 0;
#pragma unroll
        for (u32 k = (END + COUNT - 1) / COUNT; k > FIRST / COUNT; k--)
            bits = __funnelshift_l(tops(k - 1) * TO_THE_TOP, bits, COUNT);
        return bits;
    }
};

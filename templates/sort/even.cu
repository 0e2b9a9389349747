// Bins of equal width, for numbers from 0 to `span`: for sort/search.cu and sort/spread.cu.
//@ include("sort/base.cu")

template <class Number> struct even_bins {
    u32 shift, scale;

    even_bins() = default;

    // `span` is not 0. The scale is rounded down, so that `span` itself falls in the last bin or the one before.
    DEVICE even_bins(Number span, u32 bins) : shift(8 * sizeof span - bit_width(span)) {
        scale = __float2uint_rz(__fdividef((float)bins * 0x1.ffffp33f, (float)top_bits(span)));
    }

    DEVICE u32 top_bits(Number number) const {
        return (u32)(number << shift >> (8 * sizeof number - 32));
    }

    // A number's slot: 4 times its bin, and so the byte offset of the bin's counter.
    DEVICE u32 slot_of(Number number) const {
        return __umulhi(top_bits(number), scale) & ~3u;
    }
};

// Float sums in integers, whose order of addition cannot show. Each group has a scale of its own, set by the largest
// value that it has met, so a group of tiny values loses nothing to a group of huge ones.
//
// A value's level is its exponent, or for an f64 half of that, and a scale holds the values of lower levels. A value
// times its scale's power of two is rounded to an integer of at most 2^39, so 64 bits hold the sum of nearly 2^24. An
// f32 that sets a scale keeps 36 bits. An f64 has a third word, for 32 bits below the point, and so keeps 66.
//@ include("common/base.cu")

template <class Real> struct fixed_point {
    static constexpr bool IS_DOUBLE = sizeof(Real) == 8;
    static constexpr u32 EMPTY = 0,
                         TOP = IS_DOUBLE ? 1024 : 255; // scales; the second is the level of infinities and NaNs
    static constexpr u32 LEVEL_BITS = IS_DOUBLE ? 2 : 1, BIAS = IS_DOUBLE ? 531 : 166;
    static constexpr u32 FLAG = 1 << 11;
    static constexpr f64 ROUNDER = 0x1.8p52; // adding it leaves the nearest integer in the low bits

    u64 whole;
    u32 fraction;

    static DEVICE u32 level_of(Real value) {
        return IS_DOUBLE ? ((__double2hiint(value) >> 20 & 0x7ff) + 1) / 2 : __float_as_uint(value) >> 23 & 0xff;
    }

    // It leaves room for values a few times as large.
    static DEVICE u32 scale_for(Real value) {
        return min(level_of(value) + (IS_DOUBLE ? 2 : 3), +TOP);
    }

    // To be or-ed into a scale, which no other is then above. It has a flag for each infinity, or both for a NaN.
    static DEVICE u32 mark_of(Real not_finite) {
        return (not_finite > 0 ? 1 : not_finite < 0 ? 2 : 3) * FLAG + FLAG - 1;
    }

    static DEVICE f64 power_of_two(u32 exponent) {
        return __hiloint2double((int)((1023 + exponent) << 20), 0);
    }

    static DEVICE u64 rounded(f64 with_rounder) {
        return (u64)__double_as_longlong(with_rounder) - (u64)__double_as_longlong(ROUNDER);
    }

    // An f64's range needs the factor twice. For a marked group the result is of no use, and does no harm.
    static DEVICE fixed_point of(Real value, u32 scale) {
        const f64 factor = power_of_two(BIAS - scale), half_way = IS_DOUBLE ? value * factor : value;
        const f64 nearest = fma(half_way, factor, ROUNDER);
        const i64 rest = IS_DOUBLE ? (i64)rounded(fma(fma(half_way, factor, ROUNDER - nearest), 0x1p32, ROUNDER)) : 0;
        return {rounded(nearest) + (u64)(rest >> 32), (u32)rest};
    }

    // The same sum at a greater scale.
    DEVICE fixed_point rescaled(u32 from, u32 to) const {
        const u32 shift = (to - from) * LEVEL_BITS;
        if (shift >= (IS_DOUBLE ? 96 : 64))
            return {0, 0};
        if (!IS_DOUBLE)
            return {(u64)((i64)whole >> shift), 0};
        const __int128 bits = ((__int128)(i64)whole * (1LL << 32) + fraction) >> shift;
        return {(u64)(bits >> 32), (u32)bits};
    }

    DEVICE f64 to_real(u32 scale) const {
        const f64 unit = power_of_two(scale - BIAS), units = (f64)(i64)whole;
        return IS_DOUBLE ? fma((f64)fraction, 0x1p-32, units) * unit * unit : units * unit;
    }

    static DEVICE f64 marked_value(u32 scale) {
        return __hiloint2double((int)(scale / FLAG == 1 ? 0x7ff00000 : scale / FLAG == 2 ? 0xfff00000 : 0x7ff80000), 0);
    }

    // A scale for at most `rows` values up to a level. Fewer values need less room, and so keep up to 10 more bits.
    static DEVICE u32 common_scale(u32 level, u32 rows) {
        return max((i32)level + 1 - min(__clz((int)rows) - 8, 10) / (i32)LEVEL_BITS, 0);
    }

    // The values from here up lose no bit at a scale.
    static DEVICE Real least_exact(u32 scale) {
        const u32 exponent = max((i32)(LEVEL_BITS * scale) - (IS_DOUBLE ? 19 : 16), 0);
        return IS_DOUBLE ? (Real)__hiloint2double((int)(exponent << 20), 0) : (Real)__uint_as_float(exponent << 23);
    }

    // Whether the errors of so many rounded values are below an eighth of this sum's last bit as a Real.
    DEVICE bool outweighs(u32 rounded_values) const {
        return llabs((i64)whole) > (i64)rounded_values << (IS_DOUBLE ? 23 : 26);
    }
};

// Float sums in fixed point, so that the result does not depend on the order of the additions.
//
// A value's level is its exponent, or for an f64 half of that. A scale is a level too, and sets the power of two that
// values are multiplied by. For a value of a lower level than the scale, the product is at most 2^39, so 64 bits hold
// the sum of nearly 2^24 values. An f64 has a third word, for 32 bits below the point. So a value that is just below
// its scale keeps 38 bits, or as an f64, 68. Its residue is the next 32 bits.
//@ include("aggregate/rows.cu")

template <class Real> struct fixed_point {
    static constexpr bool IS_DOUBLE = sizeof(Real) == 8;
    static constexpr u32 NOT_FINITE = IS_DOUBLE ? 1024 : 255; // a level
    static constexpr u32 EXPONENT_AT = IS_DOUBLE ? 21 : 24, INFINITE_SIZE = ~0u << EXPONENT_AT;
    static constexpr u32 LEVEL_BITS = IS_DOUBLE ? 2 : 1, BIAS = IS_DOUBLE ? 531 : 166;
    static constexpr f64 ROUNDER = 0x1.8p52; // adding it leaves the nearest integer in the low bits

    u64 whole;
    u32 fraction;

    // A value's size is its top bits without the sign. Sizes order values as levels do, but cost less to work out. Only
    // a zero has size 0.
    static DEVICE u32 size_of(Real value) {
        return IS_DOUBLE ? 2u * __double2hiint(value) + min((u32)__double2loint(value), 1u)
                         : 2 * __float_as_uint(value);
    }

    static DEVICE u32 level_at(u32 size) {
        return IS_DOUBLE ? ((size >> EXPONENT_AT) + 1) / 2 : size >> EXPONENT_AT;
    }

    static DEVICE u32 level_of(Real value) {
        return level_at(size_of(value));
    }

    // The greatest level of the finite values. The sizes of infinities and NaNs wrap round to below the others.
    template <u32 COUNT> static DEVICE u32 finite_level(const Real (&values)[COUNT]) {
        u32 greatest = 0 - INFINITE_SIZE;
        each_below<COUNT>([&](u32 k) { greatest = max(greatest, size_of(values[k]) - INFINITE_SIZE); });
        return level_at(greatest + INFINITE_SIZE);
    }

    template <u32 COUNT> static DEVICE u32 greatest_size(const Real (&values)[COUNT]) {
        u32 greatest = 0;
        each_below<COUNT>([&](u32 k) { greatest = max(greatest, size_of(values[k])); });
        return greatest;
    }

    template <u32 COUNT> static DEVICE bool are_finite(const Real (&values)[COUNT]) {
        return greatest_size(values) < INFINITE_SIZE;
    }

    // The scale for up to `most_values` values below `level`. Fewer than 2^24 values may be scaled up as far as 2^49,
    // and so keep more bits. More values keep fewer.
    static DEVICE u32 scale_for(u32 level, u32 most_values) {
        return max((i32)level - (min(__clz((int)most_values) - 8, 10) >> (LEVEL_BITS - 1)), 0);
    }

    // Whether no bit of the values is lost at a scale, if `more_bits` further bits are kept.
    template <u32 COUNT> static DEVICE bool are_exact(const Real (&values)[COUNT], u32 scale, i32 more_bits = 0) {
        const u32 exponent = max((i32)(LEVEL_BITS * scale) - (IS_DOUBLE ? 19 : 16) - more_bits, 0);
        u32 least = ~0u; // of the sizes less one, in which a zero's comes last
        each_below<COUNT>([&](u32 k) { least = min(least, size_of(values[k]) - 1); });
        return least >= exponent << EXPONENT_AT;
    }

    static DEVICE f64 power_of_two(u32 exponent) {
        return __hiloint2double((int)((1023 + exponent) << 20), 0);
    }

    // Gives the integer nearest to `a` times `b`, and makes that product 2^32 times what is left over.
    static DEVICE i64 take_integer(f64 &a, f64 &b) {
        const f64 nearest = fma(a, b, ROUNDER);
        a = fma(a, b, ROUNDER - nearest), b = 0x1p32;
        return (i64)((u64)(__double2hiint(nearest) - 0x43380000u) << 32 | (u32)__double2loint(nearest));
    }

    // `count` units of the last word. The count may be negative.
    static DEVICE fixed_point units(i64 count) {
        return {(u64)(IS_DOUBLE ? count >> 32 : count), IS_DOUBLE ? (u32)count : 0};
    }

    // An f64's range needs the factor twice.
    static DEVICE fixed_point of(Real value, u32 scale, i64 &residue) {
        f64 factor = power_of_two(BIAS - scale), rest = IS_DOUBLE ? value * factor : value;
        const i64 first = take_integer(rest, factor);
        fixed_point made = units(IS_DOUBLE ? take_integer(rest, factor) : 0);
        made.whole += (u64)first;
        residue = take_integer(rest, factor);
        return made;
    }

    static DEVICE fixed_point of(Real value, u32 scale) {
        i64 residue;
        return of(value, scale, residue);
    }

    static DEVICE fixed_point sum(const fixed_point &a, const fixed_point &b) {
        const u32 fraction = a.fraction + b.fraction;
        return {a.whole + b.whole + (fraction < a.fraction), fraction};
    }

    // Brings a sum to a greater scale, and gives whether no bit was lost.
    DEVICE bool rescale(u32 &residue, u32 from, u32 to) {
        constexpr u32 BELOW = IS_DOUBLE ? 64 : 32;
        typedef unsigned __int128 wide;
        const wide bits = (wide)(__int128)(i64)whole << BELOW | (u64)fraction << 32 | residue;
        const u32 shift = min((to - from) * LEVEL_BITS, 127u);
        const wide shifted = (wide)((__int128)bits >> shift);
        whole = (u64)(shifted >> BELOW), fraction = IS_DOUBLE ? (u32)(shifted >> 32) : 0, residue = (u32)shifted;
        return shifted << shift == bits;
    }

    DEVICE f64 to_real(u32 scale, u32 residue) const {
        const f64 unit = power_of_two(scale - BIAS);
        f64 sum = IS_DOUBLE ? fma((f64)fraction, 0x1p-32, (f64)(i64)whole) : (f64)(i64)whole;
        if (residue)
            sum = fma((f64)residue, IS_DOUBLE ? 0x1p-64 : 0x1p-32, sum);
        return IS_DOUBLE ? sum * unit * unit : sum * unit;
    }

    // With no residue, an f32 needs just one conversion. Its unit may be too small for an f32, so it comes in halves.
    DEVICE Real to_real(u32 scale) const {
        const auto half_unit = [](u32 exponent) { return __uint_as_float((127 - BIAS / 2 + exponent) << 23); };
        return IS_DOUBLE ? (Real)to_real(scale, 0)
                         : (f32)(i64)whole * half_unit(scale / 2) * half_unit(scale - scale / 2);
    }
};

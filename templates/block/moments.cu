// What a mean and a variance are made of. f16 and bf16 are worked on as f32.
//@ include("common/types.cu")
//@ local is_f64 = problem.result.size == 8
//@ local is_quick = not is_f64 and not problem.fixed_order
//@ if is_quick then include("arch/reciprocal.cu") end

typedef $(is_f64 and "f64" or "f32") real;

struct counted_sum {
    real sum, count;
};

// The mean is `mean` + `rest`. In one float its rounding would spoil the variance of items that lie far from zero.
struct moments {
    real mean, rest;
    real squares; // of the items' distances from the mean
    real count;
};

// A true division takes a slow path for 0, which is common here, so it is given 1 instead.
DEVICE real divide(real part, real whole) {
    const bool is_zero = part == 0 && whole > 0;
    const real quotient = (part + (is_zero ? (real)1 : (real)0)) / whole;
    return is_zero ? part : quotient;
}

// The quick quotient is within 2 ulp, but its bits may depend on the GPU.
DEVICE real share_of(real part, real whole) {
    return $(is_quick and "part * ptx_reciprocal(whole)" or "divide(part, whole)");
}

// Exact where the quotient is a float.
DEVICE real quotient_of(real part, real whole) {
    //@ if is_quick then
    const real inverse = share_of(1, whole), rough = part * inverse;
    return isfinite(rough) ? fma(fma(-rough, whole, part), inverse, rough) : rough;
    //@ else
    return divide(part, whole);
    //@ end
}

DEVICE moments moments_of(real x) {
    return {x, 0, x * 0, 1}; // an infinity has no variance
}

// Chan's update. It starts from the side with more items, so that an outlier costs the mean no accuracy.
DEVICE moments merge(const moments &a, const moments &b) {
    const bool from_a = a.count >= b.count;
    const moments heavy = from_a ? a : b, light = from_a ? b : a;
    //@ if problem.fixed_order then
    if (light.count == 0)
        return heavy;
    //@ end
    const real count = a.count + b.count, share = share_of(light.count, max(count, (real)1));
    const real gap = (b.mean - a.mean) + (b.rest - a.rest), shift = gap * (from_a ? share : -share);
    const real step = heavy.rest + shift, mean = heavy.mean + step;
    const real squares = fma(fabs(shift * gap), heavy.count, a.squares + b.squares);
    const real weighed = heavy.mean * (1 - share) + light.mean * share;
    // Selections leave the compiler free to interleave several merges, which a branch would not.
    return {isfinite(gap) ? mean : weighed, isfinite(gap) ? step - (mean - heavy.mean) : 0, squares, count};
}

// The moments of the items that count, in two passes: one for a rough mean, and one for their distances from it. Both
// are scaled by powers of two, so that only the result itself can overflow: the mere rounding of a huge mean has too
// large a square.
template <u32 COUNT> DEVICE moments moments_of(const result (&items)[COUNT], const bool (&counts)[COUNT]) {
    static_assert(COUNT <= 128, "the sum might overflow");
    constexpr real GREATEST = $(is_f64 and "0x1.fffffffffffffp1023" or "0x1.fffffep127f");
    constexpr real ROOT = $(is_f64 and "0x1p512" or "0x1p64f"); // about the square root of GREATEST
    real sum = -0.0f, off = 0, squares = 0;
    u32 counted = 0;
#pragma unroll
    for (u32 k = 0; k < COUNT; k++)
        if (counts[k])
            sum = fma((real)items[k], (real)1 / 256, sum), counted++;
    const real count = counted, divisor = max(count, (real)1);
    const real rough = isfinite(sum) ? max(min(sum * share_of(256, divisor), GREATEST), -GREATEST) : sum;
    const bool is_huge = fabs(sum) > ROOT;
    const real scale = is_huge ? 1 / ROOT : 1, back = is_huge ? ROOT : 1;
#pragma unroll
    for (u32 k = 0; k < COUNT; k++) {
        const real distance = fma((real)items[k], scale, -rough * scale);
        if (counts[k])
            off += distance, squares = fma(distance, distance, squares);
    }
    // Equal items get a variance of exactly 0.
    const real rest = isfinite(off) ? quotient_of(off, divisor) : 0;
    return {rough, rest * back, fma(-rest * count, rest, squares) * back * back, count};
}

DEVICE real mean_of(const moments &all) {
    return all.count > 0 ? all.mean + all.rest + 0 : (real)bits_as<f32>(0x7fffffff);
}

// As in NumPy, too large a `ddof` divides by zero.
DEVICE real variance_of(const moments &all, f64 ddof) {
    const real squares = all.squares < 0 ? 0 : all.squares;
    return quotient_of(squares, all.count > 0 ? max(all.count - (real)ddof, (real)0) : 0);
}

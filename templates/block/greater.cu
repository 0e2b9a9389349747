// The greater of two floats, with -0 below +0. A NaN is passed on.
//@ include("common/base.cu")
//@ include("arch/maximum.cu")

DEVICE f32 greater(f32 a, f32 b) {
    //@ if device.arch >= 80 then
    return ptx_max_or_nan(a, b);
    //@ else
    return a != a || b != b ? bits_as<f32>(0x7fffffff) : ptx_max(a, b);
    //@ end
}

DEVICE f64 greater(f64 a, f64 b) {
    const u64 picked = bits_as<u64>(a >= b || a != a ? a : b);
    // Equal ones differ at most in the sign of a zero.
    return bits_as<f64>(a == b ? picked & (bits_as<u64>(b) | ~0ull >> 1) : picked);
}

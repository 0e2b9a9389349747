// The greater and the lesser of each half of two words that hold 16-bit floats, from sm_80. A NaN counts as the
// greatest.

#ifdef __CUDACC__
//@ for _, type in ipairs({ "f16", "bf16" }) do
DEVICE u32 $("ptx_greater_"..type.."x2")(u32 a, u32 b) {
    asm("max.NaN.$(type)x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
}

DEVICE u32 $("ptx_lesser_"..type.."x2")(u32 a, u32 b) {
    asm("min.$(type)x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
}
//@ end
#endif

// Comparisons of the two 16-bit floats in a word, from sm_90.

#ifdef __CUDACC__
//@ for _, type in ipairs({ "f16", "bf16" }) do
// All the bits of each half that is equal in both.
DEVICE u32 $("ptx_equal_"..type.."x2")(u32 a, u32 b) {
    asm("set.eq.u32.$(type)x2 %0, %0, %1;" : "+r"(a) : "r"(b));
    return a;
}
//@ end
#endif

// Two floats rounded to 16 bits each, as the halves of a word. It is one instruction, from sm_80.

#ifdef __CUDACC__
//@ for _, type in ipairs({ "f16", "bf16" }) do
DEVICE u32 $("ptx_round_to_"..type.."x2")(f32 low, f32 high) {
    u32 bits;
    asm("cvt.rn.$(type)x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(high), "f"(low));
    return bits;
}
//@ end
#endif

// Host forms of templates/arch/rounding.cu.
inline unsigned ptx_round_to_f16x2(float low, float high) {
    return ptx_f32_to_f16(low) | unsigned(ptx_f32_to_f16(high)) << 16;
}
inline unsigned ptx_round_to_bf16x2(float low, float high) {
    return ptx_f32_to_bf16(low) | unsigned(ptx_f32_to_bf16(high)) << 16;
}

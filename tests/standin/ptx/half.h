// Host forms of templates/arch/half.cu.
inline float ptx_f16_to_f32(unsigned short bits) {
    return standin_from_half(bits);
}
inline unsigned short ptx_f32_to_f16(float wide) {
    return standin_to_half(wide);
}

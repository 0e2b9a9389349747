// Host forms of templates/arch/half.cu.
inline float ptx_f16_to_f32(unsigned short bits) {
    return standin_from_half(bits);
}
inline unsigned short ptx_f32_to_f16(float wide) {
    return standin_to_half(wide);
}
inline unsigned short ptx_f32_to_bf16(float wide) {
    const unsigned word = __float_as_uint(wide), kept = word >> 16, lost = word & 0xffff;
    return wide != wide ? 0x7fff : kept + (lost > 0x8000 || (lost == 0x8000 && kept % 2));
}

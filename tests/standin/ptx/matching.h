// Host forms of templates/arch/matching.cu.
template <class Widen> unsigned standin_equal_halves(unsigned a, unsigned b, Widen widen) {
    return (widen(a & 0xffff) == widen(b & 0xffff) ? 0xffffU : 0) | (widen(a >> 16) == widen(b >> 16) ? 0xffff0000 : 0);
}
inline unsigned ptx_equal_f16x2(unsigned a, unsigned b) {
    return standin_equal_halves(a, b, ptx_f16_to_f32);
}
inline unsigned ptx_equal_bf16x2(unsigned a, unsigned b) {
    return standin_equal_halves(a, b, [](unsigned bits) { return __builtin_bit_cast(float, bits << 16); });
}

// Host forms of templates/arch/pairs.cu.
inline unsigned standin_pick_halves(unsigned a, unsigned b, int infinity, bool greater) {
    const auto order = [=](unsigned half) {
        const int size = half & 0x7fff;
        return size > infinity ? 0x7fff : half & 0x8000 ? ~size : size;
    };
    unsigned picked = 0;
    for (unsigned shift = 0; shift < 32; shift += 16) {
        const unsigned x = a >> shift & 0xffff, y = b >> shift & 0xffff,
                       half = (order(x) > order(y)) == greater ? x : y;
        picked |= (order(half) == 0x7fff ? 0x7fff : half) << shift;
    }
    return picked;
}
inline unsigned ptx_greater_f16x2(unsigned a, unsigned b) {
    return standin_pick_halves(a, b, 0x7c00, true);
}
inline unsigned ptx_lesser_f16x2(unsigned a, unsigned b) {
    return standin_pick_halves(a, b, 0x7c00, false);
}
inline unsigned ptx_greater_bf16x2(unsigned a, unsigned b) {
    return standin_pick_halves(a, b, 0x7f80, true);
}
inline unsigned ptx_lesser_bf16x2(unsigned a, unsigned b) {
    return standin_pick_halves(a, b, 0x7f80, false);
}

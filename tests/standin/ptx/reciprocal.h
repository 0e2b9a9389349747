// The host form of templates/arch/reciprocal.cu.
inline float ptx_reciprocal(float x) {
    return 1 / x;
}

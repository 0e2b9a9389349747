// Host forms of templates/arch/maximum.cu.
inline float ptx_max(float a, float b) {
    return a > b || b != b || (a == b && __builtin_signbit(b)) ? a : b;
}
inline float ptx_max_or_nan(float a, float b) {
    return a != a || b != b ? __builtin_nanf("") : ptx_max(a, b);
}

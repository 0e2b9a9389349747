// The greater of two floats, with -0 below +0.

#ifdef __CUDACC__
DEVICE f32 ptx_max(f32 a, f32 b) {
    asm("max.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}

// From sm_80.
DEVICE f32 ptx_max_or_nan(f32 a, f32 b) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
}
#endif

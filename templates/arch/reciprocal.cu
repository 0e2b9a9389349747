// One instruction, where a division takes at least five.

#ifdef __CUDACC__
// Within 1 ulp, for a number that is normal and whose reciprocal is.
DEVICE f32 ptx_reciprocal(f32 x) {
    asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
}
#endif

// As __byte_perm for a selector whose low four nibbles are below 8, without the instruction that masks them.

#ifdef __CUDACC__
DEVICE u32 ptx_permute(u32 low, u32 high, u32 selector) {
    u32 picked;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(picked) : "r"(low), "r"(high), "r"(selector));
    return picked;
}
#endif

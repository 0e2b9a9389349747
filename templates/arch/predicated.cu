// Comparisons and their counts, in fewer instructions than the compiler makes of plain C.

#ifdef __CUDACC__
DEVICE void ptx_add_if(bool condition, u32 &sum, u32 amount = 1) {
    asm("{ .reg .pred holds; setp.ne.u32 holds, %1, 0; @holds add.u32 %0, %0, %2; }"
        : "+r"(sum)
        : "r"((u32)condition), "r"(amount));
}

// Compares two numbers of 96 bits, by one chain of borrows.
DEVICE bool ptx_is_less(u64 high, u32 low, u64 other_high, u32 other_low) {
    u32 borrow;
    asm("{ .reg .u32 narrow; .reg .u64 wide;"
        "sub.cc.u32 narrow, %2, %4; subc.cc.u64 wide, %1, %3; subc.u32 %0, 0, 0; }"
        : "=r"(borrow)
        : "l"(high), "r"(low), "l"(other_high), "r"(other_low));
    return borrow;
}
#endif

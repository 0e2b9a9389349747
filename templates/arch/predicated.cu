// An addition under a predicate. Of plain C the compiler makes a sum and a choice, which is one instruction more.

#ifdef __CUDACC__
DEVICE void ptx_add_if(bool condition, u32 &sum, u32 amount = 1) {
    asm("{ .reg .pred holds; setp.ne.u32 holds, %1, 0; @holds add.u32 %0, %0, %2; }"
        : "+r"(sum)
        : "r"((u32)condition), "r"(amount));
}
#endif

// A prefetch into L1, from sm_80. PTX's own reaches only L2 on Hopper, so this copies one word of the sector to shared
// memory, where nothing reads it.
//@ include("arch/async.cu")

#ifdef __CUDACC__
// The thread must commit the copy and wait for it before it ends.
DEVICE void ptx_touch(u32 *sink, const u32 *from) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"((u32)__cvta_generic_to_shared(sink)), "l"(from));
}
#endif

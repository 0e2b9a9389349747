// Forms that cost fewer instructions than what the compiler makes of plain C.

#ifdef __CUDACC__
// As __byte_perm for a selector whose low four nibbles are below 8, without the instruction that masks them.
DEVICE u32 ptx_permute(u32 low, u32 high, u32 selector) {
    u32 picked;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(picked) : "r"(low), "r"(high), "r"(selector));
    return picked;
}

// The same pointer to global memory, worked out once. Otherwise its 64-bit offset is added again to each index.
template <class Element> DEVICE Element *ptx_settle(Element *pointer) {
    u64 address = __cvta_generic_to_global(pointer);
    asm("" : "+l"(address));
    return (Element *)__cvta_global_to_generic(address);
}
#endif

// The inner steps of making lists in shared memory, with no branch and no more instructions than they need. Addresses
// are those of __cvta_generic_to_shared.

#ifdef __CUDACC__
// Stores the two words at `address`, unless the first is 0.
DEVICE void ptx_store_unless_zero(u32 address, u32 first, u32 second) {
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; @p st.shared.v2.u32 [%0], {%1, %2}; }" ::"r"(address),
                 "r"(first), "r"(second)
                 : "memory");
}

// Adds the `sum` of the lane `distance` below, if there is one. The whole warp calls it.
DEVICE u32 ptx_add_from_below(u32 sum, u32 distance) {
    asm volatile("{ .reg .pred p; .reg .u32 below; shfl.sync.up.b32 below|p, %0, %1, 0, -1; @p add.u32 %0, %0, below; }"
                 : "+r"(sum)
                 : "r"(distance));
    return sum;
}
#endif

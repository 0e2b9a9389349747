// Host forms of templates/arch/lists.cu.
inline void ptx_store_unless_zero(unsigned address, unsigned first, unsigned second) {
    if (first)
        *(uint2 *)__cvta_shared_to_generic(address) = {first, second};
}

inline unsigned ptx_add_from_below(unsigned sum, unsigned distance) {
    const unsigned below = __shfl_up_sync(~0u, sum, distance);
    return standin.lane >= distance ? sum + below : sum;
}

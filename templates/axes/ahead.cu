// Brings items into L2 that a later block will read, so that memory stays busy however few loads a thread has in
// flight.
//@ include("common/input.cu")
//@ local prefetches = prefetch_mib > 0 and not problem.no_in
//@ if prefetches then include("arch/bulk.cu") end

// Each block passes its own range of the items.
DEVICE void prefetch_ahead(const input_args &input, u64 first, u64 count) {
    //@ if prefetches then
    constexpr u32 AHEAD = $(prefetch_mib << 20), MOST = 256 << 10;
    const u64 start = (u64)input.items, bytes = count * sizeof(item), end = start + input.count * sizeof(item);
    const u64 from = (start + first * sizeof(item) + AHEAD) & ~15ull, to = min(from + bytes + 15, end) & ~15ull;
    if (threadIdx.x == 0 && from < to && bytes <= MOST)
        ptx_bulk_prefetch((const u8 *)input.items + (from - start), to - from);
    //@ end
}

// A prefetch that may come before enter_kernel(), where it overlaps the end of the kernel before.
//@ include("common/base.cu")
//@ if device.arch >= 90 then include("arch/bulk.cu") end

// Lane 0 starts the whole vectors between two addresses on their way to L2, or the first `most_bytes` of them.
DEVICE void prefetch_range(const void *first, const void *end, u32 most_bytes) {
    //@ if device.arch >= 90 then
    const u32 skip = (0 - (u32)(u64)first) % 16;
    const i64 bytes = (const u8 *)end - (const u8 *)first - skip;
    if (lane() == 0 && bytes >= 16)
        ptx_bulk_prefetch((const u8 *)first + skip, (u32)min(bytes, (i64)most_bytes) & ~15u);
    //@ end
}

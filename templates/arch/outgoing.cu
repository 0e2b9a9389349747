// Hopper's bulk copies from shared memory, for a thread that does other work while they go out.
//@ include("arch/bulk.cu")

#ifdef __CUDACC__
DEVICE void ptx_start_bulk_store(void *to, const void *from_shared, u32 bytes) {
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group;" ::"l"(to),
                 "r"(shared_address(from_shared)), "r"(bytes)
                 : "memory");
}

// Returns once this thread's copies have read their shared memory. The bytes arrive by the end of the kernel.
DEVICE void ptx_await_bulk_stores() {
    asm volatile("cp.async.bulk.wait_group.read 0;" ::: "memory");
}
#endif

// Ampere's copies from global to shared memory, a vector at a time, which hold no register while they are in flight.

#ifdef __CUDACC__
DEVICE void ptx_async_load(uint4 *to_shared, const uint4 *from) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"((u32)__cvta_generic_to_shared(to_shared)), "l"(from)
                 : "memory");
}

// Makes a group of this thread's copies since the last one.
DEVICE void ptx_async_commit() {
    asm volatile("cp.async.commit_group;" ::: "memory");
}

// Waits for all of this thread's groups but the LATEST.
template <u32 LATEST> DEVICE void ptx_async_wait() {
    asm volatile("cp.async.wait_group %0;" ::"n"(LATEST) : "memory");
}
#endif

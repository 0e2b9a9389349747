// Programmatic dependent launch: from sm_90, a kernel may start while the one before it in the stream is ending.

//@ if device.arch >= 90 then
#ifdef __CUDACC__
DEVICE void ptx_wait_for_earlier_grid() {
    asm volatile("griddepcontrol.wait;" ::: "memory");
}

DEVICE void ptx_admit_later_grid() {
    asm volatile("griddepcontrol.launch_dependents;");
}
#endif
//@ end

// Every thread calls this before it reads or writes global memory. A prefetch into L2 may come first: it sees no data.
DEVICE void enter_kernel() {
    //@ if device.arch >= 90 then
    ptx_wait_for_earlier_grid();
    ptx_admit_later_grid();
    //@ end
}

#ifdef __CUDACC__
// As __syncthreads(), for warps that reach it from different places in the code.
DEVICE void ptx_meet() {
    asm volatile("barrier.sync 0;" ::: "memory");
}
#endif

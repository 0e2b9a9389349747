// Kernels' parameters, read as any other memory.

#ifdef __CUDACC__
// The same pointer, of which the compiler knows nothing. The lanes of a warp can then load from many places in a
// __grid_constant__ parameter at once, where the constant cache would serve them one by one.
template <class Element> DEVICE const Element *ptx_generic(const Element *pointer) {
    asm volatile("mov.b64 %0, %0;" : "+l"(pointer));
    return pointer;
}
#endif

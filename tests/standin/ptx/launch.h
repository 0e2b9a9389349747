// Host forms of templates/arch/launch.cu. Kernels never overlap here.
inline void ptx_wait_for_earlier_grid() {}
inline void ptx_admit_later_grid() {}
inline void ptx_meet() {
    standin_barrier(0, 0, 0, 1);
}

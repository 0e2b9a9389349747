// The host form of templates/arch/predicated.cu.
inline void ptx_add_if(bool condition, unsigned &sum, unsigned amount = 1) {
    sum += condition ? amount : 0;
}

// The host form of templates/arch/predicated.cu.
inline void ptx_add_if(bool condition, unsigned &sum, unsigned amount = 1) {
    sum += condition ? amount : 0;
}
inline bool ptx_is_less(unsigned long long high, unsigned low, unsigned long long other_high, unsigned other_low) {
    return high < other_high || (high == other_high && low < other_low);
}

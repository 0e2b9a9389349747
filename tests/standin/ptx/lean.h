// Host forms of templates/arch/lean.cu.
inline unsigned ptx_permute(unsigned low, unsigned high, unsigned selector) {
    if (selector & 0x8888)
        standin_fault("ptx_permute with a selector that asks for a sign");
    return __byte_perm(low, high, selector);
}
template <class Element> inline Element *ptx_settle(Element *pointer) {
    return pointer;
}

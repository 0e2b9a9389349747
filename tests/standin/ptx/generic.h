// The host form of templates/arch/generic.cu.
template <class Element> const Element *ptx_generic(const Element *pointer) {
    return pointer;
}

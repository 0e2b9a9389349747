// The host form of templates/arch/touch.cu.
inline void ptx_touch(unsigned *sink, const unsigned *from) {
    *sink = *from;
}

// Host forms of templates/arch/arrive.cu.
inline unsigned ptx_arrive(unsigned *word, unsigned last) {
    return atomicInc(word, last);
}

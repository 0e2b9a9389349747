// A key as its bits, and when two keys differ: for segments/keys.cu and segments/chain.cu.
//@ include("common/base.cu")
//@ local key = problem.key

typedef $("u"..8 * key.size) key_bits;

// As `==` has it: the two zeros are equal, and a NaN equals nothing.
DEVICE bool differ(key_bits a, key_bits b) {
    //@ if key.kind == "float" then
    constexpr key_bits MAGNITUDE = (key_bits)~0ull >> 1,
                       INFINITE = MAGNITUDE >> $key.fraction_bits << $key.fraction_bits;
    return a == b ? (a & MAGNITUDE) > INFINITE : ((a | b) & MAGNITUDE) != 0;
    //@ else
    return a != b;
    //@ end
}

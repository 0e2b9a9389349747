// Floats with no payload can be sorted as bare numbers, which need no index and no stable pass.
//@ include("sort/base.cu")

// Unlike ordinal_of, this can be inverted exactly. It gives the right order unless there is a -0 or a NaN.
DEVICE ordinal plain_ordinal(item_bits bits) {
    return bits ^ (bits & SIGN_BIT ? LAST_ORDINAL : SIGN_BIT) ^ TURN;
}

DEVICE item_bits plain_bits(ordinal key) {
    return key ^ TURN ^ ((key ^ TURN) & SIGN_BIT ? SIGN_BIT : LAST_ORDINAL);
}

//@ if problem.has_wide_floats then
// With a -0 or a NaN, keys get spaced ordinals instead. These have a gap after the zeros' ordinal and after the NaNs',
// and each zero or NaN adds its offset, which keeps such keys in order and tells where to find their bits.
constexpr ordinal GAP = 1 << 16, LOW = TURN ? NAN_ORDINAL : ZERO_ORDINAL, HIGH = TURN ? ZERO_ORDINAL : NAN_ORDINAL;

DEVICE ordinal spaced_ordinal(ordinal key, u32 offset) {
    return key + (key > LOW ? GAP : 0) + (key > HIGH ? GAP : 0) + (is_shared(key) ? offset : 0);
}

// The reverse. The bits of a zero or a NaN come from `load(offset)`.
template <class Load> DEVICE item_bits spaced_bits(ordinal key, Load load) {
    const ordinal offset = min(key - LOW, key - (HIGH + GAP));
    return RARELY(offset < GAP) ? load((u32)offset)
                                : bits_of(key - (key > LOW ? GAP : 0) - (key > HIGH + GAP ? GAP : 0));
}
//@ end

// Floats with no payload can be sorted as bare numbers, which need no index and no stable pass.
//@ include("sort/base.cu")

// An ordinal from which the bits come back. It gives the right order unless there is a -0 or a NaN.
DEVICE ordinal plain_ordinal(item_bits bits) {
    return bits ^ (bits & SIGN_BIT ? LAST_ORDINAL : SIGN_BIT) ^ TURN;
}

DEVICE item_bits plain_bits(ordinal key) {
    return key ^ TURN ^ ((key ^ TURN) & SIGN_BIT ? SIGN_BIT : LAST_ORDINAL);
}

//@ if problem.has_wide_floats then
// Where there is, the ordinals that no float has make room for the offsets of zeros and NaNs.
constexpr ordinal GAP = 1 << 16, LOW = TURN ? NAN_ORDINAL : ZERO_ORDINAL, HIGH = TURN ? ZERO_ORDINAL : NAN_ORDINAL;

DEVICE ordinal spaced_ordinal(ordinal key, u32 offset) {
    return key + (key > LOW ? GAP : 0) + (key > HIGH ? GAP : 0) + (is_shared(key) ? offset : 0);
}

// It may `load(offset)` for them.
template <class Load> DEVICE item_bits spaced_bits(ordinal key, Load load) {
    const ordinal offset = min(key - LOW, key - (HIGH + GAP));
    return RARELY(offset < GAP) ? load((u32)offset)
                                : bits_of(key - (key > LOW ? GAP : 0) - (key > HIGH + GAP ? GAP : 0));
}
//@ end

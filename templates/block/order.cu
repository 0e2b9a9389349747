// The order of sorts, which is NumPy's: the two zeros are equal, and every NaN is greater than +inf. Each item has an
// `ordinal`, an unsigned number of the item's width. Items come out least ordinal first, and tie if theirs are equal.
//@ include("common/base.cu")
//@ local item = problem.item

typedef u$(8 * item.size) item_bits;
typedef $(item.size == 8 and "u64" or "u32") ordinal;

constexpr u32 ORDINAL_BITS = 8 * sizeof(item_bits);
constexpr ordinal LAST_ORDINAL = (item_bits)~0ull;
constexpr ordinal SIGN_BIT = LAST_ORDINAL / 2 + 1;
constexpr ordinal TURN = $(problem.descending ~= nil) ? LAST_ORDINAL : 0;

//@ if item.kind == "float" then
constexpr ordinal INFINITY_BITS = (SIGN_BIT - 1) >> $item.fraction_bits << $item.fraction_bits;
// Just past +inf, so that a few NaNs do not widen the range of the ordinals.
constexpr ordinal NAN_ORDINAL = (SIGN_BIT + INFINITY_BITS + 1) ^ TURN;
constexpr ordinal ZERO_ORDINAL = SIGN_BIT ^ TURN;

DEVICE bool is_nan(item_bits bits) {
    return (bits & (SIGN_BIT - 1)) > INFINITY_BITS;
}

DEVICE ordinal ordinal_of(item_bits bits) {
    const ordinal size = bits & (SIGN_BIT - 1);
    return is_nan(bits) ? NAN_ORDINAL : (bits & SIGN_BIT ? SIGN_BIT - size : SIGN_BIT + size) ^ TURN;
}

// The inverse of ordinal_of. For a shared ordinal it gives +0, or one of the NaNs.
DEVICE item_bits bits_of(ordinal order) {
    order ^= TURN;
    return order & SIGN_BIT ? order - SIGN_BIT : (SIGN_BIT - order) | SIGN_BIT;
}

// Whether items of different bits have this ordinal.
DEVICE bool is_shared(ordinal order) {
    return order == ZERO_ORDINAL || order == NAN_ORDINAL;
}
//@ else
constexpr ordinal FLIPPED_BITS = ($(item.kind == "signed") ? SIGN_BIT : 0) ^ TURN;

DEVICE ordinal ordinal_of(item_bits bits) {
    return bits ^ FLIPPED_BITS;
}

DEVICE item_bits bits_of(ordinal order) {
    return order ^ FLIPPED_BITS;
}

DEVICE bool is_nan(item_bits) {
    return false;
}

DEVICE bool is_shared(ordinal) {
    return false;
}
//@ end

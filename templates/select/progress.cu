// The value that the tile layer scans over the parts: how many items a part keeps. For run lengths it also has the
// index of the last kept item, and for a partition in three the number of items that go to the second output.
//@ include("common/input.cu")
//@ include("select/args.h")

typedef $(problem.wide and "u64" or "u32") tally;

constexpr bool OPERATOR_IS_PURE = true;

//@ if problem.lengths or problem.second then
struct value {
    tally kept, $(problem.second and "second" or "last_index");
};

DEVICE value combine(const value &a, const value &b) {
    return {a.kept + b.kept, $(problem.second and "a.second + b.second" or "max(a.last_index, b.last_index)")};
}

DEVICE tally kept_by(const value &progress) {
    return progress.kept;
}
//@ else
typedef tally value;

DEVICE value combine(value a, value b) {
    return a + b;
}

DEVICE tally kept_by(value progress) {
    return progress;
}
//@ end

DEVICE value neutral() {
    return {};
}

// Clears the highest set bit and returns its place. A highest bit is found in one instruction, and a lowest in two.
DEVICE u32 take_highest(u32 &bits) {
    const u32 bit = 31 - __clz(bits);
    bits ^= 1u << bit;
    return bit;
}

// What parts tell each other: how many items they kept. For run lengths they add where the last of them stands, and for
// three parts how many went to the second.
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

// The problem's operator, from gen/operators.lua or from the user. The block layer works on `value`, with `neutral`
// and `combine`; items come in through `take`, and results go out through `lower`.
//@ include("common/input.cu")
//@ local operator = problem.operator
//@ if operator.keys then include("block/keys.cu") elseif operator.header then include(operator.header) end

//@ if operator.reads_params then
// `combine` and `neutral` are called where the kernel's arguments are out of reach, so each block keeps a copy of `p`.
constexpr u32 PARAMS_WORDS = (sizeof(user::wt_params) + 7) / 8;
__shared__ __align__(16) u64 wt_shared_params[PARAMS_WORDS];
//@ end

// The whole block calls this first of all.
DEVICE void open_operator(const input_args &input) {
    //@ if operator.reads_params then
    if (threadIdx.x < PARAMS_WORDS)
        wt_shared_params[threadIdx.x] = input.params[threadIdx.x];
    __syncthreads();
    //@ end
}

//@ if problem.op == "custom" then
//@ local declare_p = operator.reads_params and "const wt_params &p = *(const wt_params *)::wt_shared_params" or ""
//@ local operand = policy.variant == "chain" and "wt_result &" or "wt_result"
namespace user {
DEVICE wt_result wt_op(const $operand a, const $operand b) {
    $declare_p;
    //@ paste("op", "return " .. problem.texts.op .. "\n;")
}

DEVICE wt_result wt_identity() {
    $declare_p;
    //@ paste("identity", "return " .. problem.texts.identity .. "\n;")
}
} // namespace user
//@ end

// A family whose blocks exchange more than the operator's values builds its own `value` around these.
$operator.opening typedef $operator.core core;

// Whether `combine` may be given operands out of order, or twice, when its result goes unused.
constexpr bool OPERATOR_IS_PURE = $(problem.op ~= "custom");

DEVICE core combine_cores(core a, core b) {
    return $operator.combine;
}

//@ if operator.optional then
// Padding is a value that is not present, and never reaches the operator.
struct value {
    core payload;
    u32 present; // a whole word, or the compiler would carry the bytes after it around
};

DEVICE value make_value(core payload, bool present) {
    return {payload, present};
}

DEVICE core payload_of(const value &v) {
    return v.payload;
}

DEVICE bool is_present(const value &v) {
    return v.present;
}

DEVICE value combine(const value &a, const value &b) {
    value both = {b.payload, a.present | b.present};
    if (!b.present)
        both.payload = a.payload;
    if (a.present & b.present)
        both.payload = combine_cores(a.payload, b.payload);
    return both;
}
//@ else
typedef core value;

DEVICE value make_value(core payload, bool) {
    return payload;
}

DEVICE core payload_of(const value &v) {
    return v;
}

DEVICE bool is_present(const value &) {
    return true;
}

DEVICE value combine(const value &a, const value &b) {
    return combine_cores(a, b);
}
//@ end

// Pads a partial tile: combining with it changes no bit.
DEVICE value neutral() {
    return make_value($operator.neutral, false);
}

DEVICE value lift(result x, u64 i) {
    return make_value($operator.lift, true);
}

DEVICE value take(const input_args &input, item x, u64 index) {
    return lift(convert(input, x, index), index);
}

// The result for no items. For a float sum that is +0, which is not the neutral.
DEVICE result identity() {
    //@ if operator.identity then
    return (result)$operator.identity;
    //@ else
    const core v = $operator.neutral;
    return (result)($operator.lower);
    //@ end
}

DEVICE result lower(const value &total) {
    const core v = payload_of(total);
    return is_present(total) ? (result)($operator.lower) : identity();
}
$operator.closing

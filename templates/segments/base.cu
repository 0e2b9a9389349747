// What all the segments kernels share: the operator, whose names are in `inner`, and the initial value. `args.marks` is
// the array that defines the segments: their offsets or their keys.
//@ include("block/outputs.cu")
//@ include("segments/args.h")

typedef $(problem.wide and "u64" or "u32") position; // holds the sum of a few counts
using inner::OPERATOR_IS_PURE;

// The call's `init`, for kernels that start each segment's running value from it.
struct initial_value {
    inner::value init;
    result empty; // the result for no items

    DEVICE initial_value(const scalar_args &given) : init(inner::neutral()), empty(inner::identity()) {
        if (RARELY(given.given)) {
            init = inner::lift(read_scalar<result>(given), 0);
            empty = inner::lower(init);
        }
    }
};

DEVICE inner::outputs outputs_of(const segments_args &args) {
    return {args.input, args.out, args.out_indices, args.init, args.init.given != 0, args.ddof};
}

// Writes a reduce's results for a segment, from the total of its items without `init`.
DEVICE void write_result(const segments_args &args, const inner::outputs &to, position segment, const inner::value &sum,
                         bool has_items) {
    //@ if not problem.operator.indexed then
    const position first = 0;
    //@ elseif problem.by == "offsets" then
    const position first = max(((const $problem.marks *)args.marks)[segment], ($problem.marks)0);
    //@ else
    const position first = $(problem.by == "keys" and "sum.first" or "segment * (position)args.length");
    //@ end
    to.write(segment, sum, has_items, first, [](u64 index) { return index; });
}

// The same for a segment that has items. It reads `init` each time, so it suits callers that write seldom.
DEVICE void write_result(const segments_args &args, position segment, const inner::value &sum) {
    write_result(args, outputs_of(args), segment, sum, true);
}

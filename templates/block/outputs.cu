// Writes what a reduce gives for a whole array or a segment.
//@ include("block/operator.cu")
//@ include("block/pack.cu")
//@ local operator = problem.operator
//@ local outputs = operator.outputs

$operator.opening
    // Where a call's results go, and what it puts before each total.
    struct outputs {
    const input_args &input;
    void *out; // optional for an indexed operator
    void *indices;
    const scalar_args &init;
    bool has_init;
    f64 ddof;
    value start = RARELY(has_init) ? lift(read_scalar<result>(init), ~0ull) : neutral();

    // `total` is the neutral unless it `has_items`. With an indexed operator, rank `first` is written as 0, and
    // `index_of(rank)` is that item's index in the input.
    template <class IndexOf>
    DEVICE void write(u64 slot, value total, bool has_items, u64 first, IndexOf index_of) const {
        result *to = (result *)out + slot * $(outputs and #outputs or 1);
        //@ if operator.indexed then
        total = !has_init || total.best > start.best ? total : start;
        ((u$(8 * (problem.indices or 8)) *)indices)[slot] = total.index == NO_RANK ? ~0ull : total.index - first;
        if (!out)
            return;
        //@ if problem.result.kind == "float" then
        if (RARELY(total.best == result_order::ZERO_KEY)) { // the key does not say which zero won
            const u64 index = index_of(total.index);
            *to = total.index == NO_RANK ? read_scalar<result>(init)
                                         : convert(input, load_item(item_address(input, index)), index);
            return;
        }
        //@ end
        //@ else
        total = has_init ? combine(start, total) : total;
        //@ end
        //@ if outputs then
        const core v = total;
        //@ for place, output in ipairs(outputs) do
        to[$(place - 1)] = (result)$output;
        //@ end
        //@ else
        *to = $(operator.identity ~= nil) && !has_init && !has_items ? identity() : lower(total);
        //@ end
    }
};
$operator.closing

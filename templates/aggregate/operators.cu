// Each aggregate as a struct. A row contributes an `operand`, which is also what blocks pass to each other, and a
// thread combines operands into a `total`. A null value contributes the identity.
//@ include("aggregate/rows.cu")
//@ include("block/keys.cu")
//@ include("block/shuffle.cu")
//@ local asked = problem.query

enum aggregate_kind { INTEGER_SUM, FLOAT_SUM, EXTREME, CUSTOM };

template <aggregate_kind WHICH, class Result, class Operand, class Total> struct sum_of {
    static constexpr aggregate_kind KIND = WHICH;
    typedef Result result;
    typedef Operand operand;
    typedef Total total;

    template <class Value> static DEVICE operand lift(Value value) {
        return (operand)value;
    }

    static DEVICE operand identity() {
        return 0;
    }

    static DEVICE total combine(total a, total b) {
        return a + b;
    }

    static DEVICE result lower(total sum) {
        return (result)(operand)sum;
    }
};

template <class Result, class Operand> using integer_sum = sum_of<INTEGER_SUM, Result, Operand, Operand>;
template <class Result, class Operand> using float_sum = sum_of<FLOAT_SUM, Result, Operand, f64>;

// On the keys of block/keys.cu, the greatest of which wins.
template <bool IS_MIN, class Order> struct extreme_of {
    static constexpr aggregate_kind KIND = EXTREME;
    typedef typename Order::type result;
    typedef typename Order::word operand, total;

    template <class Value> static DEVICE operand lift(Value value) {
        return key_of<Order>((result)value, IS_MIN);
    }

    static DEVICE operand identity() {
        return 0;
    }

    static DEVICE total combine(total a, total b) {
        return max(a, b);
    }

    static DEVICE result lower(total best) {
        return keyed_by<Order>(best, IS_MIN);
    }
};

template <class Result, class Operand> using custom = sum_of<CUSTOM, Result, Operand, Operand>;

//@ for number, aggregate in ipairs(asked.aggregates) do
//@ local result, value = aggregate.result, aggregate.value or { reads = 0, tests = 0 }
//@ local base = ("%s<%s, %s>"):format(aggregate.kind, result.name, aggregate.operand.name)
//@ if aggregate.kind == "extreme" then
//@ base = ("extreme_of<%s, order_of<%s, %s, %s, %d>>"):format(aggregate.op == "min", result.name,
//@   aggregate.operand.name, result.kind ~= "unsigned", result.fraction_bits or 0)
//@ end
struct aggregate_$number : $base {
    static constexpr u32 INDEX = $(number - 1);
    static constexpr u32 TOTAL_AT = $aggregate.total_at, CELL_AT = $aggregate.cell_at, EXTRA_AT = $aggregate.extra_at;
    static constexpr u32 PARTIAL_AT = $aggregate.partial_at, STORED_AT = $aggregate.stored_at;
    typedef $aggregate.stored.name stored; // holds the operands of a tile, combined
    const table_args &args;

    //@ if aggregate.kind == "custom" then
    DEVICE operand identity() const {
        return user::wt_identity_$number(input_params(args.input));
    }

    DEVICE total combine(total a, total b) const {
        return user::wt_combine_$number(a, b, input_params(args.input));
    }
    //@ end

    // The rows that do not count give zero.
    DEVICE void read_all(const tile_rows &held, operand (&values)[ROWS]) const {
        each_row([&](u32 row) { values[row] = held.counts(row) ? read(held, row) : 0; });
    }

    // For a row that counts.
    DEVICE operand read(const tile_rows &held, u32 row) const {
        if (held.nulls<$(value.reads & ~value.tests)>() >> row & 1)
            return identity();
        //@ if aggregate.op == "count" then
        return 1;
        //@ else
        return lift(user::wt_value_$number(held.values<$value.tests>(row), held.index(row), input_params(args.input)));
        //@ end
    }
};
//@ end

constexpr u32 AGGREGATES = $(#asked.aggregates);

template <class Visit> DEVICE void each_aggregate(const table_args &args, Visit visit) {
    //@ for number in ipairs(asked.aggregates) do
    visit(aggregate_$number{{}, args});
    //@ end
}

// Writes the first `count` totals, or all, each as `convert(total, what its place holds)`.
template <class Item, class Total, u32 COUNT, class Convert>
DEVICE void write_run(Item *to, const Total (&totals)[COUNT], u32 count, Convert convert) {
    constexpr u32 BYTES = COUNT * sizeof(Item);
    if (COUNT > 1 && USUALLY(count >= COUNT && (u64)to % PIECE_OF<BYTES> == 0)) {
        run_of<BYTES> run = {};
#pragma unroll
        for (u32 k = 0; k < COUNT; k++)
            put_element(run.words, k, convert(totals[k], to[k]));
        return store_words(to, run);
    }
#pragma unroll
    for (u32 k = 0; k < COUNT; k++)
        if (k < count)
            to[k] = convert(totals[k], to[k]);
}

template <class Aggregate, class Total, u32 COUNT>
DEVICE void write_results(const Aggregate &aggregate, u32 group, const Total (&totals)[COUNT], u32 count) {
    typedef typename Aggregate::result result;
    write_run((result *)output_address(aggregate.args, Aggregate::INDEX) + group, totals, count,
              [&](auto total, const result &before) {
                  return aggregate.lower($(problem.accumulate ~= nil) ? aggregate.combine(aggregate.lift(before), total)
                                                                      : total);
              });
}

// Combines the totals of the lanes that are a multiple of `stride` apart, into the first of them.
template <class Aggregate>
DEVICE typename Aggregate::total combine_lanes(const Aggregate &aggregate, typename Aggregate::total total,
                                               u32 stride = 1) {
#pragma unroll
    for (u32 distance = 16; distance > 0; distance /= 2) {
        if (distance < stride)
            break;
        const typename Aggregate::total later = shuffle_down(total, distance);
        if (Aggregate::KIND != CUSTOM || lane() < distance)
            total = aggregate.combine(total, later);
    }
    return total;
}

// Combines COUNT totals that lie STRIDE apart, as a binary tree.
template <u32 COUNT, u32 STRIDE, class Aggregate>
DEVICE typename Aggregate::total combine_every(const Aggregate &aggregate, const typename Aggregate::total *first) {
    if constexpr (COUNT == 1)
        return *first;
    else
        return aggregate.combine(combine_every<COUNT / 2, STRIDE>(aggregate, first),
                                 combine_every<COUNT / 2, STRIDE>(aggregate, first + COUNT / 2 * STRIDE));
}

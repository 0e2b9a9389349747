// Folds one thread's batch of items into one value. Some operators do that with far less work than item by item.
//@ include("block/operator.cu")
//@ local operator = problem.operator
//@ local by_floats = operator.indexed and problem.result.kind == "float" and problem.result.size <= 4
//@ if by_floats then include("block/greater.cu") end

$operator.opening
    // The item as a result. A map sees it only if it `counts`.
    DEVICE result convert_if(bool counts, const input_args &input, item x, u64 index) {
    //@ if problem.map then
    return counts ? convert(input, x, index) : bits_as<result>(words_of<result>{});
    //@ else
    return convert(input, x, index);
    //@ end
}

template <u32 COUNT> struct batch_of {
    result items[COUNT];
    bool counts[COUNT];

    DEVICE void put(u32 k, bool does_count, const input_args &input, item x, u64 index) {
        items[k] = convert_if(does_count, input, x, index), counts[k] = does_count;
    }

    // The items that count, in order. `rank_of(k)` is what an indexed operator calls item k, and rises with k.
    template <class RankOf> DEVICE value fold(RankOf rank_of) const {
        //@ if operator.core == "moments" then
        return moments_of(items, counts);
        //@ elseif by_floats then
        const auto oriented = [&](u32 k) { return $operator.flip ? -(f32)items[k] : (f32)items[k]; };
        f32 best = bits_as<f32>(0xff800000);
#pragma unroll
        for (u32 k = 0; k < COUNT; k++)
            if (counts[k])
                best = greater(best, oriented(k));
        u32 first = COUNT;
#pragma unroll
        for (u32 k = COUNT; k-- > 0;)
            first = counts[k] & (oriented(k) == best) ? k : first;
        if (RARELY(best != best))
#pragma unroll
            for (u32 k = COUNT; k-- > 0;)
                first = counts[k] & (oriented(k) != oriented(k)) ? k : first;
        // With no item, `best` has the neutral's key.
        return {to_key((result)($operator.flip ? -best : best), $operator.flip),
                first < COUNT ? (rank_type)rank_of(first) : NO_RANK};
        //@ elseif operator.indexed then
        key best = 0;
        u32 first = COUNT;
#pragma unroll
        for (u32 k = COUNT; k-- > 0;) {
            const key own = to_key(items[k], $operator.flip);
            if (counts[k] & (own >= best))
                best = own, first = k;
        }
        return {best, first < COUNT ? (rank_type)rank_of(first) : NO_RANK};
        //@ else
        constexpr u32 CHAIN = 8; // a float sum's error grows with the length of its chain
        value sum = neutral();
#pragma unroll
        for (u32 first = 0; first < COUNT; first += CHAIN) {
            value chain = neutral();
#pragma unroll
            for (u32 k = first; k < first + CHAIN; k++)
                if (k < COUNT && counts[k % COUNT])
                    chain = combine(chain, lift(items[k % COUNT], rank_of(k)));
            sum = first ? combine(sum, chain) : chain;
        }
        return sum;
        //@ end
    }
};
$operator.closing

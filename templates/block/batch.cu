// One thread's batch of items, as one value. Some operators do that with far less work than item by item.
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

// Of up to 32 items, those whose bits are set in `valid`, in order. `rank_of(k)` is what an indexed operator calls
// item k, and rises with k.
template <u32 COUNT, class RankOf> DEVICE value fold_batch(room_for<result, COUNT> &items, u32 valid, RankOf rank_of) {
    //@ if operator.core == "moments" then
    return moments_of(items, valid);
    //@ elseif by_floats and not operator.keeps_first then
    const auto oriented = [&](u32 k) { return $operator.flip ? -(f32)items[k] : (f32)items[k]; };
    f32 best = bits_as<f32>(0xff800000);
#pragma unroll
    for (u32 k = 0; k < COUNT; k++)
        if (valid >> k & 1)
            best = greater(best, oriented(k));
    u32 first = 0;
#pragma unroll
    for (u32 k = COUNT; k-- > 0;)
        first = valid >> k & 1 && oriented(k) == best ? k : first;
    if (RARELY(best != best))
#pragma unroll
        for (u32 k = COUNT; k-- > 0;)
            first = valid >> k & 1 && oriented(k) != oriented(k) ? k : first;
    return valid ? lift((result)($operator.flip ? -best : best), rank_of(first)) : neutral();
    //@ elseif operator.indexed and not operator.keeps_first then
    key best = 0;
    u32 first = 0;
#pragma unroll
    for (u32 k = COUNT; k-- > 0;) {
        const key own = to_key(items[k], $operator.flip);
        if (valid >> k & 1 && own >= best)
            best = own, first = k;
    }
    return valid ? value{best, (rank_type)rank_of(first)} : neutral();
    //@ else
    constexpr u32 CHAIN = 8; // a float sum's error grows with the length of its chain
    value sum = neutral();
#pragma unroll
    for (u32 first = 0; first < COUNT; first += CHAIN) {
        value chain = neutral();
#pragma unroll
        for (u32 k = first; k < first + CHAIN; k++)
            if (k < COUNT && valid >> k & 1)
                chain = combine(chain, lift(items[k % COUNT], rank_of(k)));
        sum = first ? combine(sum, chain) : chain;
    }
    return sum;
    //@ end
}
$operator.closing

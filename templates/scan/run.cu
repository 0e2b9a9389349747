// A run: the items in a row that one lane scans, held in registers. Of a run that ends the input only the first `live`
// items are real. A built-in operator works on the junk after them too, since nothing that follows is ever stored.
//@ include("block/fold.cu")
//@ local operator, item, result = problem.operator, problem.item, problem.result
//@ local words_sum = operator.packed == "sum" and result.size <= 4 and not problem.nullable

constexpr u32 RUNS = $geometry.part.runs, RUN_ITEMS = $(geometry.part.items // 32) / RUNS;
constexpr u32 ITEM_ALIGN = $(problem.align or item.size);
constexpr bool EXCLUSIVE = $(problem.exclusive == 1), NULLABLE = $(problem.nullable == 1);

typedef run_of<RUN_ITEMS * sizeof(item)> item_run;
typedef run_of<RUN_ITEMS * sizeof(result)> result_run;

// A map is applied once, by map_run, and its results then stand for the items.
typedef $(problem.map and "result" or "item") operand;
typedef run_of<RUN_ITEMS * sizeof(operand)> operand_run;

// A run's items, and which of them count.
struct loaded_run {
    operand_run items;
    u64 index; // of the first
    u32 live;
    valid_run<RUN_ITEMS> valid;
};

// The map sees only the items that count. The others give zeros.
DEVICE result_run map_run(const input_args &input, const item_run &items, u64 index, u32 live) {
    const valid_run<RUN_ITEMS> valid(input, index, live);
    const auto map_where = [&](auto counts) {
        result_run results = {};
#pragma unroll
        for (u32 k = 0; k < RUN_ITEMS; k++)
            put_element(results.words, k,
                        counts(k) ? convert(input, element_in<item>(items.words, k), index + k)
                                  : bits_as<result>(words_of<result>{}));
        return results;
    };
    if (!NULLABLE && USUALLY(live == RUN_ITEMS))
        return map_where([](u32) { return true; });
    return map_where([&](u32 k) { return valid.has(k); });
}

// `sum`, and then item k if it counts.
DEVICE value add_item(const value &sum, const loaded_run &run, u32 k) {
    if (NULLABLE ? !run.valid.has(k) : !OPERATOR_IS_PURE && k >= run.live)
        return sum;
    // After the first item there is a value, and saying so spares a test for each of the others.
    const value so_far = k && !NULLABLE ? make_value(payload_of(sum), true) : sum;
    return combine(so_far, lift((result)element_in<operand>(run.items.words, k), run.index + k));
}

// One operand, or the neutral if its item is null.
DEVICE value fold_operand(const input_args &input, const operand *at, u64 index) {
    //@ if problem.map then
    const result x = bits_as<result>(load_words<sizeof(result), PIECE_OF<sizeof(result)>>(at));
    //@ else
    const result x = (result)load_item(at);
    //@ end
    return valid_items<1>(input, index) ? lift(x, index) : neutral();
}

DEVICE value fold_run(const loaded_run &run) {
    value sum = neutral();
    //@ if operator.packed and item.size == result.size and not problem.nullable then
#pragma unroll
    for (u32 k = 0; k < RUN_ITEMS / PACK_ITEMS; k++)
        sum = combine(sum, fold_words(element_in<pack>(run.items.words, k), run.index));
    //@ else
#pragma unroll
    for (u32 k = 0; k < RUN_ITEMS; k++)
        sum = add_item(sum, run, k);
    //@ end
    return NULLABLE ? sum : make_value(payload_of(sum), run.live > 0);
}

DEVICE result_run scan_run(const loaded_run &run, value sum) {
    result_run results = {};
    //@ if words_sum then
    // A dot product with ones adds the first few items of a word, with no need to take it apart.
    constexpr u32 PER_WORD = 4 / sizeof(item);
    typedef $(item.kind == "signed" and "i32" or "u32") word;
    value before_word = sum;
#pragma unroll
    for (u32 k = 0; k < RUN_ITEMS; k++) {
        const word ones = 0x01010101 >> 8 * (3 - k % PER_WORD);
        before_word = k % PER_WORD ? before_word : sum;
        const value next =
            $(item.size == 1 and "__dp4a" or "__dp2a_lo")((word)run.items.words[k / PER_WORD], ones, (word)before_word);
        put_element<value, sizeof(result)>(results.words, k, EXCLUSIVE ? sum : next);
        sum = next;
    }
    //@ else
#pragma unroll
    for (u32 k = 0; k < RUN_ITEMS; k++) {
        const value next = add_item(sum, run, k), shown = EXCLUSIVE ? sum : next;
        put_element(results.words, k,
                    lower(NULLABLE || (EXCLUSIVE && k == 0) ? shown : make_value(payload_of(shown), true)));
        sum = next;
    }
    //@ end
    return results;
}

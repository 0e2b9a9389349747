// A run: the items in a row that one lane scans, held in registers. Of a run that ends the input only the first `live`
// items are real. A built-in operator works on the junk after them too, since nothing that follows is ever stored.
//@ include("block/fold.cu")
//@ local operator, item, result = problem.operator, problem.item, problem.result
//@ local words_sum = operator.packed == "sum" and result.size <= 4 and not problem.nullable

constexpr u32 RUNS = $geometry.part.runs, RUN_ITEMS = $(geometry.part.items // 32) / RUNS;
constexpr u32 ITEM_ALIGN = $(problem.align or item.size);
constexpr bool JUNK_IS_HARMLESS = OPERATOR_IS_PURE && $(not problem.map);
constexpr bool EXCLUSIVE = $(problem.exclusive == 1), NULLABLE = $(problem.nullable == 1);

typedef run_of<RUN_ITEMS * sizeof(item)> item_run;
typedef run_of<RUN_ITEMS * sizeof(result)> result_run;

// A run's items, and which of them count.
struct loaded_run {
    item_run items;
    u64 index; // of the first
    u32 live;
    valid_run<RUN_ITEMS> valid;
};

// `sum`, and then item k if it counts.
DEVICE value add_item(const value &sum, const input_args &input, const loaded_run &run, u32 k) {
    if (NULLABLE ? !run.valid.has(k) : !JUNK_IS_HARMLESS && k >= run.live)
        return sum;
    // After the first item there is a value, and saying so spares a test for each of the others.
    const value so_far = k && !NULLABLE ? make_value(payload_of(sum), true) : sum;
    return combine(so_far, take(input, element_in<item>(run.items.words, k), run.index + k));
}

DEVICE value fold_run(const input_args &input, const loaded_run &run) {
    value sum = neutral();
    //@ if operator.packed and item.size == result.size and not problem.nullable then
#pragma unroll
    for (u32 k = 0; k < RUN_ITEMS / PACK_ITEMS; k++)
        sum = combine(sum, fold_words(element_in<pack>(run.items.words, k), run.index));
    //@ else
#pragma unroll
    for (u32 k = 0; k < RUN_ITEMS; k++)
        sum = add_item(sum, input, run, k);
    //@ end
    return NULLABLE ? sum : make_value(payload_of(sum), run.live > 0);
}

DEVICE result_run scan_run(const input_args &input, const loaded_run &run, value sum) {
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
        const value next = add_item(sum, input, run, k), shown = EXCLUSIVE ? sum : next;
        put_element(results.words, k,
                    lower(NULLABLE || (EXCLUSIVE && k == 0) ? shown : make_value(payload_of(shown), true)));
        sum = next;
    }
    //@ end
    return results;
}

// A run: the items in a row that one lane scans, held in registers. Of a run that ends the input only the first `live`
// items are real. A built-in operator works on the junk after them too, since nothing that follows is ever stored.
//@ include("block/fold.cu")
//@ local operator, item, result = problem.operator, problem.item, problem.result
//@ local words_sum = operator.packed == "sum" and result.size <= 4

constexpr u32 RUN_ITEMS = $(geometry.part.items // 32);
constexpr u32 ITEM_ALIGN = $(problem.align or item.size);
constexpr bool JUNK_IS_HARMLESS = OPERATOR_IS_PURE && $(not problem.map);
constexpr bool EXCLUSIVE = $(problem.exclusive == 1);

typedef run_of<RUN_ITEMS * sizeof(item)> item_run;
typedef run_of<RUN_ITEMS * sizeof(result)> result_run;

// `sum`, and then item k if it is real. In all of these, `index` is the first item's.
DEVICE value add_item(const value &sum, const input_args &input, const item_run &items, u64 index, u32 live, u32 k) {
    if (!JUNK_IS_HARMLESS && k >= live)
        return sum;
    // After the first item there is a value, and saying so spares a test for each of the others.
    const value so_far = k ? make_value(payload_of(sum), true) : sum;
    return combine(so_far, take(input, element_in<item>(items.words, k), index + k));
}

DEVICE value fold_run(const input_args &input, const item_run &items, u64 index, u32 live) {
    value sum = neutral();
    //@ if operator.packed and item.size == result.size then
#pragma unroll
    for (u32 k = 0; k < RUN_ITEMS / PACK_ITEMS; k++)
        sum = combine(sum, fold_words(element_in<pack>(items.words, k), index));
    //@ else
#pragma unroll
    for (u32 k = 0; k < RUN_ITEMS; k++)
        sum = add_item(sum, input, items, index, live, k);
    //@ end
    return make_value(payload_of(sum), live > 0);
}

DEVICE result_run scan_run(const input_args &input, const item_run &items, u64 index, u32 live, value sum) {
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
            $(item.size == 1 and "__dp4a" or "__dp2a_lo")((word)items.words[k / PER_WORD], ones, (word)before_word);
        put_element<value, sizeof(result)>(results.words, k, EXCLUSIVE ? sum : next);
        sum = next;
    }
    //@ else
#pragma unroll
    for (u32 k = 0; k < RUN_ITEMS; k++) {
        const value next = add_item(sum, input, items, index, live, k);
        put_element(results.words, k,
                    lower(EXCLUSIVE && k == 0 ? sum : make_value(payload_of(EXCLUSIVE ? sum : next), true)));
        sum = next;
    }
    //@ end
    return results;
}

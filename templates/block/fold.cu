// Combines the items of one pack. Narrow items are worked on a whole word at a time.
//@ include("block/batch.cu")
//@ include("block/pack.cu")
//@ include("block/warp.cu")
//@ local operator, item = problem.operator, problem.item
//@ local packed = item.size <= 2 and operator.packed

//@ if packed == "sum" then
DEVICE value fold_words(const pack &items, u64 index) {
    $(item.kind == "signed" and "i32" or "u32") sum = 0;
    const decltype(sum) ones = 0x01010101;
#pragma unroll
    for (u32 k = 0; k < PACK_WORDS; k++)
        sum = $(item.size == 1 and "__dp4a" or "__dp2a_lo")((decltype(sum))items.words[k], ones, sum);
    return (value)sum;
}
//@ elseif packed == "bitwise" then
DEVICE value fold_words(const pack &items, u64 index) {
    u32 word = items.words[0] $operator.symbol items.words[1] $operator.symbol items.words[2];
    word = word $operator.symbol items.words[3];
#pragma unroll
    for (u32 shift = 16; shift >= 8 * sizeof(item); shift /= 2)
        word = word $operator.symbol(word >> shift);
    return lift((result)bits_as<item>(word), index);
}
//@ elseif packed then
// The greatest or least item of a pack, by the keys of two items at a time.
DEVICE item best_item(const pack &items, bool for_min) {
    constexpr u32 EACH = sizeof(item) == 1 ? 0x01010101 : 0x00010001;
    u32 best = 0;
#pragma unroll
    for (u32 k = 0; k < PACK_WORDS; k++) {
        u32 keys = items.words[k] ^ flip_bits<item_order>(for_min) * EACH;
        if (item_order::IS_FLOAT)
            keys = __vsub2(keys ^ ((keys >> 15 & EACH) * 0x7fff | 0x80008000), item_order::NANS * EACH);
        else if (item_order::IS_SIGNED)
            keys ^= item_order::SIGN * EACH;
        // A 16-bit max is decided by the high byte, so bytes are compared again with the low ones shifted up.
        best = __vmaxu2(best, sizeof(item) == 1 ? __vmaxu2(keys, keys << 8) : keys);
    }
    return keyed_by<item_order>(max(best, best << 16) >> (32 - 8 * sizeof(item)), for_min);
}

// With an indexed operator, the index is the pack's and not the item's.
DEVICE value fold_words(const pack &items, u64 index) {
    //@ if packed == "extremes" then
    return {to_key((result)best_item(items, FOR_MIN), FOR_MIN), to_key((result)best_item(items, FOR_MAX), FOR_MAX)};
    //@ else
    return lift((result)best_item(items, $operator.flip), index);
    //@ end
}
//@ end

// Folds the items whose bits are set in `valid`, one by one, as a binary tree. `index` is the first item's.
DEVICE value fold_items(const input_args &input, const pack &items, u64 index, u32 valid) {
    value values[PACK_ITEMS];
#pragma unroll
    for (u32 k = 0; k < PACK_ITEMS; k++)
        values[k] = valid >> k & 1 ? take(input, item_in(items, k), index + k) : neutral();
    return fold(values);
}

// Folds the items of a pack whose bits are set in `valid`, a word at a time where the operator allows.
DEVICE value fold_valid(const input_args &input, const pack &items, u64 index, u32 valid) {
    //@ if packed and not operator.indexed then
    // The other items are replaced by one that changes nothing: 0 in a sum or an xor, and else a copy of a valid one.
    u32 filler = 0;
    //@ if problem.op ~= "sum" and problem.op ~= "xor" then
    if (!valid)
        return neutral();
    const u32 byte = (__ffs(valid) - 1) * sizeof(item);
    const u32 word = byte < 8 ? items.words[0] : items.words[2], next = byte < 8 ? items.words[1] : items.words[3];
    filler = __byte_perm(word, next, byte % 8 * 0x1111 + (sizeof(item) == 1 ? 0 : 0x1010));
    //@ end
    pack filled;
#pragma unroll
    for (u32 k = 0; k < PACK_WORDS; k++) {
        const u32 keep = sizeof(item) == 1 ? ((valid >> 4 * k & 15) * 0x00204081 & 0x01010101) * 0xff
                                           : ((valid >> 2 * k & 3) * 0x00008001 & 0x00010001) * 0xffff;
        filled.words[k] = (items.words[k] & keep) | (filler & ~keep);
    }
    return fold_words(filled, index);
    //@ elseif operator.core == "moments" and not problem.fixed_order then
    batch_of<PACK_ITEMS> batch;
#pragma unroll
    for (u32 k = 0; k < PACK_ITEMS; k++)
        batch.put(k, valid >> k & 1, input, item_in(items, k), index + k);
    return batch.fold([](u32) { return 0; });
    //@ else
    return fold_items(input, items, index, valid);
    //@ end
}

// A whole pack, less its null items.
DEVICE value fold_pack(const input_args &input, const pack &items, u64 index) {
    //@ if packed and not operator.indexed and not problem.nullable then
    return fold_words(items, index);
    //@ else
    return fold_valid(input, items, index, valid_items<PACK_ITEMS>(input, index));
    //@ end
}

// One item, or the neutral if it is null.
DEVICE value fold_item(const input_args &input, item x, u64 index) {
    return valid_items<1>(input, index) ? take(input, x, index) : neutral();
}

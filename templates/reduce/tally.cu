// A thread's running value, over single values and over packs, which must come in rising order.
//@ include("block/fold.cu")
//@ include("block/running.cu")
//@ local operator = problem.operator

//@ if operator.indexed and operator.packed and not problem.nullable then
// Keeps the best pack whole, and looks for the item in it only once, at the end.
struct tally : running_value {
    key best = 0;
    pack items = {};
    u64 index = ~0ull;

    DEVICE void add_pack(const input_args &, const pack &seen, u64 seen_index) {
        //@ if problem.item.size <= 2 then
        const key seen_best = fold_words(seen, 0).best;
        //@ else
        key seen_best = 0;
#pragma unroll
        for (u32 k = 0; k < PACK_ITEMS; k++)
            seen_best = max(seen_best, key_of<result_order>((result)item_in(seen, k), $operator.flip));
        seen_best = merge_ties(seen_best);
        //@ end
        if (seen_best > best || index == ~0ull)
            best = seen_best, items = seen, index = seen_index;
    }

    DEVICE value total() const {
        u32 first = 0;
#pragma unroll
        for (u32 k = PACK_ITEMS; k-- > 0;)
            first = to_key((result)item_in(items, k), $operator.flip) == best ? k : first;
        return combine(running, {best, index == ~0ull ? index : index + first});
    }
};
//@ else
struct tally : running_value {
    DEVICE void add_pack(const input_args &input, const pack &seen, u64 index) {
        add(fold_pack(input, seen, index));
    }
};
//@ end

// A comparison with a value given at run time. All six are one test: whether an item lies in a closed range, or for
// "not equal" whether it does not. NaNs lie in no range, and -0 and +0 lie in the same ones.
//@ include("block/keys.cu")
//@ include("select/packed.cu")

struct comparison {
    item low, high;
    u32 invert;

    DEVICE comparison(const select_args &args) {
        typedef item_order::word word;
        constexpr word GREATEST = item_order::IS_FLOAT ? item_order::NAN_KEY - 1 : item_order::ALL;
        invert = args.comparison & ITEM_UNORDERED ? ~0u : 0;
        const u32 wanted = (args.comparison ^ invert) & (ITEM_BELOW | ITEM_SAME | ITEM_ABOVE);

        // The keys of the items that equal the value.
        word first = key_of<item_order>(read_scalar<item>(args.value), FOR_MAX), last = first;
        if (item_order::IS_FLOAT && first - GREATEST / 2 < 2)
            first = GREATEST / 2, last = first + 1;

        const bool none = !wanted || first > GREATEST || (wanted == ITEM_BELOW && first == 0) ||
                          (wanted == ITEM_ABOVE && last == GREATEST);
        const word from = wanted & ITEM_BELOW ? 0 : wanted & ITEM_SAME ? first : last + 1;
        const word to = wanted & ITEM_ABOVE ? GREATEST : wanted & ITEM_SAME ? last : first - 1;
        low = keyed_by<item_order>(none ? GREATEST : from, FOR_MAX);
        high = keyed_by<item_order>(none ? 0 : to, FOR_MAX);
    }

    //@ if problem.item.size <= 2 then
    typedef packed<sizeof(item)> fields;

    // Fields that are ordered as unsigned numbers.
    static DEVICE u32 ordered(u32 word) {
        if (item_order::IS_FLOAT)
            word ^= (word >> 15 & fields::EACH) * 0x7fff;
        return item_order::IS_SIGNED ? word ^ fields::TOP : word;
    }

    // Sets the top bit of each field that is in the range.
    DEVICE u32 holds(u32 word) const {
        const u32 lows = ordered(to_words(low).words[0] * fields::EACH);
        const u32 highs = ordered(to_words(high).words[0] * fields::EACH);
        return fields::at_least(ordered(word), lows) & ~fields::above(ordered(word), highs) & fields::TOP;
    }
    //@ else
    DEVICE bool holds(item x) const {
        return low <= x && x <= high;
    }
    //@ end

    DEVICE bool keeps(item x) const {
        //@ if problem.item.size <= 2 then
        return (holds(to_words(x).words[0]) >> (8 * sizeof x - 1) ^ invert) & 1;
        //@ else
        return holds(x) != (invert != 0);
        //@ end
    }
};

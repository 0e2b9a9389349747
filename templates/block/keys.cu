// Keys: unsigned words whose greatest belongs to the greatest item, or with FOR_MIN to the least. In both orders -0
// lies below +0, and a NaN's key beats any number's. Key 0 is the result for no items. Argmin and argmax must find the
// first of equal items, so for them the two zeros share a key, and so do all NaNs.
//@ include("common/types.cu")

template <class Type, class Word, bool SIGNED, u32 FRACTION_BITS> struct order_of {
    typedef Word word;
    typedef Type type;
    static constexpr bool IS_FLOAT = FRACTION_BITS > 0, IS_SIGNED = SIGNED;
    static constexpr word SIGN = (word)1 << (8 * sizeof(type) - 1), ALL = SIGN - 1 + SIGN;
    static constexpr word NANS = ((word)1 << FRACTION_BITS) - 1; // how many of each sign there are
    static constexpr word NAN_KEY = ALL - 2 * NANS + 1;
    static constexpr word ZERO_KEY = SIGN - NANS; // of a float: the greater of its two zeros' keys
};

//@ for _, role in ipairs({ "item", "result" }) do
//@ local type = problem[role]
//@ if type.kind ~= "struct" then
typedef order_of<$role, $(type.size == 8 and "u64" or "u32"), $(type.kind ~= "unsigned"), $(type.fraction_bits or 0)>
    $(role.."_order");
//@ end
//@ end

constexpr bool FOR_MIN = true, FOR_MAX = false;

// The bits of an item to invert, so that with `for_min` its order is reversed.
template <class Order> DEVICE typename Order::word flip_bits(bool for_min) {
    return !for_min ? 0 : Order::IS_FLOAT ? Order::SIGN : Order::ALL;
}

template <class Order> DEVICE typename Order::word key_of(typename Order::type x, bool for_min) {
    typename Order::word bits = 0;
    memcpy(&bits, &x, sizeof x);
    bits ^= Order::IS_FLOAT && bits & Order::SIGN ? Order::ALL : Order::IS_SIGNED ? Order::SIGN : 0;
    bits ^= for_min ? Order::ALL : 0;
    if (!Order::IS_FLOAT)
        return bits;
    // In this order the NaNs of one sign are the least keys. Subtracting their number wraps them round to the top.
    return (bits - Order::NANS) & Order::ALL;
}

template <class Order> DEVICE typename Order::type keyed_by(typename Order::word bits, bool for_min) {
    if (!Order::IS_FLOAT) {
        bits ^= Order::IS_SIGNED ? Order::SIGN : 0;
    } else if (bits >= Order::NAN_KEY) {
        return bits_as<typename Order::type>(Order::SIGN - 1);
    } else {
        bits += Order::NANS;
        bits ^= bits & Order::SIGN ? Order::SIGN : Order::ALL;
    }
    return bits_as<typename Order::type>(bits ^ flip_bits<Order>(for_min));
}

typedef result_order::word key;

typedef $(problem.operator.rank or "u64") rank_type;
constexpr rank_type NO_RANK = ~(rank_type)0;

struct ranked_key {
    key best;
    rank_type index;
    //@ if problem.operator.keeps_first then
    rank_type first; // the least index of any item, null ones too
    //@ end
};

// The greater, or of equal ones the earlier.
DEVICE ranked_key better(const ranked_key &a, const ranked_key &b) {
    ranked_key winner = (b.best > a.best) | ((b.best == a.best) & (b.index < a.index)) ? b : a;
    //@ if problem.operator.keeps_first then
    winner.first = min(a.first, b.first);
    //@ end
    return winner;
}

struct key_range {
    key least, greatest;
};

// Gives equal items one key, where the operator needs that. It keeps the order, so it may follow a max of keys.
DEVICE key merge_ties(key bits) {
    //@ if problem.operator.indexed and problem.result.kind == "float" then
    return bits == result_order::ZERO_KEY - 1 ? result_order::ZERO_KEY : min(bits, +result_order::NAN_KEY);
    //@ else
    return bits;
    //@ end
}

DEVICE key to_key(result x, bool for_min) {
    return merge_ties(key_of<result_order>(x, for_min));
}

DEVICE result from_key(key bits, bool for_min) {
    return keyed_by<result_order>(bits, for_min);
}

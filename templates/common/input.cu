// How every kernel reads its count and its items: the one place for counts on the device, rows, nulls and maps.
//@ include("common/types.cu")

// Without `in`, the user's code is given no item. Nothing may be loaded or prefetched, and any bits stand in for items.
constexpr bool HAS_ITEMS = $(not problem.no_in);

// Call it after enter_kernel().
DEVICE u64 input_count(const input_args &input) {
    //@ if problem.device_count then
    return min(*input.device_count, input.count);
    //@ else
    return input.count;
    //@ end
}

DEVICE const item *item_address(const input_args &input, u64 index) {
    //@ if problem.rows then
    const u8 *row = (const u8 *)input.items + index / input.row_length * input.row_stride;
    return (const item *)row + index % input.row_length;
    //@ else
    return (const item *)input.items + index;
    //@ end
}

// COUNT bits, at most 25, from bit `first` of a bitmap. It reads only the bytes that hold them.
template <u32 COUNT> DEVICE u32 load_bits(const u8 *bitmap, u64 first) {
    const u8 *bytes = bitmap + first / 8;
    const u32 shift = first % 8;
    u32 bits = 0;
#pragma unroll
    for (u32 byte = 0; byte < (COUNT + 14) / 8; byte++)
        if (8 * byte < shift + COUNT)
            bits |= (u32)bytes[byte] << 8 * byte;
    return bits >> shift & ((1u << COUNT) - 1);
}

// A bit for each of COUNT items from `index` on, set unless the item is null.
template <u32 COUNT> DEVICE u32 valid_items(const input_args &input, u64 index) {
    //@ if problem.nullable then
    return load_bits<COUNT>(input.validity, input.validity_first_bit + index);
    //@ else
    return (1u << COUNT) - 1;
    //@ end
}

// As valid_items, for the first `live` of COUNT items, where COUNT may be any number. The other bits are clear.
template <u32 COUNT> struct valid_run {
    u32 words[(COUNT + 31) / 32];

    DEVICE valid_run(const input_args &input, u64 index, u32 live) {
#pragma unroll
        for (u32 first = 0; first < COUNT; first += 32) {
            const u32 count = min(live - min(live, first), 32u);
            u64 bits = ~0ull;
            //@ if problem.nullable then
            const u64 bit = input.validity_first_bit + index + first;
            bits = 0;
#pragma unroll
            for (u32 byte = 0; byte < (min(COUNT, 32u) + 14) / 8; byte++)
                if (count && 8 * byte < bit % 8 + count)
                    bits |= (u64)input.validity[bit / 8 + byte] << 8 * byte;
            bits >>= bit % 8;
            //@ end
            words[first / 32] = bits & ((1ull << count) - 1);
        }
    }

    DEVICE bool has(u32 k) const {
        return words[k / 32] >> k % 32 & 1;
    }
};

DEVICE user::wt_params input_params(const input_args &input) {
    return bits_as<user::wt_params>(input.params);
}

//@ if problem.map then
namespace user {
DEVICE wt_result wt_map(const wt_item $(problem.no_in and "" or "x"), const ::u64 i, const wt_params p) {
    //@ paste("map", "return (wt_result)(" .. problem.texts.map:gsub("^%s*{", "wt_result%0") .. "\n);")
}
} // namespace user
//@ end

// The item at `index` as the output's type.
DEVICE result convert(const input_args &input, item x, u64 index) {
    //@ if problem.map then
    return user::wt_map(x, index, input_params(input));
    //@ else
    return (result)x;
    //@ end
}

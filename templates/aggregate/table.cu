// What a call asks for: its arguments, and the user's expressions as functions of a row. lists.cu and weights.cu each
// supply the type `table_args`, and these functions of it:
//
//   group_count, output_address
//   column_address, column_bitmap, column_first_bit   by the column's `word` in gen/aggregate/query.lua
//   open_table                                        the whole block calls it once, before it finds any row's group
//@ include("common/input.cu")
//@ include("arch/half.cu")
//@ include(problem.weight and "aggregate/weights.cu" or "aggregate/lists.cu")
//@ local asked = problem.query

namespace user {
struct wt_values {
    //@ for number, column in ipairs(asked.columns) do
    //@ local type = column.type.name:match("f16") and "f32" or column.type.name
    ::$type column_$number;
    bool is_null_$number;
    //@ end
};

template <class Number> constexpr bool wt_is_integer = (Number)0.5f != 0.5f;
template <> constexpr bool wt_is_integer<const f16> = false;
template <> constexpr bool wt_is_integer<const bf16> = false;

// Any group that is out of range stays so.
template <class Integer> DEVICE ::u32 wt_narrow(Integer group) {
    return sizeof group <= 4 || (group >= 0 && group <= 1 << 30) ? (::u32)group : ~0u;
}

//@ local is_integer = "wt_is_integer<decltype(wt_found)>"
//@ local parameters = "const wt_values &wt_row, const ::u64 i, const wt_params &p"
//@ for number, term in ipairs(asked.where and asked.where.terms or {}) do
DEVICE bool wt_where_$number($parameters) {
    //@ paste("where", "return (bool)(" .. term.code .. "\n);")
}
//@ end

DEVICE ::u32 wt_group($parameters) {
    //@ paste("group", "const auto wt_found = (" .. (asked.group and asked.group.code or "0") .. "\n); " ..
    //@       ('static_assert(%s, "group is not an integer");'):format(is_integer))
    return wt_narrow(+wt_found);
}

//@ for number, aggregate in ipairs(asked.aggregates) do
//@ local field, result, value = ("aggregations[%d]."):format(number - 1), aggregate.result, aggregate.value
//@ local check = 'static_assert(%s, "%svalue %s, which the type %s cannot hold");'
//@ local column = value and value.column and asked.columns[value.column].type
//@ if value and aggregate.op == "count" then
DEVICE auto wt_counted_$number($parameters) {
    //@ paste(field .. "value", "return (" .. value.code .. "\n);")
}
//@ elseif value then
DEVICE auto wt_value_$number($parameters) {
    //@ local fits = check:format(result.integer and is_integer or true, field, "is a float", result.name)
    //@ paste(field .. "value", "const auto wt_found = (" .. value.code .. "\n); " .. fits)
    //@ local orders = column and column.integer and (aggregate.op == "min" or aggregate.op == "max")
    //@ local flips = orders and column.kind ~= result.kind and (column.kind == "signed" or column.size == result.size)
    //@ if column and column.integer == result.integer and (column.size > result.size or flips) then
    //@ paste(field .. "value", check:format(false, field, "is a column of " .. column.name, result.name))
    //@ end
    return wt_found;
}
//@ end
//@ if aggregate.kind == "custom" then
//@ local type = "::" .. aggregate.operand.name
DEVICE $type wt_combine_$number(const $type a, const $type b, const wt_params &p) {
    //@ paste(field .. "combine", "return (" .. type .. ")(" .. aggregate.combine .. "\n);")
}

DEVICE $type wt_identity_$number(const wt_params &p) {
    //@ paste(field .. "identity", "return (" .. type .. ")(" .. aggregate.identity .. "\n);")
}
//@ end
//@ end
} // namespace user

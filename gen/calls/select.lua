-- The description of wt_select, wt_partition and wt_unique. With the test `bits` it serves wt_bit_indices too.

local v = require("gen.calls.vocabulary")

-- One u32 or u64 for each kept item.
---@param name string
---@param bytes string
---@param options ArrayOptions
---@return Member
local function numbers(name, bytes, options)
  options.partly, options.slot = true, "out_numbers"
  return v.output(name, ("wt_unsigned(%s)"):format(bytes), "count", options)
end

---@type Description
return {
  includes = "select/comparison.h",
  types = { "item" },
  sizes = { "count" },
  options = { "no_count" },
  fields = {
    v.choice("test", { "compare", "flags", "mask", "where", "unique", "bits" }, "bits"),
    v.choice("rejects", { "none", "back", "apart" }, "none"),
    v.number("no_items"),
    v.number("in_place"),
    v.number("out_mask"),
    v.number("indices"), -- the bytes of an element of each of these three
    v.number("lengths"),
    v.number("values"),
    v.number("wide", "count > UINT32_MAX"),
  },
  arguments = {
    v.output("out", "item", "count", {
      optional = true,
      when = "!no_items",
      partly = "rejects != REJECTS_BACK",
      shares = { items = "rejects != REJECTS_BACK" },
    }),
    v.output("out_rejected", "item", "count", { optional = true, when = "rejects == REJECTS_APART", partly = true }),
    v.output("out_count", "u64", "1", { when = "!no_count", shares = { count = true } }),
    numbers("out_indices", "indices", { when = "indices && test != TEST_BITS" }),
    numbers("out_bits", "indices", { when = "test == TEST_BITS", as = "out_indices", called = "out" }),
    numbers("out_lengths", "lengths", { when = "lengths" }),
    v.output("out_mask", "u8", "howmany(count, 8)", { when = "out_mask" }),
    v.input("values", "wt_unsigned(values)", "count", { when = "values", shares = { values = true } }),
    v.output(
      "out_values",
      "wt_unsigned(values)",
      "count",
      { when = "values", partly = true, shares = { values = true } }
    ),
    v.input("flags", "u8", "count", { when = "test == TEST_FLAGS", as = "marks" }),
    v.input("mask", "u8", "count", { when = "test == TEST_MASK", as = "marks", first_bit = "first_bit" }),
    v.word("first_bit", "u32"),
    v.member("comparison", "u32"),
    v.items(),
    v.scalar("value", "item"),
  },
  -- A call cannot know how much it will keep, so each problem is tuned at several densities.
  cases = {
    v.case("select_u8_50", "type=u8 keep=50"),
    v.case("select_i32_1", "type=i32 keep=1"),
    v.case("select_i32_50", "type=i32 keep=50"),
    v.case("select_i64_50", "type=i64 keep=50"),
    v.case("flagged_i32_1", "type=i32 test=flags keep=1"),
    v.case("flagged_i32_50", "type=i32 test=flags keep=50"),
    v.case("partition_i32_50", "type=i32 rejects=back keep=50"),
    v.case("unique_i32_run8", "type=i32 test=unique run=8"),
    v.case("select_u8_1", "type=u8 keep=1", "tuning_only"),
    v.case("select_u8_99", "type=u8 keep=99", "tuning_only"),
    v.case("select_i32_99", "type=i32 keep=99", "tuning_only"),
    v.case("select_i64_1", "type=i64 keep=1", "tuning_only"),
    v.case("select_i64_99", "type=i64 keep=99", "tuning_only"),
    v.case("flagged_i32_99", "type=i32 test=flags keep=99", "tuning_only"),
    v.case("unique_i32_run1", "type=i32 test=unique run=1", "tuning_only"),
  },
}

-- The description of wt_count_bits. wt_bit_indices has the arguments of select.

local v = require("gen.calls.vocabulary")

---@type Description
return {
  prefix = "BITS_",
  arguments = {
    v.output("out", "u64", "1", { shares = { count = true } }),
    v.word("first_bit", "u64"), -- 0 to 7
    v.items(), -- its counts are in bits
  },
  cases = {
    v.case("popcount_u32", "gives=count"),
    v.case("bit_indices_1", "gives=indices keep=1"),
    v.case("bit_indices_50", "gives=indices keep=50"),
    v.case("bit_indices_99", "gives=indices keep=99", "tuning_only"),
  },
}

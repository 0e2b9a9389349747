-- The description of wt_aggregate. Its columns and aggregations are lists, which reach the generator as a text that
-- gen/aggregate/query.lua reads. A weighted histogram is a problem of this family, with the arguments of wt_histogram.

local v = require("gen.calls.vocabulary")

local cases = {}
for _, groups in ipairs({ 8, 50, 1000, 10000, 100000, 10000000 }) do
  for _, data in ipairs({ "uniform", "zipf" }) do
    cases[#cases + 1] = v.case(("sum_f32_by_%d_%s"):format(groups, data), ("groups=%d data=%s"):format(groups, data))
  end
end
cases[#cases + 1] = v.case("weighted_hist_f32_256", "query=weighted groups=256")
cases[#cases + 1] = v.case("tpch_q1", "query=q1")
cases[#cases + 1] = v.case("tpch_q6", "query=q6")

---@type Description
return {
  prefix = "AGGREGATE_",
  includes = "aggregate/words.h",
  sizes = { "count" },
  fields = {
    v.number("group_class"),
    v.number("columns"),
    v.number("row_bytes"),
    v.number("result_bytes"),
    v.number("filtered"),
    v.number("unaligned"),
    v.number("huge", "count > UINT32_MAX"),
  },
  arguments = {
    v.word("groups", "u64"),
    v.items(), -- its counts and params alone
    -- Each column's address, and if it has nulls, its bitmap's and its first bit; then each output's address.
    v.member("words[AGGREGATE_WORDS]", "table_word"),
  },
  cases = cases,
}

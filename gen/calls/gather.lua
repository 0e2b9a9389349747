-- The description of wt_gather. Its columns are a list, whose fields gen/columns.lua explains.

local v = require("gen.calls.vocabulary")

---@type Description
return {
  prefix = "GATHER_",
  includes = "common/column_args.h",
  sizes = { "count" },
  fields = {
    v.number("missing"),
    v.number("longer"),
    v.number("shorter"),
    v.number("huge", "(count | in_count) > UINT32_MAX"),
  },
  arguments = {
    v.output("out_missing", "u64", "1", { when = "missing" }),
    v.word("in_count", "u64"),
    v.word("wrap", "u64"), -- what is added to a negative index: `in_count` or 0
    v.items(), -- the indices
    v.member("columns[COLUMN_SLOTS]", "column_args"),
  },
  cases = {
    v.case("gather_4", "width4=1"),
    v.case("gather_4_rising", "width4=1 order=rising", "tuning_only"),
  },
}

-- The description of wt_select and wt_partition with further columns or three parts. Their kernel takes select's
-- struct, and this one after it. The columns are a list, whose fields gen/columns.lua explains.

local v = require("gen.calls.vocabulary")

---@type Description
return {
  prefix = "TABLE_",
  includes = "common/column_args.h",
  options = { "counts_second" },
  fields = { v.number("second") },
  arguments = {
    v.output("out_second_count", "u64", "1", { when = "counts_second" }),
    v.member("columns[COLUMN_SLOTS]", "column_args"),
  },
  -- A call cannot know how much it will keep, so each problem is tuned at several densities.
  cases = {
    v.case("five_columns_50", "type=i32 width4=5 keep=50"),
    v.case("five_columns_1", "type=i32 width4=5 keep=1", "tuning_only"),
  },
}

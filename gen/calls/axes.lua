-- The description of wt_reduce_segments and wt_scan_segments with `inner`. Only its cases are its own.

local segments = require("gen.calls.segments")
local v = require("gen.calls.vocabulary")

local JOBS = {
  { "sum", "op=sum" },
  { "argmax", "op=argmax indices=8 no_out=1" },
  { "mean_variance", "op=mean_variance" },
  { "cumsum", "op=sum scans=1" },
}

-- Each size of a case along columns is a problem of its own, so tuning all would take most of `tune`'s time.
local TUNED = {
  sum_f32_rows32 = true,
  sum_f32_rows128256 = true,
  sum_f32_columns1024 = true,
  sum_bf16_columns128256 = true,
  argmax_bf16_rows128256 = true,
  mean_variance_bf16_rows1024 = true,
  mean_variance_bf16_columns32 = true,
  cumsum_f32_columns32 = true,
  cumsum_bf16_rows128256 = true,
}

-- A matrix has as many rows of `side` items as the count fills.
---@type Case[]
local cases = {}
for _, job in ipairs(JOBS) do
  for _, type in ipairs({ "f32", "bf16" }) do
    for _, along in ipairs({ { "rows", "length" }, { "columns", "inner" } }) do
      for _, side in ipairs({ 32, 1024, 128256 }) do
        local name = ("%s_%s_%s%d"):format(job[1], type, along[1], side)
        local role = not TUNED[name] and "scored_only" or nil
        cases[#cases + 1] = v.case(name, ("%s type=%s %s=%d"):format(job[2], type, along[2], side), role)
      end
    end
  end
end

return setmetatable({ cases = cases }, { __index = segments })

-- Axes: a reduce or a scan along the middle axis of [outer][length][inner].

local default = require("gen.axes.default")
local layout = require("gen.axes.layout")
local lines = require("gen.axes.lines")
local reduces = require("gen.axes.reduces")
local scans = require("gen.axes.scans")
local segments = require("gen.families.segments")

---@type table<string, Variant>
local variants =
  { lines = lines, rows = reduces.rows, columns = reduces.columns, direct = scans.direct, staged = scans.staged }

---@param problem Problem
---@return boolean
local function scans_long_rows(problem)
  return problem.scans ~= nil and not problem.inner_class and (problem.length_class or math.huge) > 4096
end

-- Rows can also be scanned as any segments are. The default below may be any of these.
for _, name in ipairs({ "cluster", "tree", "lookback", "rounds" }) do
  local tiled = segments.variants[name]
  variants[name] = setmetatable({
    applies = function(problem, device)
      return problem.scans ~= nil and not problem.inner_class and assert(tiled.applies)(problem, device)
    end,
    suits = function(policy, problem, device)
      return scans_long_rows(problem) and assert(tiled.suits)(policy, problem, device)
    end,
  }, { __index = tiled })
end

---@type Family
return {
  variants = variants,
  complete = segments.complete,

  -- The scans of the segments family serve rows that no cluster holds. They take narrow items as words, which slows a
  -- large call.
  default = function(problem, device)
    local is_tiled = scans_long_rows(problem) and (layout.size(problem) >= 4 or problem.size_class <= 20)
    local own = default(problem, device)
    return is_tiled and own.cluster == 0 and segments.default(problem, device) or own
  end,

  -- A policy is made for a shape, and is worse than the default rule for any other.
  likeness = function(problem)
    return ("%s %d %d %d %d %d %d %d"):format(
      problem.scans and "scan" or problem.operator.indexed and "indexed" or "reduce",
      problem.item.size,
      problem.scans and problem.result.size or 0,
      problem.value_size,
      problem.length_class or 0,
      problem.inner_class or 1,
      problem.width or 1,
      problem.straddles or 0
    )
  end,
}

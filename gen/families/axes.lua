-- Axes: a reduce or a scan along the middle axis of [outer][length][inner].

local default = require("gen.axes.default")
local operators = require("gen.operators")
local reduces = require("gen.axes.reduces")
local scans = require("gen.axes.scans")

---@type Family
return {
  variants = { rows = reduces.rows, columns = reduces.columns, direct = scans.direct, staged = scans.staged },
  default = default,

  complete = function(problem)
    problem.operator = operators.nested(problem)
    problem.value_size = problem.operator.size
  end,

  -- A policy is made for a shape, and is worse than the default rule for any other.
  likeness = function(problem)
    return ("%s %d %d %d %d %d %d"):format(
      problem.scans and "scan" or problem.operator.indexed and "indexed" or "reduce",
      problem.item.size,
      problem.scans and problem.result.size or 0,
      problem.value_size,
      problem.length_class or 0,
      problem.inner_class or 1,
      problem.width or 1
    )
  end,
}

-- Select, partition and unique: the items that a test keeps, in order, in one launch.

local selection = require("gen.selection")

---@type Family
return {
  variants = selection.variants,

  complete = function(problem)
    selection.complete(problem, "wt_select")
  end,

  default = selection.default,

  likeness = function(problem)
    local source = selection.can_gather(problem) and problem.test or problem.rejects and "partition" or "items"
    local size = problem.no_items and selection.can_gather(problem) and 0 or problem.item.size
    return ("%d %s"):format(size, source)
  end,
}

-- Scan: every item's running total, in one launch and one pass. The variants are the drivers of gen/tiles.lua.

local tiles = require("gen.tiles")

-- The length of a run is part of the grouping, so `fixed_order` has only this one.
local FIXED_VECTORS = 5

---@type Family
local scan = {
  variants = tiles.variants({
    template = "scan/scan.cu",
    space = function(problem)
      return { vectors = problem.fixed_order and { FIXED_VECTORS } or { 1, 3, 5, 7, 9, 11, 13 } }
    end,
    part = function(policy, problem)
      local items = 32 * tiles.run_items(policy.vectors, math.max(problem.item.size, problem.result.size))
      return {
        items = items,
        bytes = items * math.max(problem.item.size, problem.result.size) + 16,
        input_bytes = items * problem.item.size,
      }
    end,
  }),

  likeness = function(problem)
    local order = problem.fixed_order and "fixed" or problem.operator.exact and "exact" or "rounded"
    return ("%d %d %s"):format(problem.item.size, problem.result.size, order)
  end,
}

function scan.default(problem, device)
  local small = problem.result.size << problem.size_class <= 1 << 20
  return tiles.default(scan, { vectors = small and not problem.fixed_order and 3 or FIXED_VECTORS }, problem, device)
end

return scan

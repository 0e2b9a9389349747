-- Scan: every item's running total, in one launch and one pass. The variants are the drivers of gen/tiles.lua.

local operators = require("gen.operators")
local tile_default = require("gen.tile_default")
local tiles = require("gen.tiles")
local with_chain = require("gen.chain")

-- The length of a run is part of the grouping, so `fixed_order` has only one.
---@param problem Problem
---@return integer[]
local function lengths(problem)
  return problem.fixed_order and { 5 } or { 1, 3, 5, 7, 9 }
end

local variants = tiles.variants({
  template = "scan/scan.cu",
  space = function(problem)
    return { vectors = lengths(problem) }
  end,
  part = function(policy, problem)
    local items = 32 * tiles.run_items(policy.vectors, math.max(problem.item.size, problem.result.size))
    return {
      items = items,
      bytes = items * math.max(problem.item.size, problem.result.size) + 16,
      input_bytes = items * problem.item.size,
      writes_as_much = true,
    }
  end,
})

---@type Family
local description = {
  variants = variants,

  default = function(problem, device)
    return tile_default(variants, { lengths = lengths(problem) }, problem, device)
  end,

  complete = function(problem)
    problem.operator = operators.leanest(problem, 4)
  end,

  likeness = function(problem)
    local order = problem.fixed_order and "fixed" or problem.operator.exact and "exact" or "rounded"
    -- The min and max of 8-byte items are far more work than the sums that are tuned.
    local is_wide_extreme = (problem.op == "min" or problem.op == "max") and problem.result.size == 8
    return ("%d %d %s"):format(problem.item.size, problem.result.size, is_wide_extreme and "extreme" or order)
  end,
}

return with_chain(description, "scan/chain.cu")

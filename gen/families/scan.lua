-- Scan: every item's running total, in one launch and one pass. The variants are the drivers of gen/tiles.lua.

local operators = require("gen.operators")
local tile_default = require("gen.tile_default")
local tiles = require("gen.tiles")
local with_chain = require("gen.chain")

-- Whether a lane can hold single vectors in its registers, as several runs. Their totals are then taken in any order.
-- Values of 8 bytes gain nothing by it on Hopper, since they need twice the shuffles.
---@param problem Problem
---@return boolean
local function may_keep_runs(problem)
  local is_plain = problem.op ~= "custom" and not (problem.fixed_order or problem.nullable or problem.map)
  return is_plain and problem.item.size == problem.result.size and problem.item.size <= 4
end

-- The values of `vectors`. An odd number is one run of that many vectors, and an even number is that many runs of one.
-- The length of a run is part of the grouping, so `fixed_order` has only one.
---@param problem Problem
---@return integer[]
local function lengths(problem)
  return problem.fixed_order and { 5 } or may_keep_runs(problem) and { 1, 2, 3, 4, 5, 7, 8, 9 } or { 1, 3, 5, 7, 9 }
end

---@class ScanPart: Part
---@field runs integer of each lane
---@field keeps_runs boolean in registers

local variants = tiles.variants({
  template = "scan/scan.cu",
  space = function(problem)
    return { vectors = lengths(problem) }
  end,
  fits = function(policy)
    return policy.vectors % 2 == 1 or policy.variant == "tree"
  end,
  ---@return ScanPart
  part = function(policy, problem)
    local size, is_even = math.max(problem.item.size, problem.result.size), policy.vectors % 2 == 0
    local items = 32 * tiles.run_items(policy.vectors, size)
    return {
      items = items,
      bytes = items * size + 16,
      input_bytes = items * problem.item.size,
      writes_as_much = true,
      runs = is_even and policy.vectors or 1,
      keeps_runs = is_even or policy.vectors == 1 and policy.variant == "tree" and may_keep_runs(problem),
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

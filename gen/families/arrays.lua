-- Arrays: a reduce of each array in a list, of them all, or both, in one launch.
--
-- `each` and `total` say which results a problem has, and `room` how many arrays the kernel's list can hold. `small`
-- says that no array is too much for its share of the warps. The thresholds are Hopper's.

local blocks = require("gen.blocks")
local formula = require("gen.formula")
local steps = require("gen.steps")

local min, max, ceil_div = formula.min, formula.max, formula.ceil_div

-- Two further sizes from runtime/calls/arrays.c, each rounded up to a power of two.
local round_arrays = formula.input({ name = "round_arrays", input = 3 })
local round_largest = formula.input({ name = "round_largest", input = 4 }) -- in items

-- Each block may post its partial results, which are a `span` of templates/arrays/spans.cu.
---@param policy Policy
---@param problem Problem
---@param device Device
---@param grid Amount
---@param amount Amount the kernel's last parameter
---@return Geometry
local function geometry(policy, problem, device, grid, amount)
  local value_bytes = (problem.operator.size + 7) // 8 * 8
  local has_parts = problem.each and policy.variant == "shares"
  local span_bytes = (has_parts and 16 + 2 * value_bytes or 0) + (problem.total and value_bytes or 0)
  local box_bytes = math.max(blocks.box_bytes(span_bytes), 128)
  -- The same at every size, so that a prepared range allocates once. No launch of `whole` has 2^14 warps.
  local most_blocks = policy.blocks_per_sm and policy.blocks_per_sm * device.sm_count or (32 << 14) // policy.threads
  local resident = math.min(policy.blocks_per_sm or 8, 1024 // policy.threads)
  return {
    threads = policy.threads,
    tile_items = policy.threads * policy.vectors * problem.pack.items,
    blocks_per_sm = policy.blocks_per_sm,
    min_blocks = problem.operator.size <= 16 and resident or nil,
    tagged = span_bytes > 0 and { fixed = blocks.mailbox_header + most_blocks * box_bytes } or nil,
    steps = {
      {
        kernel = "wt_arrays",
        grid = { grid },
        block = { policy.threads },
        arguments = { steps.struct, { name = "list", argument = 2 }, amount },
        dependent = device.arch >= 90,
      },
    },
  }
end

---@type Family
return {
  variants = {
    -- Each warp takes an equal share of all the items.
    shares = {
      template = "arrays/shares.cu",
      space = { threads = { 128, 256, 512, 1024 }, vectors = { 1, 2, 4, 8 }, blocks_per_sm = { 1, 2, 4 } },
      fits = function(policy, problem)
        return policy.threads * policy.blocks_per_sm <= 2048 and blocks.loads_fit(policy, problem)
      end,
      applies = function(problem)
        return not problem.small or problem.room < 3200 -- see templates/arrays/list.h
      end,
      geometry = function(policy, problem, device)
        local tiles = ceil_div(steps.items, policy.threads * policy.vectors * problem.pack.items)
        local grid = min(max(tiles, 1), policy.blocks_per_sm * device.sm_count)
        return geometry(policy, problem, device, grid, ceil_div(steps.items, grid * (policy.threads // 32)))
      end,
    },
    -- Each array has enough warps to read the largest at once, as far as a block and the GPU have them.
    whole = {
      template = "arrays/whole.cu",
      space = { threads = { 64, 128, 256, 512, 1024 }, vectors = { 1, 2, 4, 8 } },
      fits = blocks.loads_fit,
      applies = function(problem)
        return problem.small ~= nil
      end,
      geometry = function(policy, problem, device)
        local warps = policy.threads // 32
        local wanted = min(round_largest // (32 * policy.vectors * problem.pack.items), 8192 // round_arrays)
        local team = min(max(wanted, 1), warps)
        return geometry(policy, problem, device, ceil_div(steps.units * team, warps), team)
      end,
    },
  },

  default = function(problem)
    local vectors = problem.pack.bytes > 32 and 1 or (problem.pack.bytes > 16 or problem.operator.size > 16) and 2 or 4
    local threads = problem.operator.size > 32 and 256 or 512
    if problem.small then
      local has_little = problem.room > 2400 or problem.room > 32 and problem.size_class <= 17
      return { variant = "whole", threads = has_little and 256 or threads, vectors = vectors }
    end
    return {
      variant = "shares",
      threads = threads,
      vectors = vectors,
      blocks_per_sm = problem.size_class <= 22 and 1 or 2,
    }
  end,

  likeness = function(problem)
    local order = problem.operator.commutes and "any" or "kept"
    return ("%d %s %s"):format(problem.item.size, order, problem.small and "small" or "large")
  end,
}

-- Arrays: a reduce of each array in a list, of them all, or both, in one launch.
--
-- `each` and `total` say which results a problem has, and `room` how many arrays the kernel's list can hold. `small`
-- says that no array is too much for one block. The thresholds are Hopper's.

local blocks = require("gen.blocks")
local steps = require("gen.steps")

local ARGUMENTS = { steps.struct, { name = "list", argument = 2 } }

-- Scratch for a span of templates/arrays/spans.cu from each block.
---@param problem Problem
---@return Linear
local function boxes(problem)
  local value_bytes = (problem.operator.size + 7) // 8 * 8
  local span_bytes = (problem.each and 16 + 2 * value_bytes or 0) + (problem.total and value_bytes or 0)
  return { fixed = blocks.mailbox_header, per_block = blocks.spaced_box_bytes(span_bytes) }
end

-- A grid has at most `threads` blocks.
---@param policy Policy
---@param problem Problem
---@return Geometry
local function geometry(policy, problem)
  return {
    threads = policy.threads,
    tile_items = policy.threads * policy.vectors * problem.pack.items,
    arguments = ARGUMENTS,
    blocks_per_sm = policy.blocks_per_sm,
    max_blocks = policy.threads,
    min_blocks = problem.operator.size <= 16 and math.min(policy.blocks_per_sm, 1024 // policy.threads) or nil,
    tagged = boxes(problem),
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
        return policy.threads * policy.blocks_per_sm <= 2048
          and policy.blocks_per_sm * 128 <= policy.threads
          and blocks.loads_fit(policy, problem)
      end,
      geometry = geometry,
    },
    -- A block for each array.
    whole = {
      template = "arrays/whole.cu",
      space = { threads = { 64, 128, 256, 512, 1024 }, vectors = { 1, 2, 4, 8 } },
      fits = function(policy, problem)
        return blocks.loads_fit(policy, problem) and (not problem.total or policy.threads >= problem.room)
      end,
      applies = function(problem)
        return problem.small ~= nil
      end,
      geometry = function(policy, problem)
        return {
          threads = policy.threads,
          tile_items = policy.threads * policy.vectors * problem.pack.items,
          arguments = ARGUMENTS,
          blocks = function(_, arrays)
            return arrays
          end,
          tagged = problem.total and boxes(problem) or nil,
        }
      end,
    },
  },

  default = function(problem)
    local vectors = problem.pack.bytes > 32 and 1 or (problem.pack.bytes > 16 or problem.operator.size > 16) and 2 or 4
    local is_long = problem.room > 512
    if problem.small and not (is_long and problem.total) then
      return { variant = "whole", threads = is_long and 256 or 512, vectors = vectors }
    end
    local threads = problem.operator.size > 32 and 256 or 512
    return { variant = "shares", threads = threads, vectors = vectors, blocks_per_sm = 2 }
  end,

  likeness = function(problem)
    local order = problem.operator.commutes and "any" or "kept"
    return ("%d %s %s"):format(problem.item.size, order, problem.small and "small" or "large")
  end,
}

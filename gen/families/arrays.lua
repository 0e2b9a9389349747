-- Arrays: a reduce of each array in a list, of them all, or both, in one launch.
--
-- `each` and `total` say which results a problem has, and `room` how many arrays the kernel's list can hold.

local blocks = require("gen.blocks")
local steps = require("gen.steps")

-- At most the bytes of a span in templates/arrays/spans.cu.
---@param problem Problem
---@return integer
local function span_bytes(problem)
  local value_bytes = (problem.operator.size + 7) // 8 * 8
  return (problem.each and 16 + 2 * value_bytes or 0) + (problem.total and value_bytes or 0)
end

-- A grid has at most `threads` blocks.
---@param policy Policy
---@param problem Problem
---@return Geometry
local function geometry(policy, problem)
  return {
    threads = policy.threads,
    tile_items = policy.threads * policy.vectors * problem.pack.items,
    arguments = { steps.struct, { name = "list", argument = 2 } },
    blocks_per_sm = policy.blocks_per_sm,
    max_blocks = policy.threads,
    min_blocks = problem.operator.size <= 16 and math.min(policy.blocks_per_sm, 1024 // policy.threads) or nil,
    tagged = { fixed = blocks.mailbox_header, per_block = blocks.spaced_box_bytes(span_bytes(problem)) },
  }
end

---@type Family
return {
  variants = {
    -- Each warp takes an equal share of all the items.
    shares = {
      template = "arrays/shares.cu",
      space = {
        threads = { 128, 256, 512, 1024 },
        vectors = { 1, 2, 4, 8 },
        blocks_per_sm = { 1, 2, 4 },
        search = { "bisect", "lanes" },
        early = { 0, 1, 2 },
      },
      fits = function(policy, problem)
        return policy.threads * policy.blocks_per_sm <= 2048
          and policy.blocks_per_sm * 128 <= policy.threads
          and blocks.loads_fit(policy, problem)
      end,
      geometry = geometry,
    },
  },

  default = function(problem)
    local packs = (1 << problem.size_class) // problem.pack.items
    local is_heavy = problem.pack.bytes > 16 or problem.operator.size > 16
    local threads = (packs <= 1 << 18 or problem.operator.size > 32) and 256 or 512
    return {
      variant = "shares",
      threads = threads,
      vectors = problem.pack.bytes > 32 and 1 or is_heavy and 2 or 8,
      blocks_per_sm = 2,
      early = 1,
    }
  end,

  likeness = function(problem)
    return ("%d %s"):format(problem.item.size, problem.operator.commutes and "any" or "kept")
  end,
}

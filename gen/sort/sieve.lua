-- The variant `sieve`, for small calls that are not in place: see templates/sort/sieve.cu.

local formula = require("gen.formula")
local steps = require("gen.steps")

local MOST_BLOCKS = 1 << 30

---@type Variant
return {
  template = "sort/sieve.cu",
  space = {
    threads = { 256, 512, 1024 },
    share = { 8, 16, 32, 64, 128, 256 }, -- places for each block
    short = { 128, 256, 1024, 2048 }, -- the longest segment whose items are ranked one by one
    items = { 2, 4, 8 }, -- that a thread holds of an interval
  },

  applies = function(problem)
    return not problem.huge and not problem.overwrites
  end,

  fits = function(policy)
    return policy.share <= policy.short
      and policy.threads <= 32 * policy.share
      and 16 * policy.share <= policy.threads * policy.items
      and (policy.short <= 256 or policy.share <= 16 and policy.items == 2)
  end,

  -- Its work grows with the square of a segment's length.
  suits = function(policy, problem)
    local blocks = (1 << problem.size_class) // policy.share
    return blocks >= 32 and blocks <= (problem.by and 512 or 256)
  end,

  geometry = function(policy, problem, device)
    local threads, ordinal = policy.threads, math.max(problem.item.size, 4)
    local blocks = formula.ceil_div(steps.items, policy.share)
    local window_rows = -(-(problem.by and policy.share + 2 * policy.short or policy.short) // threads)
    local bytes = math.max(threads * (policy.items * 2 * ordinal + 4), (window_rows * threads + 512) * ordinal) + 1536
    ---@type Launch
    local launch = {
      kernel = "wt_sort",
      grid = { formula.min(blocks, MOST_BLOCKS), formula.ceil_div(blocks, MOST_BLOCKS) },
      block = { threads },
      arguments = { steps.struct },
      shared_bytes = bytes,
      dependent = device.arch >= 90,
    }
    return {
      threads = threads,
      tile_items = policy.short,
      shared_bytes = bytes,
      steps = { launch },
      batch = math.min(16384 // threads, ordinal == 8 and 16 or 32),
      window_rows = window_rows,
      carried_bytes = 4,
      staged_bytes = 4,
    }
  end,
}

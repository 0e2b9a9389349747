-- The variant `sieve`, for small calls: see templates/sort/sieve.cu.

local formula = require("gen.formula")
local steps = require("gen.steps")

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
    return not problem.huge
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
    ---@type (Passed|Buffer|Amount)[]
    local arguments = { steps.struct }
    if problem.overwrites then
      arguments[2] = { name = "keys", bytes = steps.items * problem.item.size }
      arguments[3] = { name = "values", bytes = steps.items * (problem.values or 0) }
    end

    ---@param kernel string
    ---@param grid Amount
    ---@param shared_bytes? integer
    ---@return Launch
    local function launch(kernel, grid, shared_bytes)
      return {
        kernel = kernel,
        grid = { grid },
        block = { threads },
        arguments = arguments,
        shared_bytes = shared_bytes,
        dependent = device.arch >= 90,
      }
    end

    local copy = launch("wt_sort_copy", formula.min(formula.ceil_div(steps.items, threads), 8 * device.sm_count))
    local sort = launch("wt_sort", blocks, bytes)
    return {
      threads = threads,
      tile_items = policy.short,
      shared_bytes = bytes,
      steps = problem.overwrites and { copy, sort } or { sort },
      batch = math.min(16384 // threads, ordinal == 8 and 16 or 32),
      window_rows = window_rows,
      carried_bytes = 4,
      staged_bytes = 4,
    }
  end,
}

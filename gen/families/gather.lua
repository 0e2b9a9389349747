-- Gather: the rows of one or more columns that an array of indices names, in one launch.
--
-- A problem's `type` is that of the indices, and gen/columns.lua has the fields of its columns.

local columns = require("gen.columns")

-- A block has about as many bytes of wide rows in flight as it would of narrow ones.
---@param policy Policy
---@param problem Problem
---@return integer
local function tile_rows(policy, problem)
  return math.max(1, policy.threads * policy.batch * 16 // math.max(16, problem.struct_bytes or 0))
end

---@type Family
return {
  variants = {
    direct = {
      template = "gather/direct.cu",
      space = function(problem)
        return {
          threads = { 128, 256, 512 },
          batch = { 1, 2, 4, 8 },
          blocks_per_sm = { 2, 4, 8, 16, not problem.missing and 0 or nil },
          order = { "rows", #problem.columns.widths > 1 and "columns" or nil },
          streams = { 0, 1 },
        }
      end,
      fits = function(policy)
        return policy.threads * policy.blocks_per_sm <= 2048 and (policy.order == "rows" or policy.blocks_per_sm > 0)
      end,
      geometry = function(policy, problem)
        return {
          threads = policy.threads,
          tile_items = tile_rows(policy, problem),
          blocks_per_sm = policy.blocks_per_sm,
          max_blocks = problem.missing and 65535 or (1 << 31) - 1,
          zeroed = problem.missing and { fixed = 8 } or nil,
        }
      end,
    },
  },

  complete = function(problem)
    problem.columns = columns(problem)
  end,

  default = function(problem, device)
    local rows_per_sm = (1 << problem.size_class) // device.sm_count
    local batch = (problem.structs or rows_per_sm > 8192) and 4 or rows_per_sm > 2048 and 2 or 1
    return { variant = "direct", threads = 256, batch = batch, blocks_per_sm = 8, order = "rows", streams = 0 }
  end,

  likeness = function(problem)
    return ("%d %d"):format(problem.columns.moved, problem.columns.row_bytes)
  end,
}

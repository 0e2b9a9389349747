-- Reduce: all the items combined into one value, in one launch.

local blocks = require("gen.blocks")

-- Whether operands may be taken in any order and grouping.
---@param problem Problem
---@return boolean
local function any_order(problem)
  return problem.operator.commutes and not problem.fixed_order
end

---@param problem Problem
---@return Space
local function shared_space(problem)
  return {
    threads = { 128, 256, 512, 1024 },
    vectors = { 1, 2, 4, 8 },
    blocks_per_sm = { 1, 2, 4 },
    reduce = blocks.reduce_forms(any_order(problem)),
  }
end

---@param policy Policy
---@param problem Problem
---@return integer
local function tile_items(policy, problem)
  return policy.threads * policy.vectors * blocks.pack_items(problem)
end

---@param policy Policy
---@param problem Problem
---@return boolean
local function fits(policy, problem)
  return policy.threads * policy.blocks_per_sm <= 2048
    and policy.blocks_per_sm * 128 <= policy.threads -- a grid has at most `threads` blocks
    and policy.vectors * blocks.pack_bytes(problem) <= 128
    and blocks.reduce_fits(policy, problem.operator.size)
end

---@param policy Policy
---@param problem Problem
---@return Geometry
local function geometry(policy, problem)
  return blocks.grid_reduce_geometry(policy, tile_items(policy, problem), problem.operator.size)
end

---@type Family
return {
  variants = {
    -- Blocks stride over aligned tiles, and each thread keeps one running value.
    strided = {
      template = "reduce/strided.cu",
      applies = any_order,
      space = function(problem, device)
        local space = shared_space(problem)
        space.early_tiles = device.arch >= 90 and { 0, 1, 2, 4 } or { 0 }
        return space
      end,
      fits = fits,
      geometry = geometry,
    },
    -- Each warp takes one stretch of the items, and everything is combined as one binary tree over the indices.
    pairwise = {
      template = "reduce/pairwise.cu",
      applies = function(problem)
        return not problem.operator.indexed -- correct, but far slower than keeping the best vector
      end,
      space = shared_space,
      fits = fits,
      geometry = geometry,
    },
  },

  -- One block while the input is a few rounds of loads; then enough blocks to keep the memory busy.
  default = function(problem, device)
    local bytes = problem.item.size << problem.size_class
    local threads, vectors = 512, 4
    if bytes <= 4096 then
      threads, vectors = 256, 1
    elseif bytes > 32768 and bytes <= 1 << 20 then
      threads, vectors = 256, 2
    end
    local most_vectors = blocks.pack_bytes(problem) > 32 and 1 or any_order(problem) and 4 or 2
    threads = problem.operator.size > 32 and 256 or threads
    return {
      variant = any_order(problem) and "strided" or "pairwise",
      threads = threads,
      vectors = math.min(vectors, most_vectors),
      blocks_per_sm = threads // 128,
      reduce = "shuffles",
      early_tiles = device.arch >= 90 and 1 or 0,
    }
  end,

  likeness = function(problem)
    local order = any_order(problem) and "any" or "kept"
    local work = problem.operator.indexed and "indexed" or (problem.rows or problem.nullable) and "masked" or "plain"
    return ("%d %s %s"):format(problem.item.size, order, work)
  end,
}

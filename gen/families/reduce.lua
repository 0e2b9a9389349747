-- Reduce: all the items combined into one value, in one launch. What suits a size, and the default rule's thresholds,
-- are as measured on Hopper.

local blocks = require("gen.blocks")
local shares = require("gen.shares")
local with_chain = require("gen.chain")

-- Whether operands may be taken in any order and grouping.
---@param problem Problem
---@return boolean
local function any_order(problem)
  return problem.operator.commutes and not problem.fixed_order
end

-- Whether the items can be read one by one, at little cost, in any order.
---@param problem Problem
---@return boolean
local function is_simple(problem)
  return any_order(problem) and not problem.rows and not problem.nullable and problem.item.size <= 16
end

local FEW_ITEMS = 1024

-- The least size class holds every count down to 1, and most of them are ragged, which costs `few` nothing.
---@param problem Problem
---@return boolean
local function has_few(problem)
  return is_simple(problem) and 1 << problem.size_class <= FEW_ITEMS
end

---@param problem Problem
---@return Space
local function shared_space(problem)
  return {
    threads = { 128, 256, 512, 1024 },
    vectors = { 1, 2, 4, 8 },
    blocks_per_sm = { 0, 1, 2, 4 },
    reduce = blocks.reduce_forms(any_order(problem)),
  }
end

-- The items that one load is sure to cover. A row may be as short as one item.
---@param problem Problem
---@return integer
local function items_per_load(problem)
  return problem.rows and 1 or problem.pack.items
end

---@param policy Policy
---@param problem Problem
---@return integer
local function tile_items(policy, problem)
  return policy.threads * policy.vectors * items_per_load(problem)
end

---@param policy Policy
---@param problem Problem
---@return boolean
local function fits(policy, problem)
  return policy.threads * policy.blocks_per_sm <= 2048
    and (policy.blocks_per_sm > 0 or (policy.early_tiles or 0) == 0)
    and policy.blocks_per_sm * 128 <= policy.threads -- a grid has at most `threads` blocks
    and blocks.loads_fit(policy, problem)
    and blocks.reduce_fits(policy, problem.operator.size)
end

-- One block is for inputs of a few tiles, and need not be larger than the input.
---@param policy Policy
---@param problem Problem
---@param device Device
---@return boolean
local function suits(policy, problem, device)
  local tiles = (1 << problem.size_class) // tile_items(policy, problem)
  local blocks_at_most = policy.blocks_per_sm * device.sm_count
  local early_bytes = (policy.early_tiles or 0) * blocks_at_most * policy.threads * policy.vectors * problem.pack.bytes
  if has_few(problem) then
    return false
  elseif (policy.early_tiles or 0) > 1 and tiles > blocks_at_most and 2 * early_bytes > device.l2_bytes then
    return false -- some would be pushed out again before their turn
  elseif (policy.turns or 1) > 1 and tiles <= 2 * blocks_at_most then
    return false
  end
  if policy.blocks_per_sm == 0 then
    return tiles <= 8 and (tiles > 0 or policy.vectors == 1)
  end
  return tiles > 1
end

---@param policy Policy
---@param problem Problem
---@return Geometry
local function geometry(policy, problem)
  return blocks.grid_reduce_geometry(policy, tile_items(policy, problem), problem.operator.size)
end

-- Whether the masked packs at the ends of rows are little more code than whole ones.
---@param problem Problem
---@return boolean
local function is_light(problem)
  local operator = problem.operator
  local folds_words = problem.item.size >= 4 or operator.packed == "sum" or operator.packed == "bitwise"
  local is_plain = not (operator.indexed or problem.map or problem.nullable)
  return any_order(problem) and folds_words and is_plain and problem.pack.bytes <= 16 and operator.size <= 16
end

---@type Family
local description = {
  variants = {
    -- One block, with a load for each item.
    few = {
      template = "reduce/few.cu",
      applies = is_simple,
      space = { threads = { 128, 256, 512 }, reduce = blocks.reduce_forms(true) },
      fits = function(policy, problem)
        return blocks.reduce_fits(policy, problem.operator.size)
      end,
      suits = function(_, problem)
        return has_few(problem)
      end,
      geometry = function(policy)
        return { threads = policy.threads, tile_items = FEW_ITEMS, max_blocks = 1 }
      end,
    },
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
      suits = suits,
      geometry = geometry,
    },
    -- Warps take chunks of the items, and everything is combined as one binary tree over the indices.
    pairwise = {
      template = "reduce/pairwise.cu",
      applies = function(problem)
        return not problem.operator.indexed -- correct, but far slower than keeping the best vector
      end,
      space = function(problem)
        local space = shared_space(problem)
        space.turns = { 1, problem.operator.size <= 16 and 32 or nil }
        return space
      end,
      fits = fits,
      suits = suits,
      geometry = geometry,
    },
  },

  -- One block while a round of its loads holds the input, and then enough blocks to keep the memory busy.
  default = function(problem, device)
    if has_few(problem) then
      return { variant = "few", threads = 256, reduce = problem.operator.size <= 16 and "raking" or "shuffles" }
    end
    local strided = any_order(problem)
    local pack_bytes = problem.pack.bytes
    local packs = (1 << problem.size_class) // items_per_load(problem)
    local load = shares.as_on_h200(packs, device)
    local most_threads = problem.operator.size > 32 and 256 or 512
    local is_heavy = pack_bytes > 16 or problem.rows and problem.item.size < 4 and not is_light(problem)
    local is_lean = strided and not problem.rows and not (problem.op == "minmax" and problem.item.size == 8)
    local most_vectors = pack_bytes > 32 and 1 or is_heavy and 2 or is_lean and 8 or 4
    local threads, vectors, blocks_per_sm = most_threads, most_vectors, most_threads // 256
    if packs <= most_threads * math.min(most_vectors, 4) then
      threads, blocks_per_sm = math.max(128, math.min(packs, most_threads)), 0
      vectors = math.max(1, packs // threads)
    elseif load <= 1 << 16 then
      threads, vectors, blocks_per_sm = 256, math.min(most_vectors, 4), 1
    elseif load <= 1 << 23 and problem.map and is_lean then -- a map is work, which small tiles share out more evenly
      vectors, blocks_per_sm = math.min(most_vectors, 2), most_threads // 128
    elseif load <= 1 << 20 and problem.rows and is_light(problem) then
      vectors = load >> 17 -- a load for each item, and all at once
    elseif load <= 1 << 20 then
      threads = 256
    elseif most_vectors <= 2 then
      blocks_per_sm = most_threads // 128
    end
    return {
      variant = strided and "strided" or "pairwise",
      threads = threads,
      vectors = vectors,
      blocks_per_sm = blocks_per_sm,
      turns = problem.operator.size <= 16 and packs > 1 << 21 and 32 or 1,
      reduce = problem.operator.size <= 16 and threads <= 256 and "raking" or "shuffles",
      early_tiles = device.arch >= 90 and blocks_per_sm > 0 and (load <= 1 << 18 or load > 1 << 20) and 1 or 0,
    }
  end,

  likeness = function(problem)
    local order = any_order(problem) and "any" or "kept"
    local work = problem.operator.indexed and "indexed" or (problem.rows or problem.nullable) and "masked" or "plain"
    return ("%d %s %s"):format(problem.item.size, order, work)
  end,
}

return with_chain(description, "reduce/chain.cu")

-- Segments: a reduce or a scan of each of many ranges of one array. A reduce by offsets or by a length knows where
-- its results go, and runs in strips or as gen/whole_segments.lua has it. The rest need a prefix, and are a job for the
-- drivers of gen/tiles.lua. What suits a size, and the default rule's thresholds, are as measured on Hopper.

local axis_default = require("gen.axes.default")
local axis_reduces = require("gen.axes.reduces")
local family = require("gen.family")
local operators = require("gen.operators")
local tile_default = require("gen.tile_default")
local tiles = require("gen.tiles")
local types = require("gen.types")
local whole_segments = require("gen.whole_segments")
local with_chain = require("gen.chain")

---@class SegmentsPart: Part
---@field heads_at integer where the keys or the head flags lie

local LENGTHS = { 1, 3, 5, 7 }
local runs_in_strips = whole_segments.runs_in_strips

-- Runs are sized by at least 4 bytes an item, so that a word holds their head flags.
---@param policy Policy
---@param problem Problem
---@return SegmentsPart
local function part_of(policy, problem)
  local key_size = problem.key and problem.key.size or 0
  local size = math.max(problem.item.size, problem.result.size, runs_in_strips(problem) and problem.core_size or 0)
  local items = 32 * tiles.run_items(policy.vectors, math.max(size, key_size, 4))
  -- Bulk copies are fastest when the part's own keys land on a line. A scan stages a vector before them.
  local behind = problem.scans and not problem.over_keys and 16 or 0
  local heads_at = problem.key and (items * size + 16 + behind + 127) // 128 * 128 - behind or items * size + 16
  local heads_bytes = problem.key and items * key_size + 32 or problem.scans and 128 or 0
  return {
    items = items,
    bytes = heads_at + heads_bytes,
    heads_at = heads_at,
    input_bytes = items * (problem.item.size + key_size),
  }
end

local variants = tiles.variants({
  template = "segments/tiled.cu",
  space = function()
    return { vectors = LENGTHS, store = { "vectors" }, scan = { "shuffles" } }
  end,
  part = part_of,
})
for _, variant in pairs(variants) do
  local applies = variant.applies
  variant.applies = function(problem, device)
    return not runs_in_strips(problem) and (not applies or applies(problem, device))
  end
end

for name, variant in pairs(whole_segments.variants) do
  variants[name] = variant
end

-- A copy of the axes family's variant, since gen/chain.lua changes its `applies`.
variants.rows = setmetatable({}, { __index = axis_reduces.rows })

variants.strips = {
  template = "segments/strips.cu",
  applies = runs_in_strips,
  space = function(problem, device)
    return {
      -- With 11, an SM may have the registers for three blocks, and a dependent launch then deals them out unevenly.
      warps = problem.is_bulky and { 1, 2, 4 } or { 2, 4, 8, 12, 15 },
      vectors = LENGTHS,
      blocks_per_sm = { 1, 2 },
      load = device.arch >= 90 and { "bulk", "vectors" } or { "vectors" },
      scan = { "shuffles" },
    }
  end,
  fits = function(policy, problem, device)
    local static_bytes = (policy.warps + 1) * (whole_segments.carries_bytes(problem) + 160) + 256
    return policy.warps * part_of(policy, problem).bytes + static_bytes <= device.shared_bytes
  end,
  suits = function(policy, problem, device)
    -- The search and the fix-up of strips add 50% to a small call's time, and only a rare giant segment gains.
    if whole_segments.suits_teams(problem, device) then
      return false
    elseif whole_segments.suits_blocks(problem) then -- thousands of strips read memory a tenth slower
      return false
    elseif problem.is_bulky then
      return true
    end
    local needed = (1 << problem.size_class) / (policy.warps * part_of(policy, problem).items)
    local most = math.min(32 * (policy.warps + 1), policy.blocks_per_sm * device.sm_count)
    if needed <= most then
      return needed > (policy.blocks_per_sm - 1) * device.sm_count and needed > 0.25
    end
    return most == policy.blocks_per_sm * device.sm_count
      and policy.warps * policy.blocks_per_sm >= 15
      and (policy.vectors > 1 or needed < 4 * most)
  end,
  geometry = function(policy, problem)
    local part, threads = part_of(policy, problem), 32 * (policy.warps + 1)
    return {
      threads = threads,
      tile_items = policy.warps * part.items,
      part = part,
      shared_bytes = policy.warps * part.bytes,
      blocks_per_sm = policy.blocks_per_sm,
      min_blocks = problem.operator.size <= 16 and policy.blocks_per_sm or nil,
      max_blocks = threads,
      tries_even = whole_segments.tries_even(problem),
      tagged = whole_segments.carries_scratch(problem),
    }
  end,
}

-- The shapes that the default rule tries for strips: the first that takes its size class in one part a warp, or else
-- the first that may loop.
local PREFERRED = {
  { warps = 4, vectors = 3, blocks_per_sm = 1 },
  { warps = 8, vectors = 5, blocks_per_sm = 1 },
  { warps = 8, vectors = 7, blocks_per_sm = 2 },
  { warps = 12, vectors = 7, blocks_per_sm = 2, loops = true },
  { warps = 15, vectors = 5, blocks_per_sm = 1, loops = true },
  { warps = 8, vectors = 3, blocks_per_sm = 2, loops = true },
}

local PREFERRED_FOR_BULKY = {
  { warps = 4, vectors = 1, blocks_per_sm = 2, loops = true },
  { warps = 2, vectors = 1, blocks_per_sm = 2, loops = true },
  { warps = 1, vectors = 1, blocks_per_sm = 2, loops = true },
}

---@param shape table<string, any>
---@param device Device
---@return Policy
local function strips_of(shape, device)
  local load = device.arch >= 90 and "bulk" or "vectors"
  return setmetatable({ variant = "strips", load = load, scan = "shuffles" }, { __index = shape })
end

---@param problem Problem
---@param device Device
---@return Policy
local function default(problem, device)
  -- A few long segments in a small call are best left to one block each.
  if
    variants.rows.applies(problem, device) and not (problem.mean and problem.item.size << problem.size_class <= 1 << 18)
  then
    return axis_default(problem, device)
  elseif not runs_in_strips(problem) then
    return tile_default(variants, { lengths = LENGTHS }, problem, device)
  end
  local in_whole = whole_segments.default(problem, device)
  if in_whole then
    return in_whole
  end
  for _, shape in ipairs(problem.is_bulky and PREFERRED_FOR_BULKY or PREFERRED) do
    local policy = strips_of(shape, device)
    local at_once = device.sm_count * shape.blocks_per_sm * shape.warps * part_of(policy, problem).items
    local serves = shape.loops or 1 << problem.size_class <= at_once
    if serves and family.admits(variants.strips, policy, problem, device) then
      return policy
    end
  end
  return strips_of({ warps = 4, vectors = 1, blocks_per_sm = 2 }, device)
end

---@type Family
local description = {
  variants = variants,
  default = default,

  -- Blocks exchange the operator's value and a count of heads.
  complete = function(problem)
    local operator = operators.nested(problem)
    problem.operator = operator
    problem.value_size = operator.size
    problem.key = problem.by == "keys" and types.named(problem.marks) or nil
    -- The bytes that strips keep of each item's running value.
    problem.core_size = problem.op == "custom" and not problem.nullable and problem.result.size or operator.size
    if operator.size == 4 and not problem.wide then
      operator.size = 8
    else
      operator.size = (operator.size + 7) // 8 * 8 + (operator.size % 16 == 0 and 16 or 8)
    end
  end,

  likeness = function(problem)
    return ("%s %s %d %d %d %s"):format(
      problem.scans and "scan" or problem.mean or "reduce",
      problem.by,
      problem.item.size,
      problem.result.size,
      problem.key and problem.key.size or 0,
      problem.operator.exact and "exact" or "rounded"
    )
  end,
}

return with_chain(description, "segments/chain.cu")

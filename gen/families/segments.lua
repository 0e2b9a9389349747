-- Segments: a reduce or a scan of each of many stretches of one array. A reduce by offsets or by a length knows where
-- its results go, and runs in strips. The rest need a prefix, and are a job for the drivers of gen/tiles.lua.

local blocks = require("gen.blocks")
local family = require("gen.family")
local tiles = require("gen.tiles")
local types = require("gen.types")

---@class SegmentsPart: Part
---@field marks_at integer where the keys or the cuts lie

---@param problem Problem
---@return boolean
local function runs_in_strips(problem)
  return not problem.scans and problem.by ~= "keys"
end

-- Runs are sized by at least 4 bytes an item, so that a word holds their cuts.
---@param policy Policy
---@param problem Problem
---@return SegmentsPart
local function part_of(policy, problem)
  local key_size = problem.key and problem.key.size or 0
  local size = math.max(problem.item.size, problem.result.size, runs_in_strips(problem) and problem.core_size or 0)
  local items = 32 * tiles.run_items(policy.vectors, math.max(size, key_size, 4))
  local marks_at = items * size + 16
  local marks_bytes = problem.key and items * key_size + 32 or problem.scans and 128 or 0
  return {
    items = items,
    bytes = marks_at + marks_bytes,
    marks_at = marks_at,
    input_bytes = items * (problem.item.size + key_size),
  }
end

local variants = tiles.variants({
  template = "segments/tiled.cu",
  space = function(problem, device)
    local copy = { device.arch >= 90 and "bulk" or "vectors" }
    return {
      vectors = { 1, 3, 5, 7 },
      reach = not problem.key and { 2 } or nil,
      load = copy,
      store = problem.scans and copy or { "vectors" },
      scan = { "shuffles" },
    }
  end,
  part = part_of,
})
for _, variant in pairs(variants) do
  local applies = variant.applies
  variant.applies = function(problem, device)
    return not runs_in_strips(problem) and (not applies or applies(problem, device))
  end
end

-- An upper bound on the size of segments/loose_ends.cu's struct.
---@param problem Problem
---@return integer
local function ends_bytes(problem)
  return 2 * problem.operator.size
end

variants.strips = {
  template = "segments/strips.cu",
  applies = runs_in_strips,
  space = function(_, device)
    return {
      warps = { 2, 4, 8, 11, 15, 16, 31 },
      vectors = { 1, 2, 3, 4, 5, 7 },
      reach = { 1, 2, 4 },
      blocks_per_sm = { 1, 2, 3, 4 },
      prefetch = { 0, 1 },
      load = device.arch >= 90 and { "bulk", "vectors" } or { "vectors" },
      scan = { "shuffles" },
    }
  end,
  fits = function(policy, problem, device)
    local each = part_of(policy, problem).bytes + ends_bytes(problem) + 160
    return (policy.warps + 1) * each <= device.shared_bytes
      and (policy.warps + 1) * policy.blocks_per_sm <= (device.arch == 75 and 32 or 64)
  end,
  suits = function(policy, problem, device)
    local needed = (1 << problem.size_class) / (policy.warps * part_of(policy, problem).items)
    local most = math.min(32 * (policy.warps + 1), policy.blocks_per_sm * device.sm_count)
    if needed <= most then
      return policy.prefetch == 0 and needed > (policy.blocks_per_sm - 1) * device.sm_count and needed > 0.25
    end
    return most == policy.blocks_per_sm * device.sm_count
      and policy.warps * policy.blocks_per_sm >= 15
      and (policy.vectors % 2 == 1 and policy.vectors > 1 or needed < 4 * most)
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
      tagged = { fixed = blocks.mailbox_header, per_block = blocks.box_bytes(ends_bytes(problem)) },
    }
  end,
}

-- One block reads a giant segment alone, so beyond this many bytes the strips always serve.
local MOST_TEAM_BYTES = 1 << 20

variants.teams = {
  template = "segments/teams.cu",
  applies = function(problem)
    return runs_in_strips(problem) and problem.operator.commutes and problem.operator.size <= 32
  end,
  space = { threads = { 128, 256, 512, 1024 }, items = { 2, 4, 8 }, loads = { 4, 8 }, vectors = { 4, 8, 16 } },
  fits = function(policy)
    return policy.threads * policy.vectors <= 8192
  end,
  suits = function(_, problem)
    return math.max(problem.item.size, 4) << problem.size_class <= MOST_TEAM_BYTES
  end,
  geometry = function(policy)
    return { threads = policy.threads, tile_items = policy.threads * policy.items, min_blocks = 1 }
  end,
}

---@type Family
local segments = {
  variants = variants,

  -- Blocks exchange the operator's value and a count of cuts.
  complete = function(problem)
    local operator = problem.operator
    problem.key = problem.by == "keys" and types.named(problem.marks) or nil
    problem.core_size = problem.op == "custom" and problem.result.size or operator.size
    operator.nested, operator.redux, operator.wide_redux = true, nil, nil
    if operator.size == 4 and not problem.wide then
      operator.size = 8
    else
      operator.size = (operator.size + 7) // 8 * 8 + (operator.size % 16 == 0 and 16 or 8)
    end
  end,

  likeness = function(problem)
    return ("%s %s %d %d %d %s"):format(
      problem.scans and "scan" or "reduce",
      problem.by,
      problem.item.size,
      problem.result.size,
      problem.key and problem.key.size or 0,
      problem.operator.exact and "exact" or "rounded"
    )
  end,
}

-- The shapes that the default rule tries for strips: the first that takes its size class in one part a warp, or else
-- the first that may loop.
local PREFERRED = {
  { warps = 4, vectors = 2, blocks_per_sm = 1 },
  { warps = 8, vectors = 2, blocks_per_sm = 1 },
  { warps = 16, vectors = 4, blocks_per_sm = 1 },
  { warps = 15, vectors = 7, blocks_per_sm = 2, loops = true },
  { warps = 15, vectors = 5, blocks_per_sm = 1, loops = true },
  { warps = 8, vectors = 3, blocks_per_sm = 2, loops = true },
}

---@param problem Problem
---@param device Device
---@return Policy
local function default_strips(problem, device)
  for _, shape in ipairs(PREFERRED) do
    ---@type Policy
    local policy = {
      variant = "strips",
      warps = shape.warps,
      vectors = shape.vectors,
      blocks_per_sm = shape.blocks_per_sm,
      reach = 2,
      prefetch = 0,
      load = device.arch >= 90 and "bulk" or "vectors",
      scan = "shuffles",
    }
    local at_once = device.sm_count * shape.warps * part_of(policy, problem).items
    if
      (shape.loops or 1 << problem.size_class <= at_once) and family.admits(variants.strips, policy, problem, device)
    then
      return policy
    end
  end
  error("no strip of this problem fits the device", 0)
end

function segments.default(problem, device)
  if runs_in_strips(problem) then
    local teams = { variant = "teams", threads = 512, items = 4, loads = 8, vectors = 8 }
    local small = problem.size_class > 0 and family.admits(variants.teams, teams, problem, device)
    return small and teams or default_strips(problem, device)
  end
  local own = { vectors = problem.size_class > 18 and 3 or 1, reach = not problem.key and 2 or nil }
  own.store = not problem.scans and "vectors" or nil
  return tiles.default(segments, own, problem, device)
end

return segments

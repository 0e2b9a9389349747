-- Histogram: how many samples fall in each bin, for up to four interleaved channels.
--
-- A problem has up to 2^bin_class bins, or in the greatest class any number. `edges` and `device_bounds` name the type
-- of those, and `huge` says that there are 2^32 pixels or more. The bounds themselves are never part of it.

local counters = require("gen.counters")
local limits = require("gen.limits")
local family = require("gen.family")
local types = require("gen.types")

local STATIC_BYTES = 1024 -- at most, in any of the kernels

-- The type in which histogram/edges.cu compares. It holds every sample exactly, or else every edge.
---@param sample Type
---@param edge Type
---@return string
local function level_of(sample, edge)
  if not sample.integer then
    return sample.size == 8 and "f64" or "f32"
  elseif not edge.integer then
    return sample.size <= 2 and "f32" or "f64"
  end
  for _, name in ipairs({ "i32", "u32", "i64", "u64" }) do
    if types.preserves(sample, types.named(name)) and types.preserves(edge, types.named(name)) then
      return name
    end
  end
  return "i128"
end

---@param problem Problem
local function complete(problem)
  problem.result = types.named(problem.out or "u32")
  problem.counted = problem.active or problem.channels or 1
  problem.raw = problem.item.size == 1
  problem.slots = problem.raw and 256 or 1 << problem.bin_class
  problem.bound_type = problem.device_bounds and types.named(problem.device_bounds)
  problem.edge_type = problem.edges and types.named(problem.edges)
  problem.level = problem.edges and level_of(problem.item, problem.edge_type)
end

---@param problem Problem
---@return integer
local function input_bytes(problem)
  return problem.item.size * (problem.channels or 1) << problem.size_class
end

-- The bytes of vectors that the threads may have to load. With rows, each sample may need its own.
---@param problem Problem
---@return integer
local function loaded_bytes(problem)
  return input_bytes(problem) * (problem.rows and problem.pack.items or 1)
end

-- Every block reads all the edges to make a guide.
---@param problem Problem
---@return boolean
local function may_guide(problem)
  return problem.edges ~= nil and not problem.raw and problem.bin_class < limits.GREATEST_BIN_CLASS
end

-- The input's bytes from which a guide is about worth making.
---@param problem Problem
---@return integer
local function guide_threshold(problem)
  return 2048 << problem.bin_class
end

---@param problem Problem
---@param device Device
---@return Space
local function walk_space(problem, device)
  return {
    threads = { 256, 512, 1024 },
    vectors = { 1, 2, 4 },
    early_tiles = device.arch >= 90 and { 1 } or { 0 },
    cells = may_guide(problem) and { 0, 1024, 2048, 4096 } or nil,
  }
end

---@param problem Problem
---@param device Device
---@return Space
local function shared_space(problem, device)
  local space = walk_space(problem, device)
  space.copies = { 1, 8, 16, 32 }
  space.cluster = device.arch >= 90 and problem.slots >= 2048 and { 1, 2, 4 } or { 1 }
  space.slices = problem.slots >= 2048 and { 1, 2, 4, 8, 16, 32 } or { 1 }
  return space
end

---@param policy Policy
---@param geometry Geometry
---@param device Device
---@return boolean
local function has_room(policy, geometry, device)
  local resident = policy.blocks_per_sm or 1
  return resident * policy.threads <= 2048 and resident * (geometry.shared_bytes + STATIC_BYTES) <= device.shared_bytes
end

---@param policy Policy
---@param problem Problem
---@param device Device
---@return boolean
local function shared_fits(policy, problem, device)
  local is_plain = policy.cluster == 1 and policy.slices == 1 and policy.halves ~= 1
  return (policy.copies == 1 or is_plain)
    and (policy.slices == 1 or problem.slots // policy.slices >= 512)
    and has_room(policy, counters.shared_geometry(policy, problem, device), device)
end

-- Small inputs are a matter of short chains, and large ones of loads in flight and of few passes over the samples.
---@param policy Policy
---@param problem Problem
---@param device Device
---@return boolean
local function shared_suits(policy, problem, device)
  local bytes, slots = input_bytes(problem), problem.slots // policy.slices
  local tiles = loaded_bytes(problem) / (16 * policy.cluster * policy.threads * policy.vectors)
  if policy.cells == 0 and bytes > 4 * guide_threshold(problem) then
    return false
  elseif policy.variant == "single" then
    return tiles <= 4 and (tiles >= 1 or policy.vectors == 1) and slots <= 8192
  end
  local is_large = bytes >= 1 << 24
  return tiles >= 2
    and (policy.copies == 1 or bytes >= 1 << 20 and policy.copies * slots >= 4096)
    and (policy.blocks_per_sm == 1 or tiles * policy.slices > device.sm_count)
    and (policy.halves == 0 or bytes >= 1 << 23 and slots * problem.counted * 8 > device.shared_bytes)
    and (not is_large or policy.threads * policy.vectors * policy.blocks_per_sm >= 2048)
    and (not is_large or policy.slices == 1 or slots * problem.counted * 16 > device.shared_bytes)
end

---@param problem Problem
---@return boolean
local function has_slots(problem)
  return problem.raw or problem.bin_class < limits.GREATEST_BIN_CLASS
end

---@type table<string, Variant>
local variants = {
  -- One block or cluster for each slice of the bins, which writes its totals: no scratch, and no waiting.
  single = {
    template = "histogram/shared.cu",
    applies = function(problem)
      return has_slots(problem) and not problem.huge
    end,
    space = function(problem, device)
      local space = shared_space(problem, device)
      space.copies = { 1 }
      return space
    end,
    fits = shared_fits,
    suits = shared_suits,
    geometry = counters.shared_geometry,
  },
  -- Many blocks count in shared memory, and add their totals to the output.
  private = {
    template = "histogram/shared.cu",
    applies = has_slots,
    space = function(problem, device)
      local space = shared_space(problem, device)
      space.blocks_per_sm = { 1, 2 }
      space.halves = problem.slots >= 8192 and { 0, 1 } or { 0 }
      return space
    end,
    fits = shared_fits,
    suits = shared_suits,
    geometry = counters.shared_geometry,
  },
  -- Atomics on the output itself, with a table for the hot bins.
  global = {
    template = "histogram/global.cu",
    applies = function(problem)
      return not problem.raw
    end,
    space = function(problem, device)
      local space = walk_space(problem, device)
      space.vectors = { 1 }
      space.blocks_per_sm = { 1, 2 }
      space.places = { 512, 4096 }
      return space
    end,
    fits = function(policy, problem, device)
      return has_room(policy, counters.global_geometry(policy, problem, device), device)
    end,
    suits = function(_, problem)
      return problem.slots * problem.counted > 4096
    end,
    geometry = counters.global_geometry,
  },
}

-- The shapes of the counters that the default rule tries in turn.
---@param problem Problem
---@return table<string, Word>[]
local function preferences(problem)
  local bytes, wanted = input_bytes(problem), {}
  local global = { variant = "global", threads = bytes <= 1 << 19 and 256 or 512, vectors = 1 }
  if problem.slots * problem.counted > 1 << 19 then
    return { global }
  end
  -- Slices spread the merge over the SMs that a small input leaves idle.
  local slices = 1
  while 2 * slices <= math.min(problem.slots // 2048, 16, (1 << 23) // bytes) do
    slices = 2 * slices
  end
  if loaded_bytes(problem) <= (problem.slots > 8192 and 1 << 15 or problem.edges and 1 << 13 or 1 << 14) then
    wanted[1] = { variant = "single", slices = slices }
  end
  local spreads = problem.item.size <= 2 and bytes >= 1 << (problem.raw and 20 or 25)
  for _, copies in ipairs(spreads and { 32, 16, 8 } or {}) do
    wanted[#wanted + 1] = { copies = copies }
  end
  for _, more in ipairs({ 1, 2, 4, 8, 16 }) do
    if bytes >= 1 << 27 and more > 1 then
      wanted[#wanted + 1] = { slices = slices * more // 2, halves = 1 }
    end
    wanted[#wanted + 1] = { slices = slices * more }
  end
  wanted[#wanted + 1] = global
  return wanted
end

---@param problem Problem
---@param device Device
---@return Policy
local function default(problem, device)
  local bytes = input_bytes(problem)
  local guided = may_guide(problem) and bytes >= guide_threshold(problem)
  local usual = {
    __index = {
      variant = "private",
      threads = (bytes >= 1 << 21 or problem.slots > 8192) and 1024 or 512,
      vectors = bytes >= 1 << 27 and not problem.edges and 4 or bytes >= 1 << 24 and 2 or 1,
      blocks_per_sm = 1,
      early_tiles = device.arch >= 90 and 1 or 0,
      cells = may_guide(problem)
          and (guided and (problem.counted > 1 and 1024 or bytes >= 1 << 24 and 4096 or 2048) or 0)
        or nil,
      copies = 1,
      cluster = 1,
      slices = 1,
      halves = 0,
      places = bytes >= 1 << 26 and 4096 or 512,
    },
  }
  for _, policy in ipairs(preferences(problem)) do
    if family.admits(variants[setmetatable(policy, usual).variant], policy, problem, device) then
      return policy
    end
  end
  -- Right at any size, though it may not suit this one.
  return setmetatable({ variant = problem.raw and "private" or "global", vectors = 1, places = 512 }, usual)
end

---@type Family
return {
  variants = variants,
  complete = complete,
  default = default,

  likeness = function(problem)
    local slots = problem.item.size == 1 and 8 or problem.bin_class
    local pixel = ("%d/%d"):format(problem.counted, problem.channels or 1)
    return ("%d %s %d %s"):format(problem.item.size, pixel, slots, problem.edges and "edges" or "even")
      .. (problem.rows and " rows" or "")
  end,
}

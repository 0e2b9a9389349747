-- Histogram: how many samples fall in each bin, for up to four interleaved channels.
--
-- A problem has up to 2^bin_class bins, or in the greatest class any number. `edges` and `device_bounds` name the type
-- of the edges and of the bounds, and `huge` says that there are 2^32 pixels or more. The bounds themselves are never
-- part of it.

local counters = require("gen.counters")
local limits = require("gen.limits")
local family = require("gen.family")
local shares = require("gen.shares")
local types = require("gen.types")

local KIB, MIB = 1 << 10, 1 << 20
local STATIC_BYTES = 1024 -- at most, in any of the kernels, but for the totals of 1-byte samples by bin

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
  space.cluster = device.arch >= 90 and problem.slots >= 2048 and { 1, 2, 4 } or { 1 }
  space.slices = problem.slots >= 2048 and { 1, 2, 4, 8, 16, 32, 64, 128 } or { 1 }
  return space
end

---@param policy Policy
---@param geometry Geometry
---@param device Device
---@return boolean
local function has_room(policy, geometry, device)
  local resident = policy.blocks_per_sm or 1
  local bytes = geometry.shared_bytes
    + STATIC_BYTES
    + (
      geometry --[[@as any]].layout.folded_bytes or 0
    )
  return resident * policy.threads <= 2048 and resident * bytes <= device.shared_bytes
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

-- A small input needs a short chain of instructions, and a large one many loads in flight and few passes over the
-- samples. The thresholds are Hopper's.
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
    local merges_well = policy.cluster == 1 or policy.cluster >= 4 and counters.writes_once(problem)
    return merges_well and tiles <= 4 and (tiles >= 1 or policy.vectors == 1) and slots <= 8192
  end
  local per_sm = bytes // device.sm_count
  local is_large = per_sm >= 96 * KIB
  return tiles >= 2
    and policy.cluster <= 2
    and (policy.copies == 1 or per_sm >= 6 * KIB and policy.copies * slots >= 4096)
    and (policy.blocks_per_sm == 1 or tiles * policy.slices > device.sm_count)
    and (policy.halves == 0 or per_sm >= 48 * KIB and slots * problem.counted * 8 > device.shared_bytes)
    and (not is_large or policy.threads * policy.vectors * policy.blocks_per_sm >= 2048)
    and (not is_large or policy.slices == 1 or slots * problem.counted * 16 > device.shared_bytes)
end

---@param problem Problem
---@return boolean
local function has_slots(problem)
  return problem.raw or problem.bin_class < limits.GREATEST_BIN_CLASS
end

-- Whether templates/histogram/merge_scratch.cu may serve. Every block adds to every tally, so the bins must be few.
---@param problem Problem
---@return boolean
local function may_tally(problem)
  return counters.writes_once(problem) and problem.slots * problem.counted <= 1024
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
      if device.arch >= 90 and counters.writes_once(problem) then
        space.cluster = problem.slots >= 2048 and { 1, 2, 4, 8 } or { 1, 4, 8 }
      end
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
      space.copies = { 1, 8, 16, 32 }
      space.blocks_per_sm = { 1, 2 }
      space.merge = { "output", may_tally(problem) and "scratch" or nil }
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
      space.places = { 512, 4096, 16384 }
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

-- The default rule tries shapes in turn. A shape is the parameters in which a policy differs from the usual ones. Its
-- thresholds are Hopper's.
---@alias Shapes table<string, Word>[]

-- The greatest power of two that is at most `most`, or else 1.
---@param most integer
---@return integer
local function doubled_up_to(most)
  local power = 1
  while 2 * power <= most do
    power = 2 * power
  end
  return power
end

-- Adds the shapes for an input that one block or cluster reads quickly.
---@param wanted Shapes
---@param problem Problem
---@param device Device
local function want_single(wanted, problem, device)
  local bytes, slots = loaded_bytes(problem), problem.slots
  if slots > 8192 then
    local slices = doubled_up_to(math.min(slots // 4096, 128, device.sm_count))
    wanted[#wanted + 1] = bytes <= (slots > 1 << 17 and 64 or 32) * KIB and { variant = "single", slices = slices }
      or nil
  elseif bytes <= 8 * KIB or bytes <= 16 * KIB and device.arch < 90 and not problem.edges then
    wanted[#wanted + 1] = { variant = "single", slices = doubled_up_to(slots // 2048) }
  elseif bytes <= 64 * KIB then
    local cluster, slices = bytes <= 16 * KIB and 4 or 8, slots >= 4096 and device.sm_count >= 64 and 4 or 1
    local vectors = bytes > 32 * KIB and 2 or 1
    wanted[#wanted + 1] = { variant = "single", cluster = cluster, threads = 256, vectors = vectors, slices = slices }
  end
end

-- Adds the shapes in which many blocks count in shared memory.
---@param wanted Shapes
---@param problem Problem
---@param device Device
local function want_private(wanted, problem, device)
  local per_sm, size = math.max(input_bytes(problem) // device.sm_count, 1), problem.item.size
  -- Copies pay where shared memory is slower than the loads. On a share of a GPU each SM loads faster.
  local is_share = shares.is_share(device)
  local copies_from = problem.raw and 6 * KIB or problem.edges and 24 * KIB or (size == 2 or is_share) and 192 * KIB
  for _, copies in ipairs(copies_from and per_sm >= copies_from and { 32, 16, 8 } or {}) do
    wanted[#wanted + 1] = { copies = copies }
  end
  -- Slices spread the merge over the SMs that a small input leaves idle.
  local slices = doubled_up_to(math.min(problem.slots // 2048, 16, 64 * KIB // per_sm))
  for _, more in ipairs({ 1, 2, 4, 8, 16 }) do
    for cluster = more > 1 and per_sm >= (size == 2 and 192 or 768) * KIB and 2 or 0, 1, -1 do
      wanted[#wanted + 1] = { slices = slices * more // 2, halves = 1, cluster = cluster, vectors = 2 }
    end
    for cluster = per_sm >= 48 * KIB and problem.slots // (slices * more) > 16384 and 2 or 1, 1, -1 do
      wanted[#wanted + 1] = { slices = slices * more, cluster = cluster }
    end
  end
end

-- The parameters that a shape leaves out.
---@param problem Problem
---@param device Device
---@return table<string, Word>
local function usual_parameters(problem, device)
  local bytes = input_bytes(problem)
  local per_sm, tallies = bytes // device.sm_count, may_tally(problem) and bytes <= 8 * MIB
  local guided = may_guide(problem) and bytes >= guide_threshold(problem)
  local cells = guided and (problem.counted > 1 and 1024 or per_sm >= 96 * KIB and 4096 or 2048) or 0
  return {
    variant = "private",
    threads = (per_sm >= (tallies and 3 or 12) * KIB or problem.slots > 8192) and 1024 or 512,
    vectors = per_sm >= 768 * KIB and not problem.edges and 4
      or per_sm >= (problem.edges and 24 or 64) * KIB and 2
      or 1,
    blocks_per_sm = 1,
    early_tiles = device.arch >= 90 and 1 or 0,
    cells = may_guide(problem) and cells or nil,
    copies = 1,
    cluster = 1,
    slices = 1,
    halves = 0,
    merge = tallies and "scratch" or "output",
  }
end

---@param problem Problem
---@param device Device
---@return Policy
local function default(problem, device)
  local wanted, per_sm = {}, input_bytes(problem) // device.sm_count
  want_single(wanted, problem, device)
  if problem.slots * problem.counted <= 1 << 19 then
    want_private(wanted, problem, device)
  end
  for _, places in ipairs({ 16384, 4096, 512 }) do
    if places == 512 or per_sm >= 4 * places then
      wanted[#wanted + 1] =
        { variant = "global", threads = places == 512 and 256 or 1024, vectors = 1, places = places }
    end
  end

  local usual = { __index = usual_parameters(problem, device) }
  for _, policy in ipairs(wanted) do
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
